from pathlib import Path

import pytest

from anxdb.db.staleness import settings_version
from anxdb.features.definitions import FEATURES, QUALITY_COLUMNS
from anxdb.features.eda_definitions import EDA_NAMES
from anxdb.features.feature_sets import FEATURE_SETS
from anxdb.features.recipe import FeatureRecipe
from docs.features import reference_page


def test_the_sets_have_the_sizes_of_table_3():
    stated = [feature.feature_set for feature in FEATURES]
    assert [stated.count(key) for key in FEATURE_SETS] == [5, 4, 21, 6, 16]
    assert len(EDA_NAMES) == 46


def test_no_two_columns_are_one_to_sql():
    names = [name.lower() for name in (*QUALITY_COLUMNS, *(feature.name for feature in FEATURES))]
    assert len(set(names)) == len(names)


def test_the_manuals_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "features.md"
    assert page.read_text(encoding="utf-8") == reference_page() + "\n"


def test_the_study_holds_the_dictionary(study):
    (row,) = study.rows("from feature_definitions where name = 'WMax'")
    assert (row["feature_set"], row["unit"]) == ("F4", "beats")
    assert "heart rate" in row["caveat"]


@pytest.mark.parametrize(
    ("name", "shift", "corrects"), [("default", 15, True), ("paper", 15, False), ("dense", 0.25, True)]
)
def test_bundled_recipes(name, shift, corrects):
    recipe = FeatureRecipe.load(name)
    assert (recipe.window, recipe.shift, recipe.correct_beats) == (60, shift, corrects)
    assert (settings_version(recipe.values()) == settings_version(FeatureRecipe().values())) == (
        name == "default"
    )
