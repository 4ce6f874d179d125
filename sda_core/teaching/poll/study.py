"""What a class is asked. A study is stored with its votes, so its fields are a stored format."""

from typing import Literal, Self

from pydantic import Field

from sda_core.errors import SdaError
from sda_core.teaching.typed_in import Measure, Name, Number, Typed

MOST_PRODUCTS, LETTERS, FARTHEST = 8, "ABCDEF", 100
MENUS = (0, 1)
On = Literal["both", "first", "second"]
ONLY_ON: tuple[On, On] = ("first", "second")
# The downloaded table has these columns beside the attributes.
COLUMNS = ("participant", "set", "option", "chosen", "product", "position")


class Attribute(Measure):
    """One that is not `shown` is our own scale for what the options' names say."""

    more_is_better: bool
    shown: bool = True


class Offer(Typed):
    values: tuple[Number, Number]
    name: Name = ""
    on: On = "both"


class Product(Typed):
    """Its options are lettered in order. A and B are on both of its menus."""

    name: Name
    offers: tuple[Offer, ...] = Field(min_length=2, max_length=len(LETTERS))

    def menu(self, which: int) -> dict[str, Offer]:
        places = ("both", ONLY_ON[which])
        lettered = zip(LETTERS, self.offers, strict=False)
        return {letter: offer for letter, offer in lettered if offer.on in places}


class Published(Typed):
    """The shares of A, B and any third option on each menu, in the study that a class repeats."""

    citation: str
    shares: tuple[tuple[float, ...], tuple[float, ...]]
    note: str
    # The 95% interval of its change, where each person's choices are public.
    interval: tuple[float, float] | None = None

    @property
    def pair_shares(self) -> list[float]:
        return [a / (a + b) for a, b, *_ in self.shares]

    @property
    def change(self) -> float:
        return self.pair_shares[1] - self.pair_shares[0]


class Study(Typed):
    """Each student sees every product once, on one of its two menus.

    A study that is still being typed may be incomplete. `check` says whether it can be run.
    """

    title: Name
    attributes: tuple[Attribute, Attribute]
    products: tuple[Product, ...] = Field(min_length=1, max_length=MOST_PRODUCTS)
    menu_titles: tuple[Name, Name] = ("First menu", "Second menu")
    published: Published | None = None

    def as_own(self) -> Self:
        """A study that its lecturer may edit is no longer the published one."""
        return self.changed(published=None)

    def describe(self, offer: Offer) -> str:
        shown = zip(self.attributes, offer.values, strict=True)
        figures = [attribute.written(value) for attribute, value in shown if attribute.shown]
        return ", ".join(filter(None, [offer.name, *figures]))

    def places(self, product: Product, which: int) -> dict[str, tuple[float, ...]]:
        """Each option on the scale where the worse of A and B is 0, and the better is 1."""
        a, b = (self._merits(offer) for offer in product.offers[:2])
        return {
            letter: tuple(
                (merit - min(pair)) / (max(pair) - min(pair))
                for merit, *pair in zip(self._merits(offer), a, b, strict=True)
            )
            for letter, offer in product.menu(which).items()
        }

    def check(self) -> None:
        attributes = [attribute.name for attribute in self.attributes]
        _check_names("The study", [self.title])
        _check_names("Each menu", list(self.menu_titles))
        _check_names("Each attribute", attributes)
        _check_names("Each product", [product.name for product in self.products])
        for name in attributes:
            if name.lower() in COLUMNS:
                raise SdaError(f'The table of votes has its own "{name}". Rename that attribute.')
        for product in self.products:
            self._check_product(product)

    def _check_product(self, product: Product) -> None:
        a, b = product.offers[:2]
        leads = [own - other for own, other in zip(self._merits(a), self._merits(b), strict=True)]
        if (a.on, b.on) != ("both", "both"):
            raise SdaError(f'In "{product.name}", A and B must be on both menus.')
        if leads[0] * leads[1] >= 0:
            raise SdaError(
                f'In "{product.name}", A and B must each be better on one attribute, or there is'
                " nothing to choose."
            )
        if all(offer.on == "both" for offer in product.offers):
            raise SdaError(
                f'The two menus of "{product.name}" are the same. Put an option on only one.'
            )
        for which in MENUS:
            if any(abs(x) > FARTHEST for at in self.places(product, which).values() for x in at):
                raise SdaError(
                    f'An option of "{product.name}" is too far from A and B. Keep it within'
                    f" {FARTHEST} times the gap between them."
                )
            shown = [self.describe(offer) for offer in product.menu(which).values()]
            if len(set(shown)) < len(shown):
                raise SdaError(f'Two options of "{product.name}" look the same. Change one.')

    def _merits(self, offer: Offer) -> list[float]:
        values = zip(self.attributes, offer.values, strict=True)
        return [value if attribute.more_is_better else -value for attribute, value in values]


def _check_names(owner: str, names: list[str]) -> None:
    if not all(names) or len(set(names)) < len(names):
        raise SdaError(f"{owner} needs a name of its own.")
