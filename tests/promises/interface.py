"""The public interface, as the names that each class, function and command has."""

import inspect

import typer

import sda_core as sda
from app import navigation
from sda_core.analysis.compare.comparison import Comparison
from sda_core.analysis.decoy import DecoyMap
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.deck import Cards
from sda_core.analysis.dimensions.one_set import OneSet
from sda_core.analysis.dimensions.stability import Stability
from sda_core.analysis.people.audience import Audience
from sda_core.analysis.people.person import Person
from sda_core.analysis.people.segments import Segments
from sda_core.analysis.scenarios.outcome import Outcome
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
    yield f"{name}()", inspect.signature(function).parameters


def members(kind):
    names = [*dir(kind), *getattr(kind, "__dataclass_fields__", ())]
    yield kind.__name__, names
    for name in names:
        if not name.startswith("_") and callable(member := getattr(kind, name, None)):
            yield from arguments(f"{kind.__name__}.{name}", member)


def flags(name, command):
    yield name, [flag for own in command.params for flag in (*own.opts, *own.secondary_opts)]
    for inner, own in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {inner}", own)


def offered():
    yield "sda_core", sda.__all__
    for name in sda.__all__:
        found = getattr(sda, name)
        if not (inspect.isclass(found) and issubclass(found, BaseException)):
            yield from arguments(name, found)
            yield from members(found) if inspect.isclass(found) else ()
    for kind in RESULTS:
        yield from members(kind)
    yield "models", sda.catalog()
    yield from ((f"{part} rules", rules_on_offer(part)) for part in PARTS)
    yield from flags("sda", typer.main.get_command(cli))
    yield "pages", navigation.LEARN | navigation.WORK
