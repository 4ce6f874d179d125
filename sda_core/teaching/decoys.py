"""Where on a decoy map an added option is a true decoy, and which such spot works best."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sda_core.analysis.decoy import NO_EFFECT, DecoyMap, Spot, map_of
from sda_core.choices.values.cells import Flags
from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.shop import shelves_of
from sda_core.teaching.shopper import PRICES, STARS, Menu

MAP_STEPS = 46
# For x and y: 1 where more is better, and -1 where less is.
Better = tuple[int, int]
ON_THE_PLANE: Better = (-1, 1)


@lru_cache(maxsize=32)
def pair_map(model: ChoiceModel, pair: Menu) -> DecoyMap:
    """The decoy map of two options over the whole plane. Dragging the decoy reuses it."""
    target, rival = pair[0].label, pair[1].label
    shelf = shelves_of([pair])
    return map_of(model, shelf, "price", "quality", target, rival, PRICES, STARS, MAP_STEPS)


def dominated(found: DecoyMap, label: str, better: Better) -> Flags:
    """The spots that are worse than an option on one attribute, and no better on the other."""
    x, y = np.meshgrid(found.xs, found.ys)
    own_x, own_y = found.options.loc[[label]].to_numpy()[0]
    lead_x, lead_y = better[0] * (own_x - x), better[1] * (own_y - y)
    spots: Flags = (np.minimum(lead_x, lead_y) >= 0) & (np.maximum(lead_x, lead_y) > 0)
    return spots


def best_decoy(found: DecoyMap, better: Better) -> Spot | None:
    """The map's best spot among those that the target dominates."""
    return replace(found, beyond=found.beyond | ~dominated(found, found.target, better)).best


def decoy_sentence(found: DecoyMap, better: Better) -> str:
    if np.abs(found.change).max() < NO_EFFECT or found.beyond.all():
        return found.sentence()
    pair, now = f"{found.target}'s share against {found.rival}", f"{found.baseline:.0%}"
    known = ", among options like those in the data," if found.beyond.any() else ""
    decoy, best = best_decoy(found, better), found.best
    if decoy:
        said = (
            f"The best decoy{known} lifts {pair} from {now} to {decoy.pair_share:.0%}, and takes"
            f" {_share(decoy)} of all choices itself."
        )
    else:
        said = f"No decoy on this map{known} raises {pair}, which is {now}, by as much as a point."
    if best and best != decoy:
        said += (
            f" An option that {found.target} does not dominate can lift it to"
            f" {best.pair_share:.0%}, but that is no decoy. It takes {_share(best)}."
        )
    return f"{said} {found.unseen_size}" if found.unseen_size else said


def _share(spot: Spot) -> str:
    return "under 1%" if spot.decoy_share < 0.01 else f"{spot.decoy_share:.0%}"
