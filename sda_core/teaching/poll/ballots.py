"""Which menus each student sees, in what order, and what they picked."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from sda_core.choices.values.cells import Floats
from sda_core.teaching.poll.study import LETTERS, MENUS, Study


class Question(NamedTuple):
    """A product and one of its menus, by number. `order` has the options' letters, top first."""

    product: int
    menu: int
    order: str


@dataclass(frozen=True)
class Ballot:
    """`number` counts from 1. `picks` has a letter for each question, once the vote is cast."""

    number: int
    questions: tuple[Question, ...]
    picks: str | None = None

    def offers(self, picks: str) -> bool:
        on_offer = [question.order for question in self.questions]
        return len(picks) == len(on_offer) and all(map(str.__contains__, on_offer, picks))


def deal(study: Study, last: Ballot | None, random: Random) -> Ballot:
    """The ballot that follows `last`.

    Ballots are dealt in pairs. The first has half its products on each menu, at random, and the
    second has the opposite menus. So each product's two menus go out equally often, to within one.
    """
    number, count = last.number + 1 if last else 1, len(study.products)
    if last and number % 2 == 0:
        menus = [1 - question.menu for question in sorted(last.questions)]
    else:
        menus = random.sample(MENUS * ((count + 1) // 2), count)
    questions = []
    for product in random.sample(range(count), count):
        letters = list(study.products[product].menu(menus[product]))
        random.shuffle(letters)
        questions.append(Question(product, menus[product], "".join(letters)))
    return Ballot(number, tuple(questions))


def could_be_dealt(study: Study, ballots: Sequence[Ballot]) -> bool:
    """Whether they are numbered from 1, ask about each product once, and pick what they offer."""
    for number, ballot in enumerate(ballots, 1):
        asked, picks = ballot.questions, ballot.picks
        products = sorted(question.product for question in asked)
        if ballot.number != number or products != [*range(len(study.products))]:
            return False
        if any(sorted(q.order) != [*study.products[q.product].menu(q.menu)] for q in asked):
            return False
        if picks is not None and not ballot.offers(picks):
            return False
    return True


def tally(study: Study, votes: Sequence[Ballot]) -> Floats:
    """[students, products, menus, letters]: 1 where a student picked that option."""
    picks = np.zeros((len(votes), len(study.products), len(MENUS), len(LETTERS)))
    for student, ballot in enumerate(votes):
        for question, pick in zip(ballot.questions, ballot.picks or "", strict=True):
            picks[student, question.product, question.menu, LETTERS.index(pick)] = 1
    return picks


def votes_table(study: Study, votes: Sequence[Ballot]) -> pd.DataFrame:
    """A row for each option shown, under names that the Data page recognises.

    The menu is in the set's name. As a column of its own it would be read as an attribute, and
    would tell a model what the set is for it to find.
    """
    rows = []
    for ballot in votes:
        for question, pick in zip(ballot.questions, ballot.picks or "", strict=True):
            product = study.products[question.product]
            offers = product.menu(question.menu)
            name = f"{ballot.number}: {product.name}, menu {question.menu + 1}"
            for position, letter in enumerate(question.order, 1):
                offer, chosen = offers[letter], int(letter == pick)
                option = f"{letter}: {offer.name}" if offer.name else letter
                rows.append(
                    (ballot.number, name, option, chosen, *offer.values, product.name, position)
                )
    attributes = [attribute.title for attribute in study.attributes]
    columns = ["participant", "set", "option", "chosen", *attributes, "product", "position"]
    return pd.DataFrame(rows, columns=columns)
