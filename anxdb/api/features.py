"""Computing features, and checking them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from anxdb.api.queries import Queries
from anxdb.paths import PathLike

if TYPE_CHECKING:
    from anxdb.stages.extract.summary import ExtractionSummary
    from anxdb.stages.extract.verify import Agreement


class Features(Queries):
    """The methods of `Study` that extract and verify features."""

    def extract(
        self, recipe: PathLike = "default", *, jobs: int | None = None, scheduler: str | None = None
    ) -> ExtractionSummary:
        """Cut activities into windows, and compute the features that are missing or stale.

        Parameters
        ----------
        recipe : default, paper, dense, one of the study's own, or a path. The default fills the relation
            `features`, dense fills `features_dense`, and so on.
        jobs : how many workers. By default, one for each core.
        scheduler : the address of a Dask cluster to run on instead.

        Examples
        --------
        >>> study.extract().usable_windows
        """
        from anxdb.features.recipe import FeatureRecipe
        from anxdb.parallel import Workers
        from anxdb.stages.extract.run import extract
        from anxdb.stages.extract.summary import summarise_extraction

        loaded = FeatureRecipe.load(str(recipe), self.root)
        return summarise_extraction(self, loaded, extract(self, loaded, Workers(jobs, scheduler)))

    def verify(self, recipe: PathLike = "default", *, windows: int = 50, seed: int = 0) -> list[Agreement]:
        """Recompute a random sample of stored windows with NeuroKit, and compare each HRV feature.

        Parameters
        ----------
        recipe : the feature recipe.
        windows : the sample's size.
        seed : picks the sample.

        Examples
        --------
        >>> all(each.holds for each in study.verify(windows=2))
        """
        from anxdb.features.recipe import FeatureRecipe
        from anxdb.stages.extract.verify import verify

        return verify(self, FeatureRecipe.load(str(recipe), self.root), windows, seed)
