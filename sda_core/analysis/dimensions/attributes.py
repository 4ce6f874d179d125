"""What each dimension is made of. Values are sums over attributes, so the split is exact."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.edits import usual_range
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.encoding.encoding import Encoding
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import probe_of, to_batch
from sda_core.scoring.batch import Batch
from sda_core.scoring.values import Bent, ByAttribute, Linear

# Below this correlation with the attribute, a bent value is neither rising nor falling.
ONE_WAY = 0.5
FINE_POINTS = 41


def attribute_shares(model: ChoiceModel, data: ChoiceData) -> pd.DataFrame:
    """By dimension and attribute: its `share` of the differences within sets, and what is `best`.

    `best` is "more", "less" or "some" for an amount. For a category it is the level that stands
    out, or "some". It is blank where values are vectors, which have no better or worse.
    """
    batch = to_batch(data, model.encoding)
    real = (
        batch.sets.real
        if batch.sets.real is not None
        else torch.ones(len(batch.x), dtype=torch.bool)
    )
    counts = torch.from_numpy(data.weights[data.set_of_row[data.order]])[real]
    weight = model.scorer.of_average_taste()(next(batch.pieces())).weight
    weight_sign = weight.nan_to_num(1).mean(dim=0).sign()
    attributes, spans = model.encoding.attributes, model.encoding.spans
    sizes = np.zeros((len(attributes), model.dimensions))
    best = np.full(sizes.shape, "", dtype=object)
    for number, (reached, part) in enumerate(_parts(model, batch)):
        attribute = attributes[number]
        within = (part - batch.sets.spread(batch.sets.mean(part)))[real]
        size = within.reshape(len(within), part.shape[1], -1).square().sum(dim=2)
        sizes[number, reached] = (counts @ size).sqrt().numpy()
        if part.dim() == 2:
            x = batch.x[real, spans[attribute.name]]
            if part.shape[1] < model.dimensions:
                # Where it adds nothing, all its values are alike.
                best[number] = _best(attribute, x[:1], x.new_zeros(1, 1))[0]
            best[number, reached] = _best(attribute, x, part[real] * weight_sign[reached])
            by_chooser = model.offers.mechanisms or model.offers.attribute_in_one_dimension
            if by_chooser and not isinstance(attribute, Amount):
                # What a level is worth there depends on the chooser.
                best[number] = "some"
            if number in model.spec.structure.turning:
                best[number] = "some"
    columns = {
        "dimension": np.tile(np.arange(1, model.dimensions + 1), len(attributes)),
        "attribute": np.repeat([attribute.name for attribute in attributes], model.dimensions),
        "share": sizes.ravel(),
        "best": best.ravel(),
    }
    table = pd.DataFrame(columns)
    table["share"] = (table["share"] / table.groupby("dimension")["share"].transform("sum")).fillna(
        0
    )
    table = _at_home(model, table)
    return table.sort_values(["dimension", "share"], ascending=[True, False], ignore_index=True)


def value_curves(
    model: ChoiceModel, like: Encoding | None = None, banded: bool = False
) -> pd.DataFrame:
    """What each `amount` or `level` of an attribute adds to each dimension's `value`.

    Zero is the attribute's average. The points are the knots and levels of `like`, by default
    the model's own, and a straight line between knots is exact, but for an ensemble. Points in a
    long tail are not `usual`. `banded` adds a 95% interval, `low` and `high`.
    """
    tables = []
    for attribute in (like or model.encoding).attributes:
        span = model.encoding.spans.get(attribute.name)
        if span is None or not model.offers.values_on_a_line:
            continue
        is_amount = isinstance(attribute, Amount)
        points, usual = _points(attribute, FINE_POINTS if model.offers.bends_between_knots else 0)
        x = torch.zeros(len(points), len(model.encoding.inputs), dtype=torch.float64)
        with collecting_cautions():
            x[:, span] = torch.from_numpy(model.encoding.attribute(attribute.name).encode(points))
        probe = probe_of(x, model.encoding)
        columns = {
            "dimension": np.arange(1, model.dimensions + 1).repeat(len(points)),
            "attribute": attribute.name,
            "amount": np.tile(points, model.dimensions) if is_amount else np.nan,
            "level": "" if is_amount else np.tile(points, model.dimensions),
            "value": _part(model, probe, span).T.flatten().numpy(),
            "usual": np.tile(usual, model.dimensions),
        }
        if banded:
            low, high = estimate(partial(_part, batch=probe, span=span), model).bounds()
            columns |= {"low": low.T.ravel(), "high": high.T.ravel()}
        tables.append(pd.DataFrame(columns))
    empty = pd.DataFrame(columns=["dimension", "attribute", "amount", "level", "value", "usual"])
    return _at_home(model, pd.concat(tables, ignore_index=True)) if tables else empty


def _at_home(model: ChoiceModel, table: pd.DataFrame) -> pd.DataFrame:
    """Where an attribute belongs to one dimension, only its rows for that one."""
    if not model.offers.attribute_in_one_dimension:
        return table
    attributes, dimensions = model.encoding.attributes, model.spec.structure.dimensions
    home = {attributes[own].name: n for n, members in enumerate(dimensions, 1) for own in members}
    return table[table["dimension"] == table["attribute"].map(home)].reset_index(drop=True)


def _points(attribute: Attribute, more: int) -> tuple[pd.Series, pd.Series]:
    if not isinstance(attribute, Amount):
        return pd.Series(attribute.levels), pd.Series([True] * len(attribute.levels))
    ends = usual_range(attribute)
    points = pd.Series(sorted({*attribute.knots, *ends, *np.linspace(*ends, more)}))
    return points, points.between(*ends)


def _parts(model: ChoiceModel, batch: Batch) -> Iterator[tuple[slice, Tensor]]:
    """For each attribute: the dimensions that it can reach, and its part of their values.

    `_part` suits any rule, but makes a pass over all the inputs for each attribute. The usual
    rules need only that attribute's own columns. A subclass may compute something else.
    """
    spans, every = list(model.encoding.spans.values()), slice(None)
    rule = getattr(model.scorer, "value", None)
    if type(rule) is ByAttribute:
        for number, span in enumerate(spans):
            yield slice(number, number + 1), batch.x[:, span] @ rule.slopes[span, None]
    elif type(rule) is Linear and not rule.shape.by_option:
        for span in spans:
            yield every, batch.x[:, span] @ rule.slopes[span]
    elif type(rule) is Bent:
        along, extra, column = rule.segments(batch.x), rule.extra_slopes(), rule.segments.column
        for span in spans:
            own = (column >= span.start) & (column < span.stop)
            yield every, batch.x[:, span] @ rule.slopes[span] + along[:, own] @ extra[own]
    else:
        average = _alone(model, batch, slice(0))
        for span in spans:
            yield every, _alone(model, batch, span) - average


def _part(model: ChoiceModel, batch: Batch, span: slice) -> Tensor:
    """The values that are due to one attribute's inputs."""
    return _alone(model, batch, span) - _alone(model, batch, slice(0))


def _alone(model: ChoiceModel, batch: Batch, span: slice) -> Tensor:
    """The values with every input but these at its average."""
    x = torch.zeros_like(batch.x)
    x[:, span] = batch.x[:, span]
    return model.scorer.values(replace(batch, x=x))


def _best(attribute: Attribute, x: Tensor, part: Tensor) -> list[str]:
    if isinstance(attribute, Amount):
        # Ranks, so that a long tail does not decide the direction.
        ranks = torch.from_numpy(pd.Series(x[:, 0].numpy()).rank().to_numpy(copy=True))
        ranks, part = ranks - ranks.mean(), part - part.mean(dim=0)
        together = (ranks @ part / (ranks.norm() * part.norm(dim=0))).tolist()
        return ["more" if r > ONE_WAY else "less" if r < -ONE_WAY else "some" for r in together]
    by_level = pd.DataFrame(part.numpy()).groupby(x.argmax(dim=1).numpy()).mean()
    return [_standing_out(attribute.levels, values) for _, values in by_level.items()]


def _standing_out(levels: tuple[str, ...], values: pd.Series) -> str:
    """The top level, if it is further from the second than that is from the last."""
    ranked = values.sort_values(ascending=False, kind="stable")
    first, second, last = ranked.iloc[[0, min(1, len(ranked) - 1), -1]]
    return levels[int(ranked.index[0])] if first - second >= second - last else "some"
