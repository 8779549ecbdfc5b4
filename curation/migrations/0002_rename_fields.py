from django.db import migrations, models

FIELD_RENAMES = {
    "finding": {
        "words": "search_text",
        "wanted": "remaining_vote_count",
        "answers": "verdict_count",
        "vetted": "is_gold_standard",
        "current": "is_current",
        "category": "is_category",
        "spot_check": "is_audit_sample",
        "drawn_at_random": "is_rule_sample",
        "outcome": "deciding_verdict",
    },
    "rule": {
        "flagged": "violation_count",
        "first_flagged": "initial_violation_count",
        "accepted": "accepted_count",
        "rejected": "rejected_count",
        "drawn_at_random": "sampled_count",
    },
    "run": {
        "found": "finding_count",
        "open": "open_count",
        "suggestions": "suggestion_count",
        "labels_at": "label_cutoff_at",
        "folder_name": "directory_name",
    },
    "snapshot": {
        "facts": "triple_count",
        "problems": "parse_error_count",
        "folder_name": "directory_name",
    },
    "project": {"rules_basis": "rules_cache_key"},
    "reservation": {"test": "is_gold_standard"},
    "verdict": {"request_key": "idempotency_key"},
}
# Model, old name and fields.
UNIQUE_CONSTRAINTS = [
    ("finding", "one_row_each", ("project", "key")),
    ("membership", "one_role_each", ("project", "user")),
    ("rule", "one_rule_each", ("project", "key")),
    ("reservation", "reserved_once", ("finding", "user")),
    ("run", "runs_are_numbered", ("project", "number")),
    ("snapshot", "snapshots_are_numbered", ("project", "number")),
]
# Model, old name, new name and fields.
INDEXES = [
    ("finding", "findings_best_first", "finding_score_idx", ["project", "-score", "id"]),
    (
        "finding",
        "findings_by_status",
        "finding_status_score_idx",
        ["project", "status", "-score", "is_current", "is_category"],
    ),
    (
        "finding",
        "findings_begun",
        "finding_verdict_count_idx",
        ["project", "status", "verdict_count"],
    ),
    ("finding", "findings_by_subject", "finding_subject_idx", ["project", "subject_digest"]),
    ("finding", "findings_by_settling", "finding_settled_at_idx", ["project", "settled_at"]),
    ("verdict", "verdicts_by_user", "verdict_user_source_idx", ["project", "user", "source"]),
]


class Migration(migrations.Migration):
    dependencies = [("curation", "0001_initial")]

    operations = [
        *(migrations.RemoveIndex(model, old_name) for model, old_name, _, _ in INDEXES),
        *(migrations.RemoveConstraint(model, name) for model, name, _ in UNIQUE_CONSTRAINTS),
        *(
            migrations.RenameField(model, old_name, new_name)
            for model, renames in FIELD_RENAMES.items()
            for old_name, new_name in renames.items()
        ),
        *(
            migrations.AddConstraint(
                model,
                models.UniqueConstraint(fields=fields, name="_".join(["unique", model, *fields])),
            )
            for model, _, fields in UNIQUE_CONSTRAINTS
        ),
        *(
            migrations.AddIndex(model, models.Index(fields=fields, name=name))
            for model, _, name, fields in INDEXES
        ),
        migrations.RenameModel("Rule", "ProjectRule"),
    ]
