"""What is written around the plane, for a lesson's shopper and a trained model alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from app.components.plane import Reference
from app.components.readout import Bar, Bars, Curve, Curves, Piece, Strip, Strips, Table
from sda_core.analysis.what_if.stage import Curve as FeltCurve
from sda_core.analysis.what_if.stage import Stage
from sda_core.charts.palette import ACCENT, LOSS, NEUTRAL
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.choices.values.cells import Floats
from sda_core.wording import counted

HEIGHT = 370
# The weight bars' full length, unless a weight exceeds it.
FULL_WEIGHT = 3.0
RIVALS_NAMED = 3
HEADINGS = ("value", "− reference", "= gain or loss", "felt as", "× weight", "= adds")


def signed(number: float) -> str:
    return "" if math.isnan(number) else f"{number:z.2f}".replace("-", "−")


@dataclass(frozen=True)
class Readings:
    """`options` and `dimensions` are names, as they are shown.

    Attributes:
        unlisted: The rows of the options that a large set leaves unnamed.
    """

    stage: Stage
    options: Sequence[str]
    colours: Sequence[str]
    dimensions: Sequence[str]
    unlisted: frozenset[int] = frozenset()

    def cross_hair(self, show: Callable[[str, float], tuple[float, str]]) -> Reference | None:
        """`show` gives an axis's amount as it is drawn, and as it is written."""
        places = self.stage.references
        if not places:
            return None
        shown = {axis: show(axis, place.amount) for axis, place in places.items()}
        x, y = (shown[axis][0] if axis in places else None for axis in self.stage.axes)
        better_x, better_y = (
            places[axis].better if axis in places else 0 for axis in self.stage.axes
        )
        label = f"reference: {', '.join(text for _, text in shown.values())}"
        return Reference(x, y, label, better_x, better_y)

    def shares(
        self,
        beside: tuple[str, Floats] | None,
        written: Callable[[float], str] = "{:.0%}".format,
        notes: Mapping[int, str] | None = None,
        seen: Mapping[int, Sequence[float]] | None = None,
        foot: str = "",
    ) -> Bars:
        """`beside` names other shares to mark. `notes` and `seen` are by row, as for a `Bar`."""
        shares, (name, marks) = self.stage.shares, beside or ("", None)

        def bar(label: str, rows: list[int], colour: str, row: int = -1) -> Bar:
            share, mark = shares[rows].sum(), None if marks is None else marks[rows].sum()
            note = None if notes is None else notes.get(row, "")
            return Bar(
                label, [Piece(share, colour)], written(share), mark, note, (seen or {}).get(row)
            )

        bars = [bar(self.options[row], [row], self.colours[row], row) for row in self._listed]
        if self.unlisted:
            bars.append(bar(counted(len(self.unlisted), "other"), [*self.unlisted], NEUTRAL))
        return Bars("Share of all choices", bars, f"▎ {name}" if beside else "", foot)

    def weights(self, dimensions: Sequence[int]) -> Bars:
        weights = {each: self.stage.weights[each] for each in dimensions}
        full = max(FULL_WEIGHT, *map(abs, weights.values()))
        bars = [
            Bar(self.dimensions[each], [Piece(abs(w) / full, LOSS if w < 0 else ACCENT)], signed(w))
            for each, w in weights.items()
        ]
        return Bars("Weights", bars, "how much each dimension counts")

    def curves(self, by_name: Mapping[str, FeltCurve]) -> Curves:
        curves = []
        for name, curve in by_name.items():
            xs, ys, rows, across, up = (part.round(3).tolist() for part in curve)
            dots = zip(rows, across, up, strict=True)
            listed = [(x, y, self.colours[row]) for row, x, y in dots if row not in self.unlisted]
            curves.append(Curve(name, xs, ys, listed))
        return Curves("How gains and losses feel", curves)

    def strips(self) -> Strips:
        stage = self.stage
        rows = [row for row in self._listed if stage.is_real[row]]
        # Whole numbers, so that a drag moves the dots and seldom the scale.
        reach = max(1, math.ceil(np.abs(stage.added[rows]).max()))
        marks, strips = stage.added_at_reference / reach, []
        for number, name in enumerate([*self.dimensions, *stage.others]):
            is_dimension, added = number < len(self.dimensions), stage.added[:, number].tolist()
            if name == NONE_INPUT and not is_dimension:
                continue
            dots = [
                (
                    round(added[row] / reach, 3),
                    self.colours[row],
                    f"{self.options[row]}: {signed(added[row])}",
                )
                for row in rows
            ]
            has_weight = is_dimension and stage.model.offers.set_weights
            weight = f"× {signed(stage.weights[number])}" if has_weight else ""
            mark = marks[number] if is_dimension and abs(marks[number]) <= 1 else None
            strips.append(Strip(name, dots, weight, mark))
        aside = "┆ the reference" if stage.judged.any() else ""
        ends = f"−{reach}", f"+{reach} log-odds"
        return Strips("What each dimension adds", strips, ends, aside)

    def arithmetic(self, option: str) -> Table:
        stage = self.stage
        row = stage.options.index(option) if option in stage.options else 0
        columns = self._steps()
        rows = [
            [name, *(signed(term[row, place]) for term in columns.values())]
            for place, name in enumerate(self.dimensions)
        ]
        for name, term in stage.others.items():
            if term[stage.is_real].any():
                rows.append([name, *[""] * (len(columns) - 1), signed(term[row])])
        others = [other for other in np.argsort(-stage.scores, kind="stable") if other != row]
        rivals = ", ".join(
            f"{self.options[other]} ({signed(stage.scores[other])})"
            for other in sorted(others[:RIVALS_NAMED])
        )
        more = f" and {len(others) - RIVALS_NAMED} more" if len(others) > RIVALS_NAMED else ""
        total = f"Its score is the sum, {signed(stage.scores[row])}."
        if others:
            total += f" Beside {rivals}{more}, that wins {stage.shares[row]:.0%}."
        title = f"The arithmetic for {self.options[row]}"
        return Table(
            title, [["", *columns], *rows], total, lead=max(map(len, self.dimensions)) > 12
        )

    def _steps(self) -> dict[str, Floats]:
        """By heading. A step that the model does not take has no column."""
        stage, terms, offers = self.stage, self.stage.terms, self.stage.model.offers
        steps = list(zip(HEADINGS, terms.values(), strict=True))
        if not (offers.reference_points or offers.gain_loss_curve):
            steps[:4] = [("value", terms["perceived"])]
        elif stage.divides_by_weight:
            steps[2:2] = [
                ("= gap", terms["value"] - terms["reference"]),
                ("÷ range", terms["weight"]),
            ]
        return {heading: term for heading, term in steps if not np.isnan(term).all()}

    @property
    def _listed(self) -> list[int]:
        return [row for row in range(len(self.options)) if row not in self.unlisted]
