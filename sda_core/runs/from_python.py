"""`keep`: put a model that was fitted in a notebook where the dashboard will find it."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from sda_core.errors import DataError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.runs.job import Status
from sda_core.runs.run import Settings
from sda_core.runs.workspace import Workspace


def keep(
    model: ChoiceModel,
    choices: Choices,
    title: str = "From Python",
    *,
    workspace: str | PathLike[str] | None = None,
) -> str:
    """Store a model as a run, with a copy of the choices that it was fitted to. Returns its id."""
    settings = replace(Settings.of(model.spec), seed=model.record.seed)
    data = model.read(choices)
    if data.roles.chosen is None:
        raise DataError("A run needs the choices that the model was fitted to, with their picks.")
    run = Workspace(Path(workspace) if workspace else None).create(data, title, settings)
    model.save(run.model_path)
    run.training.write(Status("finished", 1.0, epochs=model.record.history))
    return run.id
