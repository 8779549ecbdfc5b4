from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Max


def create_uploads(apps: Apps, schema_editor: object) -> None:
    """Group each user's labels from version 0.1 into one upload, so that it can be taken back."""
    verdicts = apps.get_model("curation", "Verdict").objects.filter(source="table")
    labels = verdicts.exclude(answer="undo").filter(superseded_by=None)
    groups = labels.values_list("project", "user").annotate(Count("pk"), Max("created_at"))
    for project_id, user_id, verdict_count, created_at in list(groups.order_by()):
        upload = apps.get_model("curation", "LabelUpload").objects.create(
            project_id=project_id,
            user_id=user_id,
            verdict_count=verdict_count,
            created_at=created_at,
        )
        labels.filter(project=project_id, user=user_id).update(upload=upload)


class Migration(migrations.Migration):
    dependencies = (("curation", "0007_label_uploads"),)
    operations = (migrations.RunPython(create_uploads, migrations.RunPython.noop),)
