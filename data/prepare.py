"""The published tables, reshaped to one row per option and given readable names."""

import numpy as np
import pandas as pd

from sda_core.teaching.studies import THIRD_OPTIONS

PURPOSES = ("commute", "shopping", "business", "leisure")
SWISSMETRO_CODES = {
    "PURPOSE": dict(enumerate([*PURPOSES, *(f"back from {p}" for p in PURPOSES), "other"], 1)),
    "AGE": dict(enumerate(["to 24", "25 to 39", "40 to 54", "55 to 65", "over 65", "unknown"], 1)),
    "INCOME": dict(enumerate(["under 50", "under 50", "50 to 100", "over 100", "unknown"])),
    "LUGGAGE": {0: "no pieces", 1: "one piece", 3: "several pieces"},
    "WHO": dict(enumerate(["unknown", "self", "employer", "half each"])),
}
# The source's "methanol" cars have no exhaust, no stations and a short range: they are electric.
FUELS = {"cng": "natural gas", "methanol": "electric", "electric": "methanol"}
BODIES = {"regcar": "car", "sportcar": "sports car", "sportuv": "SUV", "stwagon": "station wagon"}


def swissmetro(wide: pd.DataFrame) -> pd.DataFrame:
    wide = wide[wide["CHOICE"] != 0]
    traveller = {
        "season ticket": wide["GA"],
        "first class": wide["FIRST"],
        "male": wide["MALE"],
    } | {
        "payer" if column == "WHO" else column.lower(): wide[column].map(meanings)
        for column, meanings in SWISSMETRO_CODES.items()
    }
    modes = []
    for code, (prefix, mode) in enumerate(
        {"TRAIN": "train", "SM": "swissmetro", "CAR": "car"}.items()
    ):
        covered = (wide["GA"] == 1) & (mode != "car")
        columns = {
            "trip": wide.index + 1,
            "person": wide["ID"],
            "mode": mode,
            "chosen": (wide["CHOICE"] == code + 1).astype(int),
            "time": wide[f"{prefix}_TT"],
            "cost": wide[f"{prefix}_CO"].mask(covered, 0),
            "headway": wide.get(f"{prefix}_HE", 0),
            "airline seats": wide.get(f"{prefix}_SEATS", 0),
        }
        modes.append(pd.DataFrame(columns | traveller)[wide[f"{prefix}_AV"] == 1])
    return pd.concat(modes).sort_values("trip", kind="stable")


def modecanada(long: pd.DataFrame) -> pd.DataFrame:
    names = {
        "case": "trip",
        "alt": "mode",
        "choice": "chosen",
        "cost": "cost",
        "ivt": "in-vehicle time",
        "ovt": "out-of-vehicle time",
        "freq": "departures",
        "dist": "distance",
        "income": "income",
        "urban": "large cities",
    }
    return long[list(names)].rename(columns=names)


def electricity(long: pd.DataFrame) -> pd.DataFrame:
    names = {
        "chid": "question",
        "id": "person",
        "alt": "offer",
        "choice": "chosen",
        "pf": "fixed price",
        "cl": "contract length",
        "loc": "local supplier",
        "wk": "well-known supplier",
        "tod": "time-of-day rates",
        "seas": "seasonal rates",
    }
    long = long.assign(alt="offer " + long["alt"].astype(str), choice=long["choice"].astype(int))
    return long[list(names)].rename(columns=names)


def car(wide: pd.DataFrame) -> pd.DataFrame:
    stubs = {
        "type": "body",
        "fuel": "fuel",
        "price": "price",
        "range": "range",
        "acc": "time to 30 mph",
        "speed": "top speed",
        "pollution": "pollution",
        "size": "size",
        "space": "luggage space",
        "cost": "running cost",
        "station": "stations",
    }
    people = {"college": "college", "hsg2": "household over two", "coml5": "short commute"}
    long = pd.wide_to_long(wide, list(stubs), "rownames", "number").sort_index().reset_index()
    number = long["number"].astype(str)
    long = long.assign(
        respondent=long["rownames"],
        vehicle="vehicle " + number,
        chosen=(long["choice"] == "choice" + number).astype(int),
        type=long["type"].replace(BODIES),
        fuel=long["fuel"].replace(FUELS),
    )
    columns = ["respondent", "vehicle", "chosen", *stubs, *people]
    return long[columns].rename(columns=stubs | people)


def decoys(counts: pd.DataFrame) -> pd.DataFrame:
    """A set for each pick that the authors' 49 people made, with its options in a random order."""
    kept = counts[counts["engaged"] == "yes"].drop(columns="engaged")
    picks = kept.melt(["person", "effect", "menu"], var_name="pick", value_name="times")
    picks = picks.loc[picks.index.repeat(picks["times"])].sample(frac=1, random_state=0)
    random, rows = np.random.default_rng(0), []
    for question, own in enumerate(
        picks.sort_values("person", kind="stable").to_dict("records"), 1
    ):
        _, *third = THIRD_OPTIONS[own["effect"], own["menu"]]
        places = {"A": (0, 1), "B": (1, 0), "C": third}
        for number, letter in enumerate(random.permutation(list(places)), 1):
            chosen = int(letter == own["pick"])
            rows.append(
                (
                    question,
                    own["person"],
                    own["effect"],
                    f"option {number}",
                    chosen,
                    *places[letter],
                )
            )
    return pd.DataFrame(
        rows, columns=["question", "person", "effect", "option", "chosen", "x", "y"]
    )
