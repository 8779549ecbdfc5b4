import re
import shlex
from pathlib import Path

from django.contrib.auth.models import User

from curation.models import Project
from curation.services.review import queue
from curation.services.verdicts import submission

ROOT = Path(__file__).parents[2]


def read_code_blocks(language):
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def accept_next_finding():
    user = User.objects.get(username="me")
    submission.submit_verdict(
        queue.reserve_next_finding(Project.objects.get(), user), user, "accept"
    )


def test_the_tutorial_leads_from_a_file_to_a_failing_gate(cli, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    for line in read_code_blocks("sh").splitlines():
        command, _, target = line.partition(" > ")
        _, *arguments = shlex.split(command)
        if arguments == ["serve"]:
            accept_next_finding()
            continue
        result = cli(*arguments)
        assert result.status == (arguments[0] == "validate" and "--baseline" not in line), (
            line,
            result.err,
        )
        if target:
            Path(target).write_text(result.out, encoding="utf-8")
    assert "<failure" in Path("report.xml").read_text(encoding="utf-8")

    names = {}
    exec(read_code_blocks("python"), names)
    assert all(len(names[name]) for name in ("findings", "violations", "quality", "taught"))
