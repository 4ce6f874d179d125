"""Three published designs, ready to run. The products are our own."""

from sda_core.teaching.claims import EFFECTS, Effect
from sda_core.teaching.poll.study import (
    ONLY_ON,
    Attribute,
    Offer,
    Product,
    Published,
    Study,
)
from sda_core.teaching.studies import contrast_between

_PRICE = Attribute(name="Price", unit="$", more_is_better=False)
_SCORE = Attribute(name="Test score", unit="out of 100", more_is_better=True)
_CONTENT = Attribute(name="Content", unit="our scale", more_is_better=True, shown=False)

# The price and test score of A, and then of B.
_PAIRS = {
    "Headphones": ((180, 80), (120, 68)),
    "Suitcase": ((220, 84), (140, 76)),
    "Coffee machine": ((150, 78), (110, 70)),
    "Desk chair": ((260, 82), (160, 70)),
}
# What is sold both ways, the cheap way alone, the other way alone, and the two prices.
_BUNDLES = {
    "A year of a news magazine": ("Print and web", "Web only", "Print only", 125, 59),
    "A textbook": ("Hardback and e-book", "E-book only", "Hardback only", 85, 40),
    "A month at a sports centre": ("Gym and pool", "Pool only", "Gym only", 45, 21),
    "An album": ("Vinyl and download", "Download only", "Vinyl only", 28, 13),
}


def _like(effect: Effect, title: str, second: Attribute, note: str, *products: Product) -> Study:
    first_trial, second_trial = effect.trials
    shares = tuple(first_trial.shares), tuple(second_trial.shares)
    found = contrast_between(first_trial, second_trial)
    interval = (found.low, found.high) if found else None
    return Study(
        title=title,
        attributes=(_PRICE, second),
        products=products,
        menu_titles=(first_trial.title, second_trial.title),
        published=Published(
            citation=effect.study.citation, shares=shares, note=note, interval=interval
        ),
    )


def _noguchi_stewart(effect: Effect) -> Study:
    """Each third option lies as it does in the lesson, in relation to A and B."""
    products = []
    for name, (a, b) in _PAIRS.items():
        offers = [Offer(values=a), Offer(values=b)]
        for on, trial in zip(ONLY_ON, effect.trials, strict=True):
            own_a, own_b, third = (option[1:] for option in trial.menu)
            towards_a = [(third[i] - own_b[i]) / (own_a[i] - own_b[i]) for i in (0, 1)]
            price, score = (b[i] + towards_a[i] * (a[i] - b[i]) for i in (0, 1))
            offers.append(Offer(values=(price, score), on=on))
        products.append(Product(name=name, offers=tuple(offers)))
    note = (
        "Their figures are for the 49 of 93 people whom they keep. The design is theirs and the"
        " products are ours, so the effect may well be smaller."
    )
    return _like(effect, effect.title, _SCORE, note, *products)


def _subscriptions() -> Study:
    products = [
        Product(
            name=name,
            offers=(
                Offer(name=both, values=(dear, 2)),
                Offer(name=plain, values=(cheap, 1)),
                Offer(name=decoy, values=(dear, 1.5), on="second"),
            ),
        )
        for name, (both, plain, decoy, dear, cheap) in _BUNDLES.items()
    ]
    note = (
        "Only the magazine is his, with the shares as widely reported. The other offers are ours,"
        " so the size of the effect may differ."
    )
    return _like(EFFECTS["regularity"], "Subscriptions", _CONTENT, note, *products)


READY = {
    "attraction": _noguchi_stewart(EFFECTS["attraction"]),
    "compromise": _noguchi_stewart(EFFECTS["compromise"]),
    "subscriptions": _subscriptions(),
}
