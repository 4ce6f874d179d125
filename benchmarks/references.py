"""Do the cards find planted reference points and loss aversion?

python -m benchmarks.references [STUDIES]
"""

import sys
import warnings

import numpy as np
import pandas as pd
import torch

import sda_core as sda
from sda_core.analysis.dimensions.deck import Cards
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.teaching.shop import hand_set_model, simulate_shop

LOSS_AVERSION, NEAR = 2.25, 0.05


def reference_price(prices: Floats) -> Floats:
    return np.asarray(0.7 * prices.min(axis=1) + 0.3 * prices.mean(axis=1))


def bargain_hunters(sets: int, seed: int = 0) -> ChoiceData:
    """A dollar above the reference price hurts more than one below it pleases.

    As in a shop, dearer cameras tend to have more zoom.
    """
    random = np.random.default_rng(seed)
    price = (random.uniform(200, 400, (sets, 1)) + random.uniform(-100, 100, (sets, 4))).round()
    zoom = (price / 20 + random.uniform(-3, 3, price.shape)).round(2)
    saved = reference_price(price)[:, None] - price
    utility = 0.02 * np.where(saved > 0, saved, LOSS_AVERSION * saved) + 0.6 * zoom
    luck = utility + random.gumbel(size=price.shape)
    table = pd.DataFrame({"price": price.ravel(), "zoom": zoom.ravel()}).assign(
        task=np.arange(sets).repeat(4),
        option=list("abcd") * sets,
        chosen=(luck == luck.max(axis=1, keepdims=True)).ravel(),
    )
    return sda.read_choices(
        table, set_id="task", item="option", chosen="chosen", units={"price": "$"}
    )


def cards_of(data: ChoiceData) -> Cards:
    return sda.Dimensions(sda.fit(data, "sda_personal", on_epoch=lambda _: None), data).cards()


def covered(cards: Cards, *names: str) -> list[bool]:
    table = cards.table().reindex(columns=["name", "loss_aversion_low", "loss_aversion_high"])
    own = table[table["name"].str.contains("|".join(names), case=False)]
    return [low < LOSS_AVERSION < high for _, low, high in own.to_numpy()]


def main() -> None:
    warnings.simplefilter("ignore", sda.DataWarning)
    torch.set_num_threads(1)
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 20)
    worst, of_hunters, of_shop = [], [], []
    for seed in seeds:
        data = bargain_hunters(10_000, seed)
        cards, prices = cards_of(data), data.table["price"].to_numpy().reshape(-1, 4)
        found = cards.references().reindex(columns=["price"])["price"].to_numpy()
        worst.append((np.abs(found - reference_price(prices)) / np.ptp(prices, axis=1)).max())
        of_hunters += covered(cards, "price")
        # Seed 0 is the bundled Shop.
        shop = simulate_shop(hand_set_model(), 16_000, seed + 1)
        of_shop += covered(cards_of(shop), "price", "quality")
    print(f"Bargain hunters: within {NEAR:.0%} in {sum(np.less(worst, NEAR))} of {len(worst)}.")
    print("Their worst errors:", np.sort(worst).round(3).tolist())
    for name, held in (("Bargain hunters", of_hunters), ("Shop", of_shop)):
        print(f"{name}: {sum(held)} of {len(held)} intervals hold the loss aversion.")


if __name__ == "__main__":
    main()
