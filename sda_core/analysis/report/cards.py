"""The dimensions as HTML, for the report and the dashboard alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import jinja2

from sda_core.analysis.dimensions import sentences
from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.pictures import Pictures
from sda_core.analysis.picture import Curves, Picture, Rows
from sda_core.analysis.report import drawing
from sda_core.model.effects import DOMINATING
from sda_core.wording import counted, listed

STYLE = Path(__file__).with_name("cards.css")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(STYLE.parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals["drawing"] = drawing
# A card shows this many charts, and folds the rest away.
CHARTS = 3
# Blends share this many value curves, though each has a few.
VALUE_CURVES = 48
# Of more than three times this many levels, so many of the best and of the worst are drawn.
LEVELS_AT_EACH_END = 6


@dataclass(frozen=True)
class Face:
    """What a card shows. Its `notes` and `more` pictures are folded away."""

    name: str
    standing: str
    sentence: str
    pictures: list[Picture]
    notes: Sequence[str] = ()
    more: Sequence[Picture] = ()
    says_for_whom: bool = False

    @property
    def width(self) -> int:
        return min(CHARTS, sum(map(_width, self.pictures))) or 1

    @property
    def folded(self) -> str:
        parts = {"note": len(self.notes), "more chart": len(self.more)}
        said = ", ".join(counted(count, name) for name, count in parts.items() if count)
        return f"For whom it matters most ({said})" if self.says_for_whom else said


@dataclass(frozen=True, eq=False)
class Sheet:
    """The pictures of the `most` influential dimensions, or of all. `is_open` unfolds them."""

    pictures: Pictures
    most: int | None = None
    is_open: bool = False

    @cached_property
    def overview(self) -> str:
        drawn = dict(self._of_all)
        if len(self.pictures.cards) == 1:
            del drawn["influence"]
        if self._dominance_is_pale:
            del drawn[DOMINATING]
        return _macro("overview", drawn.values())

    @cached_property
    def deck(self) -> str:
        faces = [self._face(card) for card in [*self.pictures.cards][: self.most]]
        if self._dominance_is_pale:
            faces.append(Face("Dominance", "", sentences.DOMINATES, [self._of_all[DOMINATING]]))
        return _macro("deck", faces, self.is_open)

    def key(self) -> str:
        return sentences.of_pictures(self.pictures.model, self.pictures.has_refits)

    def caveats(self) -> list[str]:
        """What several cards would say, said once."""
        said = [f"{listed(names)}: {note}" for note, names in self._shared.items()]
        if beyond := [card.name for card in self.pictures.cards if card.cautions]:
            said.insert(0, sentences.BEYOND_THE_DATA.format(listed(beyond)))
        return said

    @cached_property
    def _shared(self) -> dict[str, list[str]]:
        """Sentences that recur. Those with a figure are alike only by chance."""
        names = defaultdict(list)
        for card in self.pictures.cards:
            for note in card.sentences()[1:]:
                if not any(map(str.isdigit, note)):
                    names[note].append(card.name)
        return {note: each for note, each in names.items() if len(each) > 1}

    @cached_property
    def _of_all(self) -> dict[str, Rows]:
        return self.pictures.of_all()

    @property
    def _dominance_is_pale(self) -> bool:
        """It then comes last, which leaves room for the first card on a small screen."""
        drawn = self._of_all.get(DOMINATING)
        return drawn is not None and all(row.is_pale for row in drawn.rows)

    def _face(self, card: Card) -> Face:
        attributes = max(CHARTS, VALUE_CURVES // len(self.pictures.cards))
        drawn = [*map(_shortened, self.pictures.of(card, attributes).values())]
        shown = 0
        while shown < len(drawn) and sum(map(_width, drawn[: shown + 1])) <= CHARTS:
            shown += 1
        sentence, *notes = card.sentences()
        standing = card.importance + (", unstable" if self.pictures.is_unstable(card) else "")
        notes = [note for note in notes if note not in self._shared]
        folded = notes, drawn[shown:], card.difference is not None
        return Face(card.name, standing, sentence, drawn[:shown], *folded)


def _macro(name: str, *arguments: object) -> str:
    html: str = getattr(TEMPLATES.get_template("cards.html").module, name)(*arguments)
    return html


def _width(picture: Picture) -> int:
    return min(2, len(picture.curves)) if isinstance(picture, Curves) else 1


def _shortened(picture: Picture) -> Picture:
    ends = LEVELS_AT_EACH_END
    if not (isinstance(picture, Rows) and picture.is_signed and len(picture.rows) > 3 * ends):
        return picture
    title = f"{picture.title}: the best and the worst of {len(picture.rows)}"
    return replace(picture, title=title, rows=picture.rows[:ends] + picture.rows[-ends:])
