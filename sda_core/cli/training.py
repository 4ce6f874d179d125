"""`sda train` and `sda tune`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sda_core.cli.jobs import do, keeping, print_run
from sda_core.cli.options import (
    Keep,
    Stream,
    TableFiles,
    WorkspaceFolder,
    check_destination,
    columns,
    streamed,
)
from sda_core.cli.reading import MANY, ONE, FileFlags, RoleFlags, Text, pairs, with_flags
from sda_core.errors import SdaError
from sda_core.specs.assembly import assemble
from sda_core.specs.catalog import DEFAULT_MODEL, catalog, find_spec
from sda_core.specs.registry import PARTS
from sda_core.specs.search import Search, check_tunable
from sda_core.specs.structure import DOMINANCE, NAMED_REFERENCES, REFERENCE_POINTS, WEIGHTS
from sda_core.wording import no_such

if TYPE_CHECKING:
    from sda_core.choices.data import ChoiceData
    from sda_core.runs.run import Settings

Model = Annotated[str, Option(metavar="NAME", help=", ".join(catalog()))]
Out = Annotated[Path | None, Option(metavar="MODEL", help="Save the model here, and keep no run.")]
Trials = Annotated[int | None, Option(help="Default: the preset's own.")]
Minutes = Annotated[float | None, Option(help="The time budget. Default: the preset's own.")]

SWITCHES = {
    "named": NAMED_REFERENCES,
    "references": REFERENCE_POINTS,
    "weights": WEIGHTS,
    "dominance": DOMINANCE,
}


@dataclass(frozen=True)
class ModelFlags:
    parts: Annotated[
        Text, Option(metavar="PART=RULE,..", help=f"Assemble a model from {', '.join(PARTS)}.")
    ] = None
    dimensions: Annotated[int | None, Option(help="Fix the number of dimensions.")] = None
    constants: Annotated[
        bool | None, Option(help="A constant for each option. Default: where they are needed.")
    ] = None
    by_option: Annotated[Text, Option(metavar=MANY, help="Logits: a slope for each option.")] = None
    random: Annotated[Text, Option(metavar=MANY, help="mixed_mnl: where tastes differ.")] = None
    nests: Annotated[Text, Option(metavar=ONE, help="mcfadden: names each option's nest.")] = None
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0
    test: Annotated[
        float, Option(metavar="SHARE", help="Score a first fit on people held out.")
    ] = 0.0
    device: Annotated[str, Option(metavar="NAME", help="cpu, cuda, cuda:N or auto.")] = "cpu"
    groups: Annotated[
        Text, Option(metavar="A+B,..", help="sda_personal: amounts that people add up.")
    ] = None
    context_on: Annotated[
        Text, Option(metavar=MANY, help=f"sda_personal: always have {', '.join(SWITCHES)}.")
    ] = None
    context_off: Annotated[
        Text, Option(metavar=MANY, help="sda_personal: neither test nor have these.")
    ] = None

    def switches(self) -> dict[str, bool]:
        """By mechanism. Its full name will do as well as its short one."""
        switches: dict[str, bool] = {}
        for given, is_on in ((self.context_on, True), (self.context_off, False)):
            for name in columns(given):
                if name not in (*SWITCHES, *SWITCHES.values()):
                    raise SdaError(no_such("mechanism of context", name, SWITCHES))
                if switches.setdefault(SWITCHES.get(name, name), is_on) != is_on:
                    raise SdaError(f'"{name}" cannot be switched both on and off.')
        return switches

    def settings(self, model: str) -> "Settings":
        from sda_core.runs.run import Settings
        from sda_core.specs.options import with_options

        parts = dict(pairs("parts", self.parts))
        if unknown := [part for part in parts if part not in PARTS]:
            raise SdaError(no_such("part", unknown[0], PARTS))
        spec = assemble(**parts) if parts else find_spec(model)
        lists = columns(self.by_option), columns(self.random)
        groups = [[name.strip() for name in group.split("+")] for group in columns(self.groups)]
        spec = with_options(spec, self.constants, *lists, self.nests, groups, self.switches())
        settings = Settings.of(spec)
        return replace(
            settings, seed=self.seed, test=self.test, dimensions=self.dimensions, device=self.device
        )


@with_flags
def train(
    files: TableFiles,
    flags: RoleFlags,
    file_flags: FileFlags,
    model_flags: ModelFlags,
    model: Annotated[
        Text, Option(metavar="NAME", help=f"Default: sda_personal. One of {', '.join(catalog())}.")
    ] = None,
    stream: Stream = False,
    passes: Annotated[int, Option(min=1, help="With --stream: times through the file.")] = 1,
    out: Out = None,
    keep: Keep = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Fit a model to choices, and keep it as a run or in a file."""
    settings = model_flags.settings(model or DEFAULT_MODEL)
    check_destination("--out", out, [*files, flags.recipe])
    if stream:
        if settings.test:
            raise SdaError("--stream takes no --test. Keep test sets in another file.")
        settings = replace(settings, stream=str(streamed(files).resolve()), passes=passes)
    data = flags.read(files, file_flags, sample_only=stream)

    from sda_core.runs.tasks import learn
    from sda_core.training import distributed

    with distributed.joined():
        if distributed.is_leader():
            _run(data, files[0], settings, out, keep, workspace)
        else:
            # The same fits as the leader's run makes, in the same order.
            learn(settings.split(data)[0], settings, lambda _: None)
            if settings.test:
                learn(data, settings, lambda _: None, assessed=False)


@with_flags
def tune(
    files: TableFiles,
    flags: RoleFlags,
    file_flags: FileFlags,
    model_flags: ModelFlags,
    model: Model = "sda_plus",
    preset: Annotated[str, Option(metavar="NAME", help="default, or paper (D.3).")] = "default",
    trials: Trials = None,
    minutes: Minutes = None,
    storage: Annotated[
        Text, Option(metavar="URL|FILE", help="Where workers share the study, or resume it.")
    ] = None,
    out: Out = None,
    keep: Keep = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Tune a network with Optuna, and keep its best model as a run or in a file."""
    from sda_core.runs import study_place

    settings = replace(model_flags.settings(model), search=Search(preset, trials, minutes))
    check_tunable(settings.fitted_spec)
    study_file = (storage or "").removeprefix("sqlite:///")
    check_destination("--out", out, [*files, flags.recipe, study_file])
    if storage:
        # A URL may hold a password, so it is not written into the run.
        os.environ[study_place.VARIABLE] = storage
    _run(flags.read(files, file_flags), files[0], settings, out, keep, workspace)


def _run(
    data: "ChoiceData",
    file: Path,
    settings: "Settings",
    out: Path | None,
    keep: bool,
    workspace: Path | None,
) -> None:
    from sda_core.runs.workspace import Workspace

    runs = Workspace(workspace)
    run = runs.create(data, f"{file.name} (sample)" if settings.stream else file.name, settings)
    with keeping(runs, run.id, bool(keep or workspace or not out)):
        status = do(run.training, data.notes)
        if status.state == "failed" and not (status.epochs or run.study_path.exists()):
            runs.discard(run.id)
        print_run(run, status, out)
