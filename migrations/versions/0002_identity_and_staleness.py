"""A key for each enrolment, named inputs for results, verdicts, reports, and room for any kind of signal."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "0002"
down_revision = "0001"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
FLAG = sa.Boolean().with_variant(sa.Integer(), "sqlite")
REAL: sa.Double[float] = sa.Double().with_variant(sa.REAL(), "sqlite")

PLACEHOLDERS = (
    "na nan nil none null no nobody unknown unk notknown notapplicable notavailable missing blank empty "
    "tba tbc tbd new x xx xxx false"
)


def upgrade() -> None:
    _key_enrolments()
    _allow_any_signal()
    _record_verdicts()
    _size_feature_tests()
    with _altering("copies") as batch:
        batch.add_column(sa.Column("experiment_id", INT))
        batch.add_column(sa.Column("inputs", sa.Text()))
        batch.drop_constraint(op.f("ck_copies_kind"), type_="check")
        batch.create_check_constraint(op.f("ck_copies_kind"), "kind IN ('backup', 'export', 'report')")

    op.add_column("questionnaires", sa.Column("from_protocol", FLAG))
    op.execute(
        "UPDATE questionnaires SET from_protocol = id NOT IN "
        "(SELECT questionnaire_id FROM items WHERE text = 'Subjective Units of Distress during the speech')"
    )
    with _altering("questionnaires") as batch:
        batch.alter_column("from_protocol", nullable=False)

    op.add_column("feature_recipes", sa.Column("origin", sa.Text()))
    op.add_column("feature_recipes", sa.Column("code_version", sa.Text()))
    for row_id, name, settings in _rows("SELECT id, name, settings FROM feature_recipes"):
        origin = {"source": name, "values": json.loads(settings), "overridden": []}
        _update("feature_recipes", row_id, origin=json.dumps(origin), code_version="1")
    with _altering("feature_recipes") as batch:
        batch.alter_column("code_version", nullable=False)
        batch.drop_column("digest")

    # Format 1 could not tell when some of a result's inputs had changed, so none is taken to be current.
    op.add_column("experiments", sa.Column("origin", sa.Text()))
    op.add_column("described_experiments", sa.Column("inputs", sa.Text()))
    for table, part in {
        "cells": "learning",
        "saved_models": "learning",
        "described_experiments": "descriptions",
    }.items():
        inputs = json.dumps({f"code {part}": "1"})
        op.get_bind().execute(sa.text(f"UPDATE {table} SET inputs = :inputs"), {"inputs": inputs})
    with _altering("described_experiments") as batch:
        batch.alter_column("inputs", nullable=False)
    with _altering("descriptions") as batch:
        batch.drop_column("inputs")


def _key_enrolments() -> None:
    """A key comes from the moment of enrolment, so that a study and each of its backups get the same one."""
    for name in ("key", "first_code", "folded_person"):
        op.add_column("participants", sa.Column(name, sa.Text()))
    additions = "SELECT row_id, changed_at, after FROM audit_events WHERE table_name = 'participants'"
    enrolled = {row[0]: row[1:] for row in _rows(f"{additions} AND action = 'add'")}
    for row_id, code, person in _rows("SELECT id, code, person FROM participants"):
        moment, after = enrolled.get(row_id, ("", "{}"))
        if isinstance(moment, datetime):
            moment = moment.astimezone(UTC).isoformat(timespec="microseconds")
        link = _fold(person or "")
        letters = "".join(filter(str.isalnum, link))
        _update(
            "participants",
            row_id,
            key=hashlib.sha256(f"{row_id} {moment}".encode()).hexdigest()[:32],
            first_code=json.loads(after).get("code", code),
            folded_person=link if letters.strip("0") and letters not in PLACEHOLDERS.split() else None,
        )
    taken = {tuple(row) for row in _rows("SELECT cohort_id, folded_code FROM participants")}
    for row_id, cohort_id, code in _rows("SELECT id, cohort_id, code FROM participants"):
        if (cohort_id, _fold(code)) not in taken:
            taken.add((cohort_id, _fold(code)))
            _update("participants", row_id, folded_code=_fold(code))
    with _altering("participants") as batch:
        batch.alter_column("key", nullable=False)
        batch.alter_column("first_code", nullable=False)
        batch.create_unique_constraint(op.f("uq_participants_key"), ["key"])
        batch.drop_index(op.f("ix_participants_person"))
        batch.create_index(op.f("ix_participants_folded_person"), ["folded_person"])


def _allow_any_signal() -> None:
    """The columns that were named for ECG and EDA become one of JSON."""
    with _altering("feature_definitions") as batch:
        batch.drop_constraint(op.f("ck_feature_definitions_signal"), type_="check")
    with _altering("signal_files") as batch:
        batch.drop_constraint(op.f("ck_signal_files_signal"), type_="check")
        batch.drop_constraint(op.f("ck_signal_files_rate"), type_="check")
        batch.create_check_constraint(op.f("ck_signal_files_rate"), "rate IS NULL OR rate > 0")
    _gather("extractions", "usable_by_modality", lambda row: {"ecg": row.ecg_windows, "eda": row.eda_windows})
    _drop("extractions", ["ecg_windows", "eda_windows"], unchecked=[], filled="usable_by_modality")
    _gather(
        "windows",
        "quality",
        lambda row: {
            "ecg": [row.ecg_problem, row.ecg_coverage, row.corrected_share],
            "eda": [row.eda_problem, row.eda_coverage],
        },
    )
    checked = ["ecg_coverage", "eda_coverage", "corrected_share"]
    _drop("windows", checked, unchecked=["ecg_problem", "eda_problem"], filled="quality")


def _record_verdicts() -> None:
    """Results of format 1 get no verdict: their intervals were too narrow to give one."""
    for table in ("cells", "choices"):
        op.add_column(table, sa.Column("fold_dependence", REAL))
    op.add_column("choices", sa.Column("beats_chance", FLAG))
    for name in ("confounds", "fixed_model_confounds", "inputs"):
        op.add_column("choices", sa.Column(name, sa.Text()))
    op.execute('UPDATE choices SET inputs = \'{"code learning": "1"}\'')
    with _altering("choices") as batch:
        batch.alter_column("inputs", nullable=False)
    metrics = ("auroc", "recall_anxious", "recall_non_anxious")
    op.create_table(
        "subgroups",
        sa.Column("id", INT, nullable=False),
        sa.Column("variable", sa.Text(), nullable=False),
        sa.Column("subgroup", sa.Text(), nullable=False),
        sa.Column("choice_id", INT, nullable=False),
        sa.Column("people", INT, nullable=False),
        *(sa.Column(f"{name}{end}", REAL) for name in metrics for end in ("", "_low", "_high")),
        sa.Column("reason", sa.Text()),
        sa.CheckConstraint("people > 0", name=op.f("ck_subgroups_people")),
        sa.ForeignKeyConstraint(
            ["choice_id"], ["choices.id"], name=op.f("fk_subgroups_choice_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_subgroups")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_subgroups_choice_id", "subgroups", ["choice_id"])


def _gather(table: str, column: str, value: Callable[[Any], object]) -> None:
    op.add_column(table, sa.Column(column, sa.Text()))
    last_id = 0
    while rows := _rows(f"SELECT * FROM {table} WHERE id > {last_id} ORDER BY id LIMIT 10000"):
        values = [{"id": row.id, "value": json.dumps(value(row))} for row in rows]
        op.get_bind().execute(sa.text(f"UPDATE {table} SET {column} = :value WHERE id = :id"), values)
        last_id = rows[-1].id


def _drop(table: str, checked: list[str], unchecked: list[str], filled: str) -> None:
    with _altering(table) as batch:
        batch.alter_column(filled, nullable=False)
        for column in checked:
            batch.drop_constraint(op.f(f"ck_{table}_{column}"), type_="check")
        for column in checked + unchecked:
            batch.drop_column(column)


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name.casefold()).split())


@contextmanager
def _altering(table: str) -> Iterator[BatchOperations]:
    """SQLite alters a table by rebuilding it, which would forget the ids that deleted rows once had."""
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    issued = _rows(f"SELECT seq FROM sqlite_sequence WHERE name = '{table}'") if is_sqlite else []
    options = {"sqlite_autoincrement": True, "sqlite_strict": True}
    with op.batch_alter_table(table, table_kwargs=options) as batch:
        yield batch
    for (last_id,) in issued:
        op.execute(f"DELETE FROM sqlite_sequence WHERE name = '{table}'")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('{table}', {int(last_id)})")


def _rows(query: str) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query)))


def _update(table: str, row_id: int, **values: object) -> None:
    assignments = ", ".join(f"{name} = :{name}" for name in values)
    op.get_bind().execute(
        sa.text(f"UPDATE {table} SET {assignments} WHERE id = :id"), values | {"id": row_id}
    )


def _size_feature_tests() -> None:
    """The tests of format 1 have no sizes or intervals until their experiment is reported again."""
    for column in ("n_anxious", "n_non_anxious"):
        op.add_column("feature_tests", sa.Column(column, INT))
    for column in ("degrees_of_freedom", "cohens_d_low", "cohens_d_high"):
        op.add_column("feature_tests", sa.Column(column, REAL))
