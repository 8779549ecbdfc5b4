"""Replace the import paths of job functions by registered names."""

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models

NAMES_BY_PATH = {
    "curation.workflow.imports.read_upload": "import_upload",
    "curation.workflow.imports.read_part": "parse_file",
    "curation.workflow.imports.read_endpoint": "import_endpoint",
    "curation.workflow.iterations.apply": "apply_fixes",
    "curation.workflow.detection.examine": "run_detector",
    "curation.workflow.detection.measure": "assess_snapshot",
    "curation.workflow.detection.rank": "rank_findings",
    "curation.workflow.quality.measure": "reassess_project",
}


def rename_jobs(apps: Apps, schema_editor: object) -> None:
    for path, name in NAMES_BY_PATH.items():
        apps.get_model("curation", "Job").objects.filter(name=path).update(name=name)
    tasks = apps.get_model("django_tasks_database", "DBTaskResult").objects
    tasks.filter(task_path="curation.workflow.jobs.perform").update(
        task_path="curation.services.jobs.lifecycle.execute_job_task"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0002_rename_fields"),
        ("django_tasks_database", "0021_conditional_partial_index_ordering"),
    ]

    operations = [
        migrations.RenameField("job", "function", "name"),
        migrations.RenameField("job", "fraction", "progress_fraction"),
        migrations.AlterField(
            "job",
            "parent",
            models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="children",
                to="curation.job",
            ),
        ),
        migrations.RunPython(rename_jobs),
    ]
