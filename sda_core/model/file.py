"""The model file: a zip of versioned JSON and safetensors. Nothing is ever unpickled."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
from pydantic import TypeAdapter
from safetensors import SafetensorError

from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import ModelFileError
from sda_core.model.record import FitRecord
from sda_core.model.tensors import shape_of
from sda_core.scoring.build import build_scorer, unknown_parts
from sda_core.scoring.scorer import Scorer
from sda_core.specs.spec import Spec
from sda_core.storage import write_atomically

FORMAT_VERSION = 1
LARGEST_BYTES = 256 * 2**20
_HEADER, _WEIGHTS = "model.json", "weights.safetensors"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, SafetensorError),
    *(KeyError, TypeError, ValueError, RuntimeError),
)


@dataclass(frozen=True)
class Header:
    """Everything about a model except its parameters."""

    spec: Spec
    dimensions: int
    roles: Roles
    encoding: Encoding
    record: FitRecord
    names: dict[int, str]
    version: int = FORMAT_VERSION


def write_model(path: Path, header: Header, scorer: Scorer) -> None:
    weights = {name: tensor.contiguous() for name, tensor in scorer.state_dict().items()}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        for name, member in {
            _HEADER: TypeAdapter(Header).dump_json(header, indent=1),
            _WEIGHTS: safetensors.torch.save(weights),
        }.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    write_atomically(path, content.getvalue())


def read_model(path: Path) -> tuple[Header, Scorer]:
    if not path.is_file():
        raise ModelFileError(f'There is no model file "{path}".')
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                raise ModelFileError(f'"{path.name}" unpacks to more than any model needs.')
            text, weights = archive.read(_HEADER), archive.read(_WEIGHTS)
        if (version := json.loads(text)["version"]) > FORMAT_VERSION:
            raise ModelFileError(
                f'"{path.name}" is in model format {version}, and this release reads up to'
                f" {FORMAT_VERSION}. Upgrade to open it."
            )
        header = TypeAdapter(Header).validate_json(text)
        if lacking := unknown_parts(header.spec):
            raise ModelFileError(
                f'"{path.name}" uses the {lacking[0]}, which this installation lacks. Open it with'
                " the one that made it."
            )
        shape = shape_of(header.spec, header.encoding, header.dimensions, header.roles.item)
        scorer = build_scorer(header.spec, shape)
        scorer.double().load_state_dict(safetensors.torch.load(weights))
    except ModelFileError:
        raise
    except _DAMAGE as error:
        raise ModelFileError(
            f'"{path.name}" is damaged, or is not a model file. Restore it from a copy, or train'
            " the model again."
        ) from error
    return header, scorer
