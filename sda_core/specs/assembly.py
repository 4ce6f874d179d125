"""An aggregator of the user's own, from a rule for each part."""

from sda_core.errors import SdaError
from sda_core.specs import registry
from sda_core.specs.spec import Spec
from sda_core.wording import no_such

LEARNED_DIMENSIONS = 4


def rules_on_offer(part: str) -> dict[str, str]:
    """Each rule's title, by name. A rule without one makes sense only inside a catalog model."""
    titles = {name: rule.declared.title for name, rule in registry.registered(part).items()}
    return {name: title for name, title in titles.items() if title}


def assemble(
    *,
    value: str = "by_attribute",
    reference: str = "zero",
    curve: str = "identity",
    weight: str = "one",
) -> Spec:
    """An aggregator made of the named parts, to give to `fit`, `tune` or `compare`."""
    named = {"value": value, "reference": reference, "curve": curve, "weight": weight}
    rules = {part: registry.find(part, name) for part, name in named.items()}
    for part, rule in rules.items():
        if not rule.declared.title:
            raise SdaError(no_such(part, named[part], rules_on_offer(part)))
    f, r, mu, w = [rule.declared for rule in rules.values()]
    descends = any(rule.declared.needs_descent for rule in rules.values())
    return Spec(
        name="/".join(named.values()),
        title="Your own aggregator",
        summary=f"{f.title}. Reference: {r.title}. Curve: {mu.title}. Weights: {w.title}.",
        formula=rf"g(x \mid s) = \sum_i w_i\, \mu(f_i - r_i),\quad f_i = {f.formula},\quad"
        rf" r_i = {r.formula},\quad \mu(z) = {mu.formula},\quad w_i = {w.formula}",
        source="Assembled from parts",
        value=value,
        reference=reference,
        curve=curve,
        weight=weight,
        dimensions=LEARNED_DIMENSIONS,
        fitter="gradient" if descends else "likelihood",
        identified=not descends,
        providers=tuple((part, rule.provider) for part, rule in rules.items() if rule.provider),
    )


def check_installed(spec: Spec) -> None:
    """Refuse a stored spec whose rules are missing here, or now come from another package."""
    providers = dict(spec.providers)
    for part in registry.PARTS:
        name, provider = getattr(spec, part), providers.get(part)
        try:
            found = registry.find(part, name)
        except SdaError:
            found = None
        if found is not None and provider in (None, found.provider):
            continue
        remedy = f'Install the package "{provider}"' if provider else "Install its package"
        raise SdaError(
            f'The model uses the {part} rule "{name}", which is not available. {remedy}.'
        )
