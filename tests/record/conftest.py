import pytest

from tests.cohorts import write_cohort
from tests.record.users import CALIBRATED, CODES, PLAIN, User


@pytest.fixture(scope="session")
def sheets(tmp_path_factory):
    """The cohort folder that the study was imported from. P1, P3 and P5 were anxious in the speech."""
    return write_cohort(tmp_path_factory.mktemp("sheets"), sorted(CODES))


@pytest.fixture(scope="session")
def imported_template(empty_template, sheets, tmp_path_factory):
    user = User(empty_template).copy(tmp_path_factory.mktemp("imported") / "study")
    user("import cohort --name lab", sheets)
    return user


@pytest.fixture(scope="session")
def finished_template(imported_template, tmp_path_factory):
    user = imported_template.copy(tmp_path_factory.mktemp("finished") / "study")
    user.write("pipelines/experiments/plain.toml", PLAIN)
    user.write("pipelines/experiments/calibrated.toml", CALIBRATED)
    user("paq edit P1 speech Q1=1 --reason misread")  # From 19 points to 16, near the threshold.
    user("run-experiment calibrated")
    user("run-experiment plain")
    user("model save heart --feature-sets F1 --classifier C1")
    user("report --tables-only")
    return user


@pytest.fixture
def user(imported_template, tmp_path):
    """A study of six people, not yet extracted."""
    return imported_template.copy(tmp_path / "study")


@pytest.fixture
def finished(finished_template, tmp_path):
    """That study with the experiments `calibrated` and `plain`. Of `plain` it has a model and a report."""
    return finished_template.copy(tmp_path / "study")
