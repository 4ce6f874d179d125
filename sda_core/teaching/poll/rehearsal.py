"""Simulated students, who need no phones."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from sda_core.teaching.poll.ballots import Ballot, deal
from sda_core.teaching.poll.dials import shop_menu
from sda_core.teaching.poll.study import MENUS, Study
from sda_core.teaching.shop import shopper_model
from sda_core.teaching.shopper import OPENING, PLAIN, Shopper
from sda_core.teaching.view import menu_shares

# For each product and menu, the chance of each option, in the order of their letters.
Chances = Sequence[Sequence[Sequence[float]]]


def chances(study: Study, with_effect: bool, shopper: Shopper = OPENING) -> Chances:
    """With an effect: the published shares, or else the `shopper`'s. Without: a logit's."""
    products = range(len(study.products))
    if with_effect and study.published:
        return [study.published.shares for _ in products]
    model = shopper_model(shopper if with_effect else PLAIN)
    menus = ([shop_menu(study, product, which) for which in MENUS] for product in products)
    return [[shares.tolist() for shares in menu_shares(model, pair)] for pair in menus]


def rehearse(
    study: Study, students: int, with_effect: bool, seed: int = 0, shopper: Shopper = OPENING
) -> list[Ballot]:
    """The votes of a simulated class, on ballots that are dealt as real ones are."""
    random, odds = Random(seed), chances(study, with_effect, shopper)
    votes: list[Ballot] = []
    for _ in range(students):
        ballot = deal(study, votes[-1] if votes else None, random)
        votes.append(replace(ballot, picks=simulated_picks(ballot, odds, random)))
    return votes


def simulated_picks(ballot: Ballot, chances: Chances, random: Random) -> str:
    return "".join(
        random.choices(sorted(order), chances[product][menu])[0]
        for product, menu, order in ballot.questions
    )
