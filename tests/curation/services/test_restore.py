import json
import zipfile
from pathlib import Path

import pytest

from curation.models import Project
from curation.services.backups import MANIFEST_FILE, ROWS_FILE
from curation.services.restore import restore_backup
from detectors.errors import InputError

RELEASED_BACKUP = Path(__file__).parents[2] / "golden" / "v0.1" / "backup.zip"


def copy_backup(path, member_name, transform):
    with zipfile.ZipFile(RELEASED_BACKUP) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, transform(content) if name == member_name else content)
    return path


@pytest.mark.parametrize("manifest", [{"format": 99}, {"format": 2, "migration": "9999_future"}])
def test_a_backup_of_a_newer_version_is_refused(db, tmp_path, manifest):
    path = copy_backup(tmp_path / "new.zip", MANIFEST_FILE, lambda _: json.dumps(manifest))
    with pytest.raises(InputError, match="newer Triplesift"):
        restore_backup(path)


def test_a_failed_restore_leaves_the_home_and_the_schema_unchanged(
    transactional_db, home, tmp_path
):
    path = copy_backup(tmp_path / "truncated.zip", ROWS_FILE, lambda content: content[:-20])
    with pytest.raises(InputError, match="not a complete"):
        restore_backup(path)
    assert list(Project.objects.values("rules_cache_key")) == []
    assert not [path for path in home.rglob("*") if path.is_file()]
