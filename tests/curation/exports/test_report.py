import re

import pytest

from curation.services.verdicts import submission
from tests.curation.finding_lists import get_only_finding

pytestmark = pytest.mark.usefixtures("plain_detector")


def test_the_report_is_one_inert_file(load, people, admin, create_api_client):
    project = load(people.replace("Person 0", "<script>alert(1)</script>"))
    submission.submit_verdict(
        get_only_finding(project, text="240"), admin, "accept", replacement='"24"'
    )
    reply = create_api_client(admin).get("projects/sample/exports/report")
    html = reply.getvalue().decode()
    assert reply["Content-Disposition"] == 'attachment; filename="sample-report.html"'
    assert html.index("Confirmed errors</h2>") < html.index("240 → 24") < html.index("Person 1")
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|src=|href=|url\(", html)
