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

from sda_core import records
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import ModelFileError, SdaError
from sda_core.migrations import todays_tensors
from sda_core.model.record import FitRecord
from sda_core.model.tensors import shape_of
from sda_core.records import DamagedError, damaged, parse_record, record_bytes
from sda_core.scoring.aggregator import MOST_DIMENSIONS
from sda_core.scoring.design import origin_of
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Scorer, build_scorer
from sda_core.specs.assembly import check_installed
from sda_core.specs.spec import Spec
from sda_core.storage import patiently, write_atomically

LARGEST_BYTES = 256 * 2**20
_HEADER, _WEIGHTS, _COVARIANCE = "model.json", "weights.safetensors", "covariance"
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, RuntimeError)
_BAD_WEIGHTS = (SafetensorError, KeyError, TypeError, ValueError, RuntimeError)


class DamagedModelError(ModelFileError, DamagedError):
    """The file is there and can be read, but does not hold a whole model."""


@dataclass(frozen=True)
class Header:
    """Everything about a model except its parameters."""

    spec: Spec
    dimensions: int
    roles: Roles
    encoding: Encoding
    record: FitRecord
    names: dict[int, str]
    version: int = 3


def write_model(path: Path, header: Header, scorer: Scorer, covariance: Tensor | None) -> None:
    tensors = dict(scorer.state_dict())
    if covariance is not None:
        tensors[_COVARIANCE] = covariance
    weights = safetensors.torch.save({name: own.contiguous() for name, own in tensors.items()})
    text, content = record_bytes(header), io.BytesIO()
    _check_sizes(path.name, len(text), len(text) + len(weights))
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), text, zipfile.ZIP_DEFLATED)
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
        if not _is_borne_out(shape, list(tensors.values())):
            raise ValueError("The header claims a larger model than the file holds.")
        scorer = build_scorer(header.spec, shape).double()
        scorer.load_state_dict(todays_tensors(tensors, scorer.state_dict()))
        if covariance is not None:
            header = replace(header, record=_with_error_of_none(header.record, shape, covariance))
    except _BAD_WEIGHTS as error:
        raise DamagedModelError(damaged(path.name, "model")) from error
    return header, scorer, covariance


def _with_error_of_none(record: FitRecord, shape: Shape, covariance: Tensor) -> FitRecord:
    """A migration leaves the errors of "none of these" blank. The covariance has one of them."""
    rows = list(record.coefficients)
    for number, row in enumerate(rows):
        if row.standard_error is None:
            contrast = origin_of(shape)
            contrast[shape.inputs - 1] = 1
            error = float((contrast @ covariance[: shape.terms, : shape.terms] @ contrast).sqrt())
            is_clustered = (record.clusters or 0) >= 2
            rows[number] = replace(
                row,
                standard_error=None if is_clustered else error,
                clustered_error=error if is_clustered else None,
            )
    return replace(record, coefficients=tuple(rows))


def _is_borne_out(shape: Shape, tensors: list[Tensor]) -> bool:
    """Asked before a scorer is built, since that takes memory for whatever size is claimed.

    Up to the usual most, or one for each input, dimensions need no parameters of their own.
    """
    free = max(MOST_DIMENSIONS, shape.inputs + shape.context)
    longest_axis = max((size for tensor in tensors for size in tensor.shape), default=0)
    numbers = sum(tensor.numel() for tensor in tensors)
    if max(shape.dimensions, shape.width) > max(free, longest_axis):
        return False
    return 0 < shape.dimensions * shape.width <= max(free, numbers)


def _members(path: Path) -> tuple[bytes, bytes]:
    if not path.is_file():
        raise ModelFileError(f'There is no model file "{path}".')
    try:
        file = patiently(lambda: path.open("rb"))
    except OSError as error:
        raise ModelFileError(f'Could not read "{path}": {error.strerror}.') from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            _check_sizes(path.name, archive.getinfo(_HEADER).file_size, unpacked)
            return archive.read(_HEADER), archive.read(_WEIGHTS)
    except ModelFileError:
        raise
    except (*_BAD_ARCHIVE, ValueError) as error:
        raise DamagedModelError(damaged(path.name, "model")) from error


def _check_sizes(name: str, header: int, whole: int) -> None:
    if header > records.LARGEST_BYTES or whole > LARGEST_BYTES:
        raise ModelFileError(
            f'"{name}" unpacks to more than any model needs. The limit is {LARGEST_BYTES >> 20} MB,'
            f" of which {records.LARGEST_BYTES >> 20} MB may be its description."
        )


def _header(text: bytes, name: str) -> Header:
    try:
        header = parse_record(text, Header, "model", name)
    except DamagedError as error:
        raise DamagedModelError(str(error)) from error
    except SdaError as error:
        raise ModelFileError(str(error)) from error
    try:
        check_installed(header.spec)
    except SdaError as error:
        raise ModelFileError(f'"{name}" cannot be opened. {error}') from error
    return header
