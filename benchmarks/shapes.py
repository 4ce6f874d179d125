"""Generated choices in the shapes of the paper's Table 3, by choosers who follow section A.2."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import sda_core as sda

LOSS_AVERSION, ATTENTION = 2.25, 3.0


@dataclass(frozen=True)
class Shape:
    sets: int
    largest: int
    mean_size: float
    features: int

    @property
    def columns(self) -> list[str]:
        return [f"x{number}" for number in range(self.features)]


AMADEUS = Shape(34_000, 50, 32.1, 17)
EXPEDIA = Shape(199_000, 38, 25.0, 8)
OUTBRAIN = Shape(16_800_000, 12, 5.2, 10)


def generate(shape: Shape, sets: int | None = None, seed: int = 0, first: int = 0) -> pd.DataFrame:
    """Two hidden dimensions, each made of half the attributes. `first` is the first set's id."""
    random, sets = np.random.default_rng(seed), sets or shape.sets
    share = (shape.mean_size - 2) / (shape.largest - 2)
    sizes = 2 + random.binomial(shape.largest - 2, random.beta(4 * share, 4 * (1 - share), sets))
    starts, visit = sizes.cumsum() - sizes, np.arange(sets).repeat(sizes)
    half = np.arange(shape.features) % 2
    noise = random.standard_normal((len(visit), shape.features), dtype=np.float32)
    x = (noise * random.uniform(0.3, 1.2, (sets, 2))[visit][:, half]).round(2)
    loadings = np.eye(2)[half] * (-0.8) ** (np.arange(shape.features) // 2)[:, None]
    values = x @ (loadings / np.linalg.norm(loadings, axis=0))
    felt = np.tanh(values - (np.add.reduceat(values, starts) / sizes[:, None])[visit])
    roots = np.sqrt(np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts))
    weights = ATTENTION * roots / roots.sum(axis=1, keepdims=True)
    luck = (weights[visit] * np.where(felt > 0, felt, LOSS_AVERSION * felt)).sum(axis=1)
    luck += random.gumbel(size=len(luck))
    return pd.DataFrame(x, columns=shape.columns).assign(
        visit=first + visit,
        option=np.arange(len(visit)) - starts[visit],
        chosen=(luck == np.maximum.reduceat(luck, starts)[visit]).astype(np.int8),
    )


def read(table: pd.DataFrame) -> sda.ChoiceData:
    features = [name for name in table.columns if name.startswith("x")]
    return sda.read_choices(
        table, set_id="visit", item="option", chosen="chosen", attributes=features
    )
