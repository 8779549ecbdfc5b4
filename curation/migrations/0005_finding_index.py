import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0004_group_decision_idempotency_key"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_score_idx",
        ),
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_verdict_count_idx",
        ),
        migrations.RemoveIndex(
            model_name="finding",
            name="finding_subject_idx",
        ),
        migrations.AddField(
            model_name="finding",
            name="message_data",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="source_run",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="curation.run",
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(
                fields=["project", "status", "verdict_count", "is_current", "key"],
                name="finding_verdict_count_idx",
            ),
        ),
        migrations.RemoveField(
            model_name="finding",
            name="search_text",
        ),
        migrations.RemoveField(
            model_name="finding",
            name="subject_digest",
        ),
    ]
