"""One telling set on the stage, as the report draws it."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from sda_core.analysis import edits
from sda_core.analysis.dimensions.cards.units import unit_of
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.analysis.picture import points
from sda_core.analysis.report import drawing
from sda_core.analysis.report.drawing import Axis
from sda_core.analysis.scenarios.sentences import spoken
from sda_core.analysis.what_if.stage import Curve, Stage
from sda_core.choices.values.cells import Floats, Ints
from sda_core.wording import amount

# Only the likeliest options are lettered, and only the first curves are drawn.
MOST_NAMED, MOST_CURVES = 8, 2


@dataclass(frozen=True)
class Plot:
    """Places are in percent of the plot.

    Attributes:
        dots: Each option's row, and its place across and up.
        marks: By "x" or "y", the place of a reference point.
        line: A curve's outline, in CSS.
    """

    title: str
    x_label: str
    across: Axis
    up: Axis
    dots: list[tuple[int, float, float]]
    note: str
    marks: dict[str, float] = field(default_factory=dict)
    line: str = ""


@dataclass(frozen=True)
class Strip:
    label: str
    dots: list[tuple[int, float]]
    weight: str


@dataclass(frozen=True, eq=False)
class Scene:
    """`named` has the label and the share of each lettered option, by its row."""

    named: dict[int, tuple[str, float]]
    options: int
    plots: list[Plot]
    strips: list[Strip]
    adds: Axis


def telling_scene(views: Dimensions) -> Scene:
    """The set that What if opens on. Its id is left out, since that may name a person."""
    model, set_id = views.model, views.sets.telling_example()
    menus = edits.editable(model, views.sets.find(set_id))
    stage = Stage(model, menus, names=views.overview()["name"].tolist())
    labels = [spoken(model, own) if own == model.roles.none else own for own in stage.options]
    leaders = np.sort(np.argsort(-stage.shares, kind="stable")[:MOST_NAMED]).tolist()
    curves = [_curve(*each) for each in islice(stage.curves.items(), MOST_CURVES)]
    adds = Axis.holding(stage.added[stage.is_real], 0)
    return Scene(
        named={row: (labels[row], float(stage.shares[row])) for row in leaders},
        options=len(labels),
        plots=[*_plane(stage), *curves],
        strips=_strips(stage, adds),
        adds=adds,
    )


def _plane(stage: Stage) -> list[Plot]:
    """None if there are no two amounts, or no option has both."""
    table = stage.menus.table[list(stage.axes)].to_numpy(float)
    rows = np.flatnonzero(stage.is_real & np.isfinite(table).all(axis=1))
    if not (stage.axes and len(rows)):
        return []
    axes, marks, said = [], {}, []
    for way, name, amounts in zip("xy", stage.axes, table[rows].T, strict=True):
        place = stage.references.get(name)
        axes.append(_roomy(np.r_[amounts, place[:1] if place else ()]))
        if place:
            marks[way] = float(axes[-1].at(place.amount))
            said.append(f"{name} {unit_of(stage.model, name).on(amount(place.amount))}")
    (across, up), (x, y) = axes, map(stage.model.roles.label, stage.axes)
    dots = _dots(rows, across.at(table[rows, 0]), up.at(table[rows, 1]))
    note = f"Reference: {', '.join(said)}" if said else ""
    return [Plot(f"The options: {y} against {x}", x, across, up, dots, note, marks)]


def _curve(name: str, curve: Curve) -> Plot:
    across, up = Axis.holding(curve.relative, 0), Axis.holding(curve.felt, 0)
    return Plot(
        f"{name}: how gains and losses are felt",
        "loss ← against the reference → gain",
        across,
        up,
        _dots(curve.rows, across.at(curve.across), up.at(curve.up)),
        "",
        {"x": float(across.at(0)), "y": float(up.at(0))},
        drawing.line(points(curve.relative, curve.felt), across, up),
    )


def _strips(stage: Stage, adds: Axis) -> list[Strip]:
    rows, has_weights = np.flatnonzero(stage.is_real), stage.model.offers.set_weights
    weights = [f"weight {weight:.2f}" if has_weights else "" for weight in stage.weights]
    weights += [""] * len(stage.others)
    terms = zip([*stage.names, *stage.others], stage.added[rows].T, weights, strict=True)
    return [
        Strip(label, [*zip(rows.tolist(), adds.at(added).tolist(), strict=True)], weight)
        for number, (label, added, weight) in enumerate(terms)
        if number < len(stage.names) or added.round(2).any()
    ]


def _roomy(amounts: Floats) -> Axis:
    """Room at each end for a dot, even where the options are all alike."""
    room = np.ptp(amounts) / 10 or abs(amounts[0]) / 10 or 1
    return Axis(amounts.min() - room, amounts.max() + room)


def _dots(rows: Ints, x: Floats, y: Floats) -> list[tuple[int, float, float]]:
    return [*zip(rows.tolist(), x.tolist(), y.tolist(), strict=True)]
