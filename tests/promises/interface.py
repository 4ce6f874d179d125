"""The public interface as lines of text. `interface.txt` holds those that were released."""

import inspect

import typer
from torch.nn import Module

import sda_core as sda
from app import navigation
from sda_core.analysis.compare.comparison import Comparison
from sda_core.analysis.decoy import DecoyMap
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.cards.deck import Cards
from sda_core.analysis.dimensions.cards.one_set import OneSet
from sda_core.analysis.dimensions.stability import Stability
from sda_core.analysis.market.outcome import Outcome
from sda_core.analysis.people.audience import Audience
from sda_core.analysis.people.person import Person
from sda_core.analysis.people.segments import Segments
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.context import ContextWorth
from sda_core.analysis.verdict.result import Verdict
from sda_core.cli.main import cli
from sda_core.model.study import Study
from sda_core.specs.assembly import rules_on_offer
from sda_core.specs.registry import PARTS
from sda_core.training.tune import Tuned

RESULTS = (Comparison, DecoyMap, Outcome, SetBrowser, Stability, Study, Tuned, Verdict)
RESULTS += (Audience, Best, Card, Cards, ContextWorth, OneSet, Person, Segments)


def arguments(name, function):
    """A line for each, so that a later release may add arguments but not move or drop one."""
    own = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(own):
        where = "by name" if parameter.kind == parameter.KEYWORD_ONLY else f"at {place}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name}({parameter.name}{default}) {where}"


def members(kind):
    for name in [*dir(kind), *getattr(kind, "__dataclass_fields__", ())]:
        is_torchs = issubclass(kind, Module) and name != "forward" and hasattr(Module, name)
        if not (name.startswith("_") or is_torchs):
            yield f"{kind.__name__}.{name}"
            if callable(member := getattr(kind, name, None)):
                yield from arguments(f"{kind.__name__}.{name}", member)


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for inner, own in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {inner}", own)


def offered():
    for name in sda.__all__:
        yield name
        found = getattr(sda, name)
        if not (inspect.isclass(found) and issubclass(found, BaseException)):
            yield from arguments(name, found)
            yield from members(found) if inspect.isclass(found) else ()
    for kind in RESULTS:
        yield from members(kind)
    yield from (f"model {name}" for name in sda.catalog())
    yield from (f"rule {part}={rule}" for part in PARTS for rule in rules_on_offer(part))
    yield from flags("sda", typer.main.get_command(cli))
    yield from (f"/{name}" for name in navigation.LEARN | navigation.WORK)
