"""The model file: a zip of versioned JSON and safetensors.

Nothing is ever unpickled or imported from it. A rule is only looked up among those installed.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import ModelFileError, SdaError
from sda_core.model.record import FitRecord
from sda_core.model.tensors import shape_of
from sda_core.records import damaged, parse_record, record_bytes
from sda_core.scoring.scorer import Scorer, build_scorer
from sda_core.specs.assembly import check_installed
from sda_core.specs.spec import Spec
from sda_core.storage import write_atomically

LARGEST_BYTES = 256 * 2**20
_HEADER, _WEIGHTS, _COVARIANCE = "model.json", "weights.safetensors", "covariance"
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, RuntimeError)
_BAD_WEIGHTS = (SafetensorError, KeyError, TypeError, ValueError, RuntimeError)
# What version 1 called the ensemble's tensors.
_RENAMED = {
    "curves": "option_slopes",
    "shifts": "situation_slopes",
    "bend": "bias",
    "pooled": "set_network",
    "tastes.lines": "taste_loadings",
    "tastes.care": "taste_scale",
}


@dataclass(frozen=True)
class Header:
    """Everything about a model except its parameters."""

    spec: Spec
    dimensions: int
    roles: Roles
    encoding: Encoding
    record: FitRecord
    names: dict[int, str]
    version: int = 2


def write_model(path: Path, header: Header, scorer: Scorer, covariance: Tensor | None) -> None:
    tensors = dict(scorer.state_dict())
    if covariance is not None:
        tensors[_COVARIANCE] = covariance
    weights = safetensors.torch.save({name: own.contiguous() for name, own in tensors.items()})
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), record_bytes(header), zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo(_WEIGHTS), weights, zipfile.ZIP_DEFLATED)
    write_atomically(path, content.getvalue())


def read_model(path: Path) -> tuple[Header, Scorer, Tensor | None]:
    """The header, the scorer, and any covariance of its parameters."""
    text, weights = _members(path)
    header = _header(text, path.name)
    try:
        tensors = safetensors.torch.load(weights)
        covariance = tensors.pop(_COVARIANCE, None)
        shape = shape_of(header.spec, header.encoding, header.dimensions, header.roles.item)
        scorer = build_scorer(header.spec, shape).double()
        scorer.load_state_dict({_current_name(name): own for name, own in tensors.items()})
    except _BAD_WEIGHTS as error:
        raise ModelFileError(damaged(path.name, "model")) from error
    return header, scorer, covariance


def _members(path: Path) -> tuple[bytes, bytes]:
    if not path.is_file():
        raise ModelFileError(f'There is no model file "{path}".')
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) <= LARGEST_BYTES:
                return archive.read(_HEADER), archive.read(_WEIGHTS)
    except (*_BAD_ARCHIVE, ValueError) as error:
        raise ModelFileError(damaged(path.name, "model")) from error
    raise ModelFileError(f'"{path.name}" unpacks to more than any model needs.')


def _header(text: bytes, name: str) -> Header:
    try:
        header = parse_record(text, Header, "model", name)
    except SdaError as error:
        raise ModelFileError(str(error)) from error
    try:
        check_installed(header.spec)
    except SdaError as error:
        raise ModelFileError(f'"{name}" cannot be opened. {error}') from error
    # Version 1 named the transforms in the recipe alone.
    encoding = header.encoding.with_transforms(header.roles.recipe.transforms)
    return replace(header, encoding=encoding)


def _current_name(name: str) -> str:
    if name.startswith("senses."):
        return name.replace("senses.", "basis.", 1)
    return _RENAMED.get(name, name)
