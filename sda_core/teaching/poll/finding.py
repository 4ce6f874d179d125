"""What a class's votes show, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sda_core.choices.values.cells import Floats
from sda_core.teaching.contrast import Contrast, contrast, points_between
from sda_core.teaching.poll.ballots import Ballot, tally
from sda_core.teaching.poll.class_size import expected_change, students_needed
from sda_core.teaching.poll.study import Study
from sda_core.wording import counted


@dataclass(frozen=True, eq=False)
class Finding:
    """`picks` is the `tally`. `effect` is None if there are too few votes to compare."""

    study: Study
    picks: Floats
    effect: Contrast | None

    @classmethod
    def of(cls, study: Study, votes: Sequence[Ballot]) -> Self:
        picks = tally(study, votes)
        return cls(study, picks, contrast(picks[..., :2]))

    @property
    def students(self) -> int:
        return len(self.picks)

    @property
    def shares(self) -> Floats:
        """[menus, letters]: each option's share of the picks, counted over all products."""
        totals = self.picks.sum(axis=(0, 1))
        shares: Floats = totals / totals.sum(axis=1, keepdims=True)
        return shares

    @property
    def pair_shares(self) -> list[float]:
        """A's share against B on each menu, as counted."""
        return [float(a / (a + b)) for a, b, *_ in self.picks.sum(axis=(0, 1))]

    @property
    def is_adjusted(self) -> bool:
        """Whether comparing within each product gives another change than the counted one."""
        return self.effect is not None and self.effect.points != points_between(*self.pair_shares)

    def sentence(self) -> str:
        if (effect := self.effect) is None:
            return (
                f"With {counted(self.students, 'vote')}, the class is too small to tell. No product"
                " has had a pick of A or B on each of its menus."
            )
        first, second = (
            f'{share:.0%} on "{title}"'
            for share, title in zip(self.pair_shares, self.study.menu_titles, strict=True)
        )
        change = ". Adjusted for product, that is a change" if self.is_adjusted else ": a change"
        return (
            f"A's share against B is {first} and {second}{change} of {effect.points:+} points"
            f" (95% interval {100 * effect.low:+.0f} to {100 * effect.high:+.0f})."
            f" {self._verdict(effect)}"
        )

    def _verdict(self, effect: Contrast) -> str:
        expected, published = expected_change(self.study), self.study.published
        if effect.beyond_chance:
            is_reversed = published and effect.change * expected < 0
            way = ", and the opposite of the published effect" if is_reversed else ""
            return f"That is more than chance would explain{way}."
        size = "the published effect" if published else f"a change of {100 * expected:.0f} points"
        reach = effect.high if published else max(effect.high, -effect.low)
        if reach < expected:
            return f"That could be chance, and the votes speak against anything as large as {size}."
        needed = students_needed(self.study)
        remedy = f" The study needs about {needed:,}." if self.students < needed else ""
        return (
            f"A class of {self.students:,} is too small to tell: its votes fit both no effect and"
            f" {size}.{remedy}"
        )
