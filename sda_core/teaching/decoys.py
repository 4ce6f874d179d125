"""Where on a decoy map an added option is a true decoy, and which such spot works best."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sda_core.analysis.decoy import NO_EFFECT, DecoyMap, Spot, map_of
from sda_core.choices.values.cells import Flags, Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.shop import shelves_of
from sda_core.teaching.shopper import Menu
from sda_core.teaching.storefront import USUAL, Scale
from sda_core.wording import whole_percent

# For x and y: 1 where more is better, and -1 where less is.
Better = tuple[int, int]
ON_THE_PLANE: Better = (-1, 1)


@lru_cache(maxsize=32)
def pair_map(model: ChoiceModel, pair: Menu) -> DecoyMap:
    """The decoy map of two options, at every spot to which a third can be dragged."""
    target, rival = pair[0].label, pair[1].label
    axes = _spots(USUAL.price), _spots(USUAL.quality)
    return map_of(model, shelves_of([pair]), "price", "quality", target, rival, axes)


def _spots(scale: Scale) -> Floats:
    return np.arange(scale.low, scale.high + scale.step / 2, scale.step).round(9)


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
    known = ", among options like those in the data," if found.beyond.any() else ""
    decoy, best = best_decoy(found, better), found.best
    if decoy:
        said = f"The best decoy{known} moves {found.effect(decoy)}."
    else:
        said = (
            f"No decoy on this map{known} raises {found.target}'s share of all choices, which is"
            f" {whole_percent(found.target_alone)}, by as much as a point."
        )
    if best and best != decoy:
        said += (
            f" An option that {found.target} does not dominate can give it"
            f" {whole_percent(best.target_share)} of all choices, but that is no decoy."
        )
    return f"{said} {found.unseen_size}" if found.unseen_size else said
