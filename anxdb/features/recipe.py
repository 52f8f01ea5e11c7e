"""The settings of a feature pipeline, as written in pipelines/features/."""

from typing import ClassVar

from pydantic import Field

from anxdb.hashing import hash_values
from anxdb.recipes import Recipe

DEFAULT_RECIPE = "default"
# Raise this when a change to the code alters any value: every stored feature then goes stale.
ALGORITHM_VERSION = 1


class FeatureRecipe(Recipe):
    """How activities are cut into windows, and when a window is trusted. Times are in seconds."""

    folder: ClassVar[str] = "features"

    name: str = Field(DEFAULT_RECIPE, pattern=r"^[A-Za-z][\w-]{0,39}$")
    description: str = ""
    window: float = Field(60.0, ge=5, le=3600)
    shift: float = Field(15.0, ge=0.05, le=86_400)
    correct_beats: bool = True
    max_corrected_share: float = Field(0.1, ge=0, le=1)
    min_scr_amplitude: float = Field(0.01, gt=0)

    @property
    def fingerprint(self) -> str:
        """Equal for two recipes exactly when they give the same values."""
        return hash_values(ALGORITHM_VERSION, self.model_dump(exclude={"name", "description"}))

    @property
    def relation(self) -> str:
        """The SQL relation that holds this recipe's features."""
        return relation_name(self.name)


def relation_name(recipe_name: str) -> str:
    """`features` for the default recipe and `features_dense` for `dense`, so that two are never mixed."""
    if recipe_name == DEFAULT_RECIPE:
        return "features"
    return f"features_{recipe_name.lower().replace('-', '_')}"
