from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0009_assessment_rules_digest"),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="owner",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="finding",
            name="path",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="hierarchy_properties",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="type_properties",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
