"""The initial record."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
REAL: sa.Double[float] = sa.Double().with_variant(sa.REAL(), "sqlite")
FLAG = sa.Boolean().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.CheckConstraint("name <> ''", name=op.f("ck_accounts_named")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_accounts")),
        sa.UniqueConstraint("name", name=op.f("uq_accounts_name")),
        info={"secret": True},
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "cohorts",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("simulated", FLAG, nullable=False),
        sa.CheckConstraint("name <> ''", name=op.f("ck_cohorts_named")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cohorts")),
        sa.UniqueConstraint("name", name=op.f("uq_cohorts_name")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "copies",
        sa.Column("id", INT, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("made_at", INSTANT, nullable=False),
        sa.Column("last_participant_id", INT, nullable=False),
        sa.CheckConstraint("kind IN ('backup', 'export')", name=op.f("ck_copies_kind")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_copies")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "descriptions",
        sa.Column("id", INT, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("inputs_hash", sa.Text(), nullable=False),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.CheckConstraint("part IN ('classes', 'similarity', 'recipes')", name=op.f("ck_descriptions_part")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_descriptions")),
        sa.UniqueConstraint("inputs_hash", name=op.f("uq_descriptions_inputs_hash")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "experiments",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("recipe_name", sa.Text(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("data_hash", sa.Text(), nullable=False),
        sa.Column("planned_cells", INT, nullable=False),
        sa.Column("versions", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=False),
        sa.Column("finished_at", INSTANT, nullable=True),
        sa.CheckConstraint("name <> ''", name=op.f("ck_experiments_named")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_experiments")),
        sa.UniqueConstraint("name", name=op.f("uq_experiments_name")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "feature_definitions",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("signal", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("feature_set", sa.Text(), nullable=True),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.Column("caveat", sa.Text(), nullable=True),
        sa.CheckConstraint("signal IN ('ecg', 'eda')", name=op.f("ck_feature_definitions_signal")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_definitions")),
        sa.UniqueConstraint("name", name=op.f("uq_feature_definitions_name")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "feature_recipes",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_recipes")),
        sa.UniqueConstraint("collection", name=op.f("uq_feature_recipes_collection")),
        sa.UniqueConstraint("name", name=op.f("uq_feature_recipes_name")),
        sa.UniqueConstraint("relation", name=op.f("uq_feature_recipes_relation")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "questionnaires",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", INT, nullable=False),
        sa.Column("threshold", INT, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questionnaires")),
        sa.UniqueConstraint("digest", name=op.f("uq_questionnaires_digest")),
        sa.UniqueConstraint("name", "version", name=op.f("uq_questionnaires_name_version")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", INT, nullable=False),
        sa.Column("name_hash", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("tried_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_attempts")),
        info={"secret": True},
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "withdrawals",
        sa.Column("id", INT, nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("withdrawn_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_withdrawals")),
        sa.UniqueConstraint("code_hash", name=op.f("uq_withdrawals_code_hash")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_table(
        "choices",
        sa.Column("id", INT, nullable=False),
        sa.Column("experiment_id", INT, nullable=False),
        sa.Column("train", sa.Text(), nullable=False),
        sa.Column("test", sa.Text(), nullable=False),
        sa.Column("overall", FLAG, nullable=False),
        sa.Column("chosen_on", sa.Text(), nullable=False),
        sa.Column("feature_sets", sa.Text(), nullable=True),
        sa.Column("classifier", sa.Text(), nullable=True),
        sa.Column("agreement", REAL, nullable=True),
        sa.Column("auroc_low", REAL, nullable=True),
        sa.Column("auroc_high", REAL, nullable=True),
        sa.Column("recall_anxious_low", REAL, nullable=True),
        sa.Column("recall_anxious_high", REAL, nullable=True),
        sa.Column("recall_non_anxious_low", REAL, nullable=True),
        sa.Column("recall_non_anxious_high", REAL, nullable=True),
        sa.Column("auroc_participants", REAL, nullable=True),
        sa.Column("auroc_participants_low", REAL, nullable=True),
        sa.Column("auroc_participants_high", REAL, nullable=True),
        sa.Column("shares_people", FLAG, nullable=True),
        sa.Column("folds", INT, nullable=True),
        sa.Column("pooled", FLAG, nullable=True),
        sa.Column("test_people", INT, nullable=True),
        sa.Column("test_windows", INT, nullable=True),
        sa.Column("test_anxious_windows", INT, nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("auroc", REAL, nullable=True),
        sa.Column("recall_anxious", REAL, nullable=True),
        sa.Column("recall_non_anxious", REAL, nullable=True),
        sa.Column("accuracy", REAL, nullable=True),
        sa.Column("precision", REAL, nullable=True),
        sa.Column("f1", REAL, nullable=True),
        sa.CheckConstraint(
            "chosen_on IN ('training-people', 'test', 'declared')", name=op.f("ck_choices_chosen_on")
        ),
        sa.CheckConstraint(
            "(reason IS NULL) <> (classifier IS NULL)", name=op.f("ck_choices_chosen_or_explained")
        ),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiments.id"], name=op.f("fk_choices_experiment_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_choices")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_choices_experiment_id", "choices", ["experiment_id"])

    op.create_table(
        "dataset_distances",
        sa.Column("id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.Column("first_dataset", sa.Text(), nullable=False),
        sa.Column("second_dataset", sa.Text(), nullable=False),
        sa.Column("feature_set", sa.Text(), nullable=False),
        sa.Column("otdd", REAL, nullable=False),
        sa.CheckConstraint("otdd >= 0", name=op.f("ck_dataset_distances_otdd")),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_dataset_distances_description_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset_distances")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_dataset_distances_description_id", "dataset_distances", ["description_id"])

    op.create_table(
        "datasets",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("cohort_id", INT, nullable=False),
        sa.Column("activity_names", sa.Text(), nullable=True),
        sa.Column("positive_class", sa.Text(), nullable=False),
        sa.Column("negative_class", sa.Text(), nullable=False),
        sa.CheckConstraint("name <> ''", name=op.f("ck_datasets_named")),
        sa.ForeignKeyConstraint(
            ["cohort_id"], ["cohorts.id"], name=op.f("fk_datasets_cohort_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_datasets")),
        sa.UniqueConstraint("name", name=op.f("uq_datasets_name")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_datasets_cohort_id", "datasets", ["cohort_id"])

    op.create_table(
        "described_experiments",
        sa.Column("id", INT, nullable=False),
        sa.Column("experiment_id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_described_experiments_description_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["experiment_id"],
            ["experiments.id"],
            name=op.f("fk_described_experiments_experiment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_described_experiments")),
        sa.UniqueConstraint(
            "experiment_id",
            "description_id",
            name=op.f("uq_described_experiments_experiment_id_description_id"),
        ),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_described_experiments_description_id", "described_experiments", ["description_id"])
    op.create_index("ix_described_experiments_experiment_id", "described_experiments", ["experiment_id"])

    op.create_table(
        "feature_tests",
        sa.Column("id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("feature", sa.Text(), nullable=False),
        sa.Column("compares", sa.Text(), nullable=False),
        sa.Column("paired", FLAG, nullable=False),
        sa.Column("t", REAL, nullable=False),
        sa.Column("cohens_d", REAL, nullable=False),
        sa.Column("p_value", REAL, nullable=False),
        sa.Column("p_holm", REAL, nullable=False),
        sa.CheckConstraint("p_value BETWEEN 0 AND 1", name=op.f("ck_feature_tests_p_value")),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_feature_tests_description_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature_tests")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_feature_tests_description_id", "feature_tests", ["description_id"])

    op.create_table(
        "items",
        sa.Column("id", INT, nullable=False),
        sa.Column("questionnaire_id", INT, nullable=False),
        sa.Column("position", INT, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("low", INT, nullable=False),
        sa.Column("high", INT, nullable=False),
        sa.Column("low_label", sa.Text(), nullable=False),
        sa.Column("high_label", sa.Text(), nullable=False),
        sa.Column("reversed", FLAG, nullable=False),
        sa.CheckConstraint("low < high", name=op.f("ck_items_scale")),
        sa.ForeignKeyConstraint(
            ["questionnaire_id"],
            ["questionnaires.id"],
            name=op.f("fk_items_questionnaire_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_items")),
        sa.UniqueConstraint("id", "low", "high", name=op.f("uq_items_id_low_high")),
        sa.UniqueConstraint("questionnaire_id", "code", name=op.f("uq_items_questionnaire_id_code")),
        sa.UniqueConstraint("questionnaire_id", "position", name=op.f("uq_items_questionnaire_id_position")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_items_questionnaire_id", "items", ["questionnaire_id"])

    op.create_table(
        "models",
        sa.Column("id", INT, nullable=False),
        sa.Column("experiment_id", INT, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("train", sa.Text(), nullable=False),
        sa.Column("fold", INT, nullable=False),
        sa.Column("feature_sets", sa.Text(), nullable=False),
        sa.Column("classifier", sa.Text(), nullable=False),
        sa.Column("parameters", sa.Text(), nullable=False),
        sa.Column("features", sa.Text(), nullable=False),
        sa.Column("people", INT, nullable=False),
        sa.Column("windows", INT, nullable=False),
        sa.Column("capped", FLAG, nullable=False),
        sa.Column("weighted", FLAG, nullable=False),
        sa.CheckConstraint("people > 0 AND windows > 0", name=op.f("ck_models_trained")),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiments.id"], name=op.f("fk_models_experiment_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_models")),
        sa.UniqueConstraint("experiment_id", "key", name=op.f("uq_models_experiment_id_key")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_models_experiment_id", "models", ["experiment_id"])

    op.create_table(
        "participants",
        sa.Column("id", INT, nullable=False),
        sa.Column("cohort_id", INT, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("folded_code", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=True),
        sa.Column("age", REAL, nullable=True),
        sa.Column("age_band", sa.Text(), nullable=True),
        sa.Column("gender", sa.Text(), nullable=True),
        sa.Column("home_location", sa.Text(), nullable=True),
        sa.Column("consented_at", INSTANT, nullable=True),
        sa.CheckConstraint("code <> ''", name=op.f("ck_participants_coded")),
        sa.CheckConstraint("age BETWEEN 0 AND 120", name=op.f("ck_participants_age")),
        sa.ForeignKeyConstraint(
            ["cohort_id"], ["cohorts.id"], name=op.f("fk_participants_cohort_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_participants")),
        sa.UniqueConstraint("folded_code", "cohort_id", name=op.f("uq_participants_folded_code_cohort_id")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_participants_cohort_id", "participants", ["cohort_id"])
    op.create_index("ix_participants_person", "participants", ["person"])

    op.create_table(
        "recipe_steps",
        sa.Column("id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.Column("step", INT, nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("train", sa.Text(), nullable=False),
        sa.Column("test", sa.Text(), nullable=False),
        sa.Column("auroc", REAL, nullable=False),
        sa.Column("recall_anxious", REAL, nullable=False),
        sa.Column("recall_non_anxious", REAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_recipe_steps_description_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recipe_steps")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_recipe_steps_description_id", "recipe_steps", ["description_id"])

    op.create_table(
        "sessions",
        sa.Column("id", INT, nullable=False),
        sa.Column("cohort_id", INT, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("protocol", sa.Text(), nullable=False),
        sa.Column("opened_at", INSTANT, nullable=False),
        sa.Column("closed_at", INSTANT, nullable=True),
        sa.CheckConstraint("code <> ''", name=op.f("ck_sessions_coded")),
        sa.ForeignKeyConstraint(
            ["cohort_id"], ["cohorts.id"], name=op.f("fk_sessions_cohort_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
        sa.UniqueConstraint("cohort_id", "code", name=op.f("uq_sessions_cohort_id_code")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_sessions_cohort_id", "sessions", ["cohort_id"])

    op.create_table(
        "sign_ins",
        sa.Column("id", INT, nullable=False),
        sa.Column("account_id", INT, nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name=op.f("fk_sign_ins_account_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_ins")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_sign_ins_token_hash")),
        info={"secret": True},
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_sign_ins_account_id", "sign_ins", ["account_id"])

    op.create_table(
        "audit_events",
        sa.Column("id", INT, nullable=False),
        sa.Column("changed_at", INSTANT, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("table_name", sa.Text(), nullable=False),
        sa.Column("row_id", INT, nullable=True),
        sa.Column("participant_id", INT, nullable=True),
        sa.Column("before", sa.Text(), nullable=True),
        sa.Column("after", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "action IN ('add', 'edit', 'delete', 'withdraw')", name=op.f("ck_audit_events_action")
        ),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_audit_events_participant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_events")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_audit_events_participant_id", "audit_events", ["participant_id"])

    op.create_table(
        "notes",
        sa.Column("id", INT, nullable=False),
        sa.Column("session_id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=True),
        sa.Column("written_at", INSTANT, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name=op.f("fk_notes_participant_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_notes_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notes")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_notes_participant_id", "notes", ["participant_id"])
    op.create_index("ix_notes_session_id", "notes", ["session_id"])

    op.create_table(
        "presses",
        sa.Column("id", INT, nullable=False),
        sa.Column("session_id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=True),
        sa.Column("step", INT, nullable=False),
        sa.Column("button", sa.Text(), nullable=False),
        sa.Column("pressed_at", INSTANT, nullable=False),
        sa.CheckConstraint("button IN ('prepare', 'start', 'stop', 'skip')", name=op.f("ck_presses_button")),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_presses_participant_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_presses_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_presses")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_presses_participant_id", "presses", ["participant_id"])
    op.create_index("ix_presses_session_id", "presses", ["session_id"])

    op.create_table(
        "seats",
        sa.Column("id", INT, nullable=False),
        sa.Column("session_id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=False),
        sa.Column("number", INT, nullable=False),
        sa.Column("ecg_device", sa.Text(), nullable=True),
        sa.Column("eda_device", sa.Text(), nullable=True),
        sa.CheckConstraint("number BETWEEN 1 AND 3", name=op.f("ck_seats_number")),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name=op.f("fk_seats_participant_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_seats_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_seats")),
        sa.UniqueConstraint("session_id", "ecg_device", name=op.f("uq_seats_session_id_ecg_device")),
        sa.UniqueConstraint("session_id", "eda_device", name=op.f("uq_seats_session_id_eda_device")),
        sa.UniqueConstraint("session_id", "number", name=op.f("uq_seats_session_id_number")),
        sa.UniqueConstraint("session_id", "participant_id", name=op.f("uq_seats_session_id_participant_id")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_seats_participant_id", "seats", ["participant_id"])
    op.create_index("ix_seats_session_id", "seats", ["session_id"])

    op.create_table(
        "stored_files",
        sa.Column("id", INT, nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size_bytes", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=True),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_stored_files_participant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_stored_files")),
        sa.UniqueConstraint("path", name=op.f("uq_stored_files_path")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_stored_files_collection", "stored_files", ["collection"])
    op.create_index("ix_stored_files_participant_id", "stored_files", ["participant_id"])

    op.create_table(
        "activities",
        sa.Column("id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=False),
        sa.Column("session_id", INT, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=True),
        sa.Column("ended_at", INSTANT, nullable=True),
        sa.Column("stated_label", INT, nullable=True),
        sa.CheckConstraint("name <> ''", name=op.f("ck_activities_named")),
        sa.CheckConstraint(
            "ended_at IS NULL OR (started_at IS NOT NULL AND ended_at > started_at)",
            name=op.f("ck_activities_ends_after_start"),
        ),
        sa.CheckConstraint("stated_label IN (0, 1)", name=op.f("ck_activities_label")),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_activities_participant_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["session_id", "participant_id"],
            ["seats.session_id", "seats.participant_id"],
            name=op.f("fk_activities_session_id_participant_id"),
        ),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], name=op.f("fk_activities_session_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_activities")),
        sa.UniqueConstraint(
            "participant_id", "started_at", name=op.f("uq_activities_participant_id_started_at")
        ),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_activities_participant_id", "activities", ["participant_id"])
    op.create_index("ix_activities_session_id", "activities", ["session_id"])
    op.create_index(
        "one_running",
        "activities",
        ["participant_id"],
        unique=True,
        sqlite_where=sa.text("started_at IS NOT NULL AND ended_at IS NULL"),
        postgresql_where=sa.text("started_at IS NOT NULL AND ended_at IS NULL"),
    )

    op.create_table(
        "cells",
        sa.Column("train", sa.Text(), nullable=False),
        sa.Column("test", sa.Text(), nullable=False),
        sa.Column("feature_sets", sa.Text(), nullable=False),
        sa.Column("classifier", sa.Text(), nullable=False),
        sa.Column("id", INT, nullable=False),
        sa.Column("experiment_id", INT, nullable=False),
        sa.Column("train_datasets", sa.Text(), nullable=False),
        sa.Column("test_datasets", sa.Text(), nullable=False),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.Column("file_id", INT, nullable=True),
        sa.Column("validated", FLAG, nullable=False),
        sa.Column("train_people", INT, nullable=True),
        sa.Column("train_windows", INT, nullable=True),
        sa.Column("capped", FLAG, nullable=True),
        sa.Column("auroc_before", REAL, nullable=True),
        sa.Column("epochs", INT, nullable=True),
        sa.Column("auroc_low", REAL, nullable=True),
        sa.Column("auroc_high", REAL, nullable=True),
        sa.Column("recall_anxious_low", REAL, nullable=True),
        sa.Column("recall_anxious_high", REAL, nullable=True),
        sa.Column("recall_non_anxious_low", REAL, nullable=True),
        sa.Column("recall_non_anxious_high", REAL, nullable=True),
        sa.Column("auroc_participants", REAL, nullable=True),
        sa.Column("auroc_participants_low", REAL, nullable=True),
        sa.Column("auroc_participants_high", REAL, nullable=True),
        sa.Column("shares_people", FLAG, nullable=True),
        sa.Column("folds", INT, nullable=True),
        sa.Column("pooled", FLAG, nullable=True),
        sa.Column("test_people", INT, nullable=True),
        sa.Column("test_windows", INT, nullable=True),
        sa.Column("test_anxious_windows", INT, nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("auroc", REAL, nullable=True),
        sa.Column("recall_anxious", REAL, nullable=True),
        sa.Column("recall_non_anxious", REAL, nullable=True),
        sa.Column("accuracy", REAL, nullable=True),
        sa.Column("precision", REAL, nullable=True),
        sa.Column("f1", REAL, nullable=True),
        sa.CheckConstraint("(reason IS NULL) <> (folds IS NULL)", name=op.f("ck_cells_ran_or_explained")),
        sa.CheckConstraint("auroc BETWEEN 0 AND 1", name=op.f("ck_cells_auroc")),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiments.id"], name=op.f("fk_cells_experiment_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["file_id"], ["stored_files.id"], name=op.f("fk_cells_file_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cells")),
        sa.UniqueConstraint(
            "experiment_id",
            "train",
            "test",
            "feature_sets",
            "classifier",
            name=op.f("uq_cells_experiment_id_train_test_feature_sets_classifier"),
        ),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_cells_experiment_id", "cells", ["experiment_id"])
    op.create_index("ix_cells_file_id", "cells", ["file_id"])

    op.create_table(
        "contributors",
        sa.Column("id", INT, nullable=False),
        sa.Column("file_id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["file_id"], ["stored_files.id"], name=op.f("fk_contributors_file_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_contributors_participant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_contributors")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_contributors_file_id", "contributors", ["file_id"])
    op.create_index("ix_contributors_participant_id", "contributors", ["participant_id"])

    op.create_table(
        "saved_models",
        sa.Column("id", INT, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("file_id", INT, nullable=False),
        sa.Column("card", sa.Text(), nullable=False),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.Column("saved_at", INSTANT, nullable=False),
        sa.CheckConstraint("name <> ''", name=op.f("ck_saved_models_named")),
        sa.ForeignKeyConstraint(
            ["file_id"], ["stored_files.id"], name=op.f("fk_saved_models_file_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_saved_models")),
        sa.UniqueConstraint("name", name=op.f("uq_saved_models_name")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_saved_models_file_id", "saved_models", ["file_id"], unique=True)

    op.create_table(
        "evaluations",
        sa.Column("id", INT, nullable=False),
        sa.Column("cell_id", INT, nullable=False),
        sa.Column("model_id", INT, nullable=False),
        sa.Column("fold", INT, nullable=False),
        sa.Column("shares_people", FLAG, nullable=False),
        sa.Column("threshold", REAL, nullable=False),
        sa.Column("platt_slope", REAL, nullable=True),
        sa.Column("platt_intercept", REAL, nullable=True),
        sa.Column("true_positives", INT, nullable=False),
        sa.Column("false_negatives", INT, nullable=False),
        sa.Column("true_negatives", INT, nullable=False),
        sa.Column("false_positives", INT, nullable=False),
        sa.Column("validation_auroc", REAL, nullable=True),
        sa.Column("validation_recall_anxious", REAL, nullable=True),
        sa.Column("validation_recall_non_anxious", REAL, nullable=True),
        sa.Column("auroc", REAL, nullable=True),
        sa.Column("recall_anxious", REAL, nullable=True),
        sa.Column("recall_non_anxious", REAL, nullable=True),
        sa.Column("accuracy", REAL, nullable=True),
        sa.Column("precision", REAL, nullable=True),
        sa.Column("f1", REAL, nullable=True),
        sa.CheckConstraint("auroc BETWEEN 0 AND 1", name=op.f("ck_evaluations_auroc")),
        sa.CheckConstraint(
            "true_positives >= 0 AND false_negatives >= 0 AND true_negatives >= 0 AND false_positives >= 0",
            name=op.f("ck_evaluations_counts"),
        ),
        sa.ForeignKeyConstraint(
            ["cell_id"], ["cells.id"], name=op.f("fk_evaluations_cell_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.id"], name=op.f("fk_evaluations_model_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_evaluations")),
        sa.UniqueConstraint("cell_id", "fold", name=op.f("uq_evaluations_cell_id_fold")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_evaluations_cell_id", "evaluations", ["cell_id"])
    op.create_index("ix_evaluations_model_id", "evaluations", ["model_id"])

    op.create_table(
        "extractions",
        sa.Column("id", INT, nullable=False),
        sa.Column("recipe_id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=False),
        sa.Column("file_id", INT, nullable=False),
        sa.Column("inputs_hash", sa.Text(), nullable=False),
        sa.Column("windows", INT, nullable=False),
        sa.Column("usable_windows", INT, nullable=False),
        sa.Column("ecg_windows", INT, nullable=False),
        sa.Column("eda_windows", INT, nullable=False),
        sa.Column("warning", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "ecg_windows BETWEEN 0 AND usable_windows", name=op.f("ck_extractions_ecg_windows")
        ),
        sa.CheckConstraint(
            "eda_windows BETWEEN 0 AND usable_windows", name=op.f("ck_extractions_eda_windows")
        ),
        sa.CheckConstraint("usable_windows <= windows", name=op.f("ck_extractions_usable_windows")),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_extractions_activity_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["file_id"], ["stored_files.id"], name=op.f("fk_extractions_file_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["recipe_id"], ["feature_recipes.id"], name=op.f("fk_extractions_recipe_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_extractions")),
        sa.UniqueConstraint("recipe_id", "activity_id", name=op.f("uq_extractions_recipe_id_activity_id")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_extractions_activity_id", "extractions", ["activity_id"])
    op.create_index("ix_extractions_file_id", "extractions", ["file_id"])
    op.create_index("ix_extractions_recipe_id", "extractions", ["recipe_id"])

    op.create_table(
        "importances",
        sa.Column("id", INT, nullable=False),
        sa.Column("cell_id", INT, nullable=False),
        sa.Column("feature", sa.Text(), nullable=False),
        sa.Column("importance", REAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["cell_id"], ["cells.id"], name=op.f("fk_importances_cell_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_importances")),
        sa.UniqueConstraint("cell_id", "feature", name=op.f("uq_importances_cell_id_feature")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_importances_cell_id", "importances", ["cell_id"])

    op.create_table(
        "links",
        sa.Column("id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=False),
        sa.Column("expires_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_links_activity_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_links")),
        info={"secret": True},
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_links_activity_id", "links", ["activity_id"], unique=True)

    op.create_table(
        "permutation_tests",
        sa.Column("id", INT, nullable=False),
        sa.Column("cell_id", INT, nullable=False),
        sa.Column("permutations", INT, nullable=False),
        sa.Column("permuted_auroc", REAL, nullable=False),
        sa.Column("p_value", REAL, nullable=False),
        sa.CheckConstraint("p_value > 0 AND p_value <= 1", name=op.f("ck_permutation_tests_p_value")),
        sa.ForeignKeyConstraint(
            ["cell_id"], ["cells.id"], name=op.f("fk_permutation_tests_cell_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_permutation_tests")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_permutation_tests_cell_id", "permutation_tests", ["cell_id"], unique=True)

    op.create_table(
        "responses",
        sa.Column("id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=False),
        sa.Column("questionnaire_id", INT, nullable=False),
        sa.Column("recorded_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_responses_activity_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["questionnaire_id"], ["questionnaires.id"], name=op.f("fk_responses_questionnaire_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_responses")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_responses_activity_id", "responses", ["activity_id"], unique=True)

    op.create_table(
        "signal_files",
        sa.Column("id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=True),
        sa.Column("file_id", INT, nullable=False),
        sa.Column("signal", sa.Text(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("device", sa.Text(), nullable=True),
        sa.Column("rate", REAL, nullable=True),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=True),
        sa.Column("clock_offset_s", REAL, nullable=False),
        sa.Column("samples", INT, nullable=False),
        sa.Column("duration_s", REAL, nullable=False),
        sa.Column("gaps", sa.Text(), nullable=False),
        sa.Column("imported_at", INSTANT, nullable=False),
        sa.CheckConstraint(
            "(signal = 'rr' AND rate IS NULL) OR (rate IS NOT NULL AND rate > 0)",
            name=op.f("ck_signal_files_rate"),
        ),
        sa.CheckConstraint("signal IN ('ecg', 'eda', 'rr')", name=op.f("ck_signal_files_signal")),
        sa.CheckConstraint("samples > 0 AND duration_s > 0", name=op.f("ck_signal_files_has_samples")),
        sa.CheckConstraint(
            "started_at IS NOT NULL OR activity_id IS NOT NULL", name=op.f("ck_signal_files_placed")
        ),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_signal_files_activity_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["file_id"], ["stored_files.id"], name=op.f("fk_signal_files_file_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_signal_files_participant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_signal_files")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_signal_files_activity_id", "signal_files", ["activity_id"])
    op.create_index("ix_signal_files_file_id", "signal_files", ["file_id"], unique=True)
    op.create_index("ix_signal_files_participant_id", "signal_files", ["participant_id"])
    op.create_index("ix_signal_files_source_sha256", "signal_files", ["source_sha256"])

    op.create_table(
        "tsne_points",
        sa.Column("id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=False),
        sa.Column("start_s", REAL, nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("feature_set", sa.Text(), nullable=False),
        sa.Column("x", REAL, nullable=False),
        sa.Column("y", REAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_tsne_points_activity_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_tsne_points_description_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tsne_points")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_tsne_points_activity_id", "tsne_points", ["activity_id"])
    op.create_index("ix_tsne_points_description_id", "tsne_points", ["description_id"])

    op.create_table(
        "window_counts",
        sa.Column("id", INT, nullable=False),
        sa.Column("description_id", INT, nullable=False),
        sa.Column("activity_id", INT, nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("label", INT, nullable=False),
        sa.Column("feature_set", sa.Text(), nullable=False),
        sa.Column("lost_to", sa.Text(), nullable=True),
        sa.Column("windows", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["activity_id"], ["activities.id"], name=op.f("fk_window_counts_activity_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["description_id"],
            ["descriptions.id"],
            name=op.f("fk_window_counts_description_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_window_counts")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_window_counts_activity_id", "window_counts", ["activity_id"])
    op.create_index("ix_window_counts_description_id", "window_counts", ["description_id"])

    op.create_table(
        "answers",
        sa.Column("id", INT, nullable=False),
        sa.Column("response_id", INT, nullable=False),
        sa.Column("item_id", INT, nullable=False),
        sa.Column("low", INT, nullable=False),
        sa.Column("high", INT, nullable=False),
        sa.Column("value", INT, nullable=False),
        sa.CheckConstraint("value BETWEEN low AND high", name=op.f("ck_answers_on_scale")),
        sa.ForeignKeyConstraint(
            ["item_id", "low", "high"],
            ["items.id", "items.low", "items.high"],
            name=op.f("fk_answers_item_id_low_high"),
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_answers_response_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_answers")),
        sa.UniqueConstraint("response_id", "item_id", name=op.f("uq_answers_response_id_item_id")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_answers_response_id", "answers", ["response_id"])

    op.create_table(
        "exclusions",
        sa.Column("id", INT, nullable=False),
        sa.Column("participant_id", INT, nullable=False),
        sa.Column("signal_file_id", INT, nullable=True),
        sa.Column("from_s", REAL, nullable=True),
        sa.Column("to_s", REAL, nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.CheckConstraint("reason <> ''", name=op.f("ck_exclusions_reasoned")),
        sa.CheckConstraint("(from_s IS NULL) = (to_s IS NULL)", name=op.f("ck_exclusions_both_ends")),
        sa.CheckConstraint(
            "from_s IS NULL OR (signal_file_id IS NOT NULL AND 0 <= from_s AND from_s < to_s)",
            name=op.f("ck_exclusions_stretch"),
        ),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name=op.f("fk_exclusions_participant_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["signal_file_id"],
            ["signal_files.id"],
            name=op.f("fk_exclusions_signal_file_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exclusions")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_exclusions_participant_id", "exclusions", ["participant_id"])
    op.create_index("ix_exclusions_signal_file_id", "exclusions", ["signal_file_id"])

    op.create_table(
        "picks",
        sa.Column("id", INT, nullable=False),
        sa.Column("choice_id", INT, nullable=False),
        sa.Column("evaluation_id", INT, nullable=False),
        sa.ForeignKeyConstraint(
            ["choice_id"], ["choices.id"], name=op.f("fk_picks_choice_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["evaluation_id"], ["evaluations.id"], name=op.f("fk_picks_evaluation_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_picks")),
        sa.UniqueConstraint("choice_id", "evaluation_id", name=op.f("uq_picks_choice_id_evaluation_id")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_picks_choice_id", "picks", ["choice_id"])
    op.create_index("ix_picks_evaluation_id", "picks", ["evaluation_id"])

    op.create_table(
        "windows",
        sa.Column("id", INT, nullable=False),
        sa.Column("extraction_id", INT, nullable=False),
        sa.Column("start_s", REAL, nullable=False),
        sa.Column("ecg_problem", sa.Text(), nullable=True),
        sa.Column("ecg_coverage", REAL, nullable=False),
        sa.Column("corrected_share", REAL, nullable=True),
        sa.Column("eda_problem", sa.Text(), nullable=True),
        sa.Column("eda_coverage", REAL, nullable=False),
        sa.CheckConstraint("corrected_share BETWEEN 0 AND 1", name=op.f("ck_windows_corrected_share")),
        sa.CheckConstraint("ecg_coverage BETWEEN 0 AND 1", name=op.f("ck_windows_ecg_coverage")),
        sa.CheckConstraint("eda_coverage BETWEEN 0 AND 1", name=op.f("ck_windows_eda_coverage")),
        sa.CheckConstraint("start_s >= 0", name=op.f("ck_windows_start")),
        sa.ForeignKeyConstraint(
            ["extraction_id"], ["extractions.id"], name=op.f("fk_windows_extraction_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_windows")),
        sa.UniqueConstraint("extraction_id", "start_s", name=op.f("uq_windows_extraction_id_start_s")),
        sqlite_autoincrement=True,
        sqlite_strict=True,
    )
    op.create_index("ix_windows_extraction_id", "windows", ["extraction_id"])
