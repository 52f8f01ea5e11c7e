"""Finding and checking recipes: the TOML files that define protocols, features and experiments."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from anxdb.bundled import PIPELINES
from anxdb.errors import AnxdbError, suggest

MAX_RECIPE_BYTES = 1_000_000


class Section(BaseModel):
    """A table of a recipe. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any], place: str) -> Self:
        """Build from a user's values, or say what is wrong with them at `place`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = (
                ": ".join(filter(None, [".".join(map(str, each["loc"])), each["msg"]]))
                .replace("Value error, ", "")
                .replace("Extra inputs are not permitted", "there is no such setting")
                .rstrip(".")
                for each in error.errors()
            )
            raise AnxdbError(f"{place}: {'; '.join(problems)}.") from None


class Recipe(Section):
    """A whole recipe file, named after it. Each kind lives in its own `folder` of pipelines/."""

    folder: ClassVar[str]
    name: str

    @classmethod
    def available(cls, study_root: Path | None = None) -> dict[str, Path]:
        """Recipe files by name. A study's own hide the bundled ones."""
        roots = [PIPELINES, study_root / "pipelines"] if study_root else [PIPELINES]
        return {path.stem: path for root in roots for path in sorted((root / cls.folder).glob("*.toml"))}

    @classmethod
    def load(cls, name_or_path: str, study_root: Path | None = None) -> Self:
        """Read the recipe of that name, or at that path."""
        known = cls.available(study_root)
        path = known.get(name_or_path, Path(name_or_path))
        if not path.is_file():
            raise AnxdbError(
                f"There is no recipe {name_or_path!r} in pipelines/{cls.folder}, and no such file. "
                + suggest(name_or_path, known)
            )
        if path.stat().st_size > MAX_RECIPE_BYTES:
            raise AnxdbError(f"{path} is over {MAX_RECIPE_BYTES:,} bytes, the limit for a recipe.")
        try:
            values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise AnxdbError(f"{path} is not TOML in UTF-8: {error}.") from None
        return cls.checked({"name": path.stem, **values}, str(path))
