"""A recipe on its own, as a small JSON file."""

import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter

from sda_core.choices.recipes.papers import PAPERS
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import SdaError
from sda_core.wording import quoted

FORMAT_VERSION = 1
LARGEST_BYTES = 16 * 2**20


@dataclass(frozen=True)
class RecipeFile:
    roles: Roles
    version: int = FORMAT_VERSION


def recipe_json(roles: Roles) -> bytes:
    """Popularity is left out: it is learned anew from whatever the recipe reads next."""
    unlearned = replace(roles, recipe=replace(roles.recipe, popularity={}))
    return TypeAdapter(RecipeFile).dump_json(RecipeFile(unlearned), indent=1) + b"\n"


def parse_recipe(name: str, content: bytes) -> Roles:
    try:
        if len(content) <= LARGEST_BYTES:
            fields = json.loads(content)
            if fields["version"] <= FORMAT_VERSION:
                return TypeAdapter(RecipeFile).validate_python(fields).roles
            problem = "was written by a newer release. Upgrade to open it"
        else:
            problem = "is larger than any recipe"
    except (ValueError, KeyError, TypeError, RecursionError):
        problem = "is damaged, or is not a recipe. Save it again from the Data page or sda check"
    raise SdaError(f'"{name}" {problem}.')


def load_recipe(source: str | PathLike[str]) -> Roles:
    """One of the paper's recipes by name, or a saved one by path."""
    if (name := str(source).lower()) in PAPERS:
        return PAPERS[name].roles
    try:
        with Path(source).open("rb") as file:
            return parse_recipe(Path(source).name, file.read(LARGEST_BYTES + 1))
    except OSError as error:
        raise SdaError(
            f'There is no recipe "{source}". Give a saved file, or one of {quoted(PAPERS)}.'
        ) from error
