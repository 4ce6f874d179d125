"""How each older stored format becomes today's. They run on the JSON, before it is checked.

A stored dataclass gives a field a default only where our code relies on it. What an older record
lacks is supplied here, as is any field whose name or meaning has changed.
"""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def migrate(record: Json, kind: str) -> None:
    """Bring a record up to date in place. `kind` is the name of its class."""
    for kinds, since, step in _STEPS:
        if kind in kinds and record["version"] < since:
            step(record)


def todays_tensors(stored: dict[str, Any], initial: dict[str, Any]) -> dict[str, Any]:
    """A model's tensors. Before version 3, the personal model's ranges counted from one."""
    added = {name: initial[name] for name in ("weight.usual",) if name in initial}
    return added | {_tensor_name(name): tensor for name, tensor in stored.items()}


def _tensor_name(stored: str) -> str:
    """Version 1 of the model file had other names for the ensemble's tensors."""
    if stored.startswith("senses."):
        return stored.replace("senses.", "basis.", 1)
    return _TENSORS.get(stored, stored)


def _transforms_join_the_encoding(model: Json) -> None:
    names = {"log": "log {}", "sqrt": "sqrt {}", "hours": "{} in hours"}
    encoding = model["encoding"]
    inputs = {attribute["name"] for attribute in (*encoding["attributes"], *encoding["context"])}
    encoding["transforms"] = [
        dict(each)
        for each in model["roles"]["recipe"]["transforms"]
        if each["kind"] in names and names[each["kind"]].format(each["column"]) in inputs
    ]


def _log_was_log1p(record: Json) -> None:
    """The feature keeps its name, by which tables, fingerprints and scenarios know it."""
    for holder in (record["roles"].get("recipe", {}), record.get("encoding", {})):
        for each in holder.get("transforms", ()):
            if each["kind"] == "log":
                each.update(kind="log1p", called=f"log {each['column']}")


def _weights_were_frequencies(record: Json) -> None:
    roles = record["roles"]
    for holder in (roles, roles.get("recipe", {}).get("layout", {})):
        if "weight" in holder:
            holder["frequency"] = holder.pop("weight")


def _files_were_read_verbatim(record: Json) -> None:
    record["roles"].setdefault("recipe", {})["verbatim"] = True


def _roles_were_settled(record: Json) -> None:
    """So that a recipe finds no person, and no codes, that it did not have."""
    roles = record["roles"]
    roles.setdefault("recipe", {})["settled"] = bool(roles.get("features"))


def _none_was_against_an_average_option(model: Json) -> None:
    """Its errors were those of that contrast too. The model file finds what it can of new ones."""
    rows = {row["term"]: row for row in model["record"].get("coefficients", ())}
    if (none := rows.get("none of these")) is None:
        return
    means = {}
    for attribute in model["encoding"]["attributes"]:
        if attribute["kind"] == "amount":
            means[attribute["name"]] = attribute["mean"]
        for level, share in zip(
            attribute.get("levels", ()), attribute.get("shares", ()), strict=True
        ):
            means[f"{attribute['name']} = {level or '(blank)'}"] = share
    of_average = sum(row["estimate"] * means.get(term, 0) for term, row in rows.items())
    none.update(estimate=none["estimate"] + of_average, standard_error=None, clustered_error=None)


def _runs_kept_their_first_fit(request: Json) -> None:
    request["settings"]["final_fit"] = False


def _lacked(path: str, **defaults: object) -> Callable[[Json], None]:
    """A step that supplies missing fields of the record, or of its part called `path`."""

    def supply(record: Json) -> None:
        part = record[path] if path else record
        part.update(defaults | part)

    return supply


def _each_set_was_one_choice(model: Json) -> None:
    record = model["record"]
    record["choices"] = record.get("choices") or record["sets"]


def _effects_had_no_control(comparison: Json) -> None:
    for effect in (comparison.get("verdict") or {}).get("effects", ()):
        effect.setdefault("control", None)


def _the_first_verdicts_had_gains_alone(comparison: Json) -> None:
    """Which mechanisms they kept follows from those, by the rule of that release."""
    if not (verdict := comparison.get("verdict")):
        return
    verdict["is_from_first_release"] = verdict.get("kept") is None
    if not verdict["is_from_first_release"]:
        return

    def exceeds(gain: Json | None, least: float) -> bool:
        return gain is not None and gain["low"] > 0 and gain["mean"] >= least

    gains = {"reference points": "only_references", "set-dependent weights": "only_weights"}
    kept, stand_ins = [], []
    if exceeds(verdict["context"], 0.003):
        kept = [name for name, gain in gains.items() if exceeds(verdict[gain], 0.0015)]
        if not kept:
            kept, stand_ins = ["reference points"], ["set-dependent weights"]
    verdict.update(kept=kept, stand_ins=stand_ins, tested=[*gains], imitated=[], shift=None)
    verdict.update(effects=[], needs_directions=False)


_TENSORS = {
    "curves": "option_slopes",
    "shifts": "situation_slopes",
    "bend": "bias",
    "pooled": "set_network",
    "tastes.lines": "taste_loadings",
    "tastes.care": "taste_scale",
}
_WITH_ROLES = ("Header", "RecipeFile", "DatasetRecord", "Request", "ComparisonRequest")
# In order: the records that a step is for, and the first version that does not need it.
_STEPS: list[tuple[tuple[str, ...], int, Callable[[Json], None]]] = [
    (("Header",), 2, _transforms_join_the_encoding),
    (_WITH_ROLES, 3, _log_was_log1p),
    (_WITH_ROLES, 3, _weights_were_frequencies),
    (_WITH_ROLES, 3, _files_were_read_verbatim),
    (_WITH_ROLES, 3, _roles_were_settled),
    (("Header",), 3, _none_was_against_an_average_option),
    (("Request",), 3, _runs_kept_their_first_fit),
    (("Header",), 2, _lacked("record", settings=None, converged=None, notes=[], clusters=None)),
    (("Header",), 3, _lacked("record", held_out=None, ladder=None)),
    (("Header",), 3, _each_set_was_one_choice),
    (("Request", "ComparisonRequest", "DatasetRecord"), 2, _lacked("", fingerprint=None)),
    (("DatasetRecord",), 3, _lacked("", data_checksum=None, former_titles=[], earlier=[])),
    (("ComparisonRequest", "Comparison"), 2, _lacked("plan", hold_out="people")),
    (("Comparison",), 3, _effects_had_no_control),
    (("Comparison",), 3, _the_first_verdicts_had_gains_alone),
]
