from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("curation", "0008_group_uploaded_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="assessment",
            name="rules_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
