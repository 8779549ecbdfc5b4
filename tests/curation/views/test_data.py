import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.models import Project
from curation.services.verdicts import submission

P = "/p/sample"


@pytest.fixture
def post(admin, create_client):
    client = create_client(admin)
    return lambda url, /, **form: client.post(P + url, form, HTTP_REFERER=f"{P}/data/", follow=True)


@pytest.fixture
def get(admin, create_client):
    return lambda url: create_client(admin).get(P + url, follow=True)


def build_file(name, text):
    return SimpleUploadedFile(name, text.encode())


def test_several_files_make_one_snapshot_whose_bad_lines_are_listed(project, post, get, work):
    good = "<urn:a> <urn:b> <urn:c> .\n"
    post(
        "/data/",
        files=[build_file("a.nt", good + "broken\n"), build_file("b.nt", good.replace("c", "d"))],
    )
    work()
    assert project.snapshot.triple_count == 2
    assert "a.nt, line 2" in get("/data/problems/").text
    assert "could not be read" in get("/export/").text
    assert "attachment" not in get("/export/graph/").get("Content-Disposition", "")
    assert "attachment" in get("/export/graph/?partial=on")["Content-Disposition"]


@pytest.mark.parametrize("name", ["people.csv", "people", "people.gz", "people.txt.xz"])
def test_a_name_without_a_format_is_refused_at_once(project, post, admin, create_api_client, name):
    page = post("/data/", files=[build_file("good.NT.gz", ""), build_file(name, "")])
    reply = create_api_client(admin).client.post(
        "/api/projects/sample/imports", {"files": [build_file(name, "")]}
    )
    assert f"The extension of {name} indicates no RDF format" in page.text
    assert (reply.status_code, ".ttl" in reply.json()["detail"]) == (400, True)
    assert not project.jobs.exists()
    assert not project.directory.exists()


def test_a_failed_import_says_why(post, get, work):
    post("/data/", files=[build_file("page.ttl", "")])
    work()
    assert "empty" in get("/").context["failed_job"].error


def test_an_endpoint_that_is_refused_keeps_the_form_but_not_the_password(post):
    page = post("/data/?source=endpoint", url="not an address", graph="urn:kept", password="s3cret")
    assert page.context["form"].non_field_errors()
    assert "urn:kept" in page.text
    assert "s3cret" not in page.text


def test_an_earlier_failure_is_not_shown_beside_a_new_error(post, get, work):
    post("/data/", files=[build_file("page.ttl", "")])
    work()
    assert "failed." in get("/data/").text
    assert "failed." not in post("/data/", files=[build_file("people.csv", "")]).text
    page = post("/data/labels/").text
    assert "Choose a file first" in page
    assert "failed." not in page


@pytest.mark.usefixtures("plain_detector")
def test_applying_fixes_makes_the_next_snapshot(reviewed, admin, post, get, work):
    finding = reviewed.findings.get(object__startswith='"240"')
    submission.submit_verdict(
        finding, admin, "accept", replacement=finding.object.replace("240", "24")
    )
    assert get("/data/").context["fixes"] == 1
    [(line, _)] = get("/data/pending/").context["lines"]
    assert (line.finding, line.replacement.text) == (finding, "24")
    post("/data/fixes/")
    work()
    assert reviewed.snapshot.number == 2
    assert get("/data/").context["fixes"] == 0
    assert "1 fixed" in get("/data/snapshots/2/").text
    assert "pruned" in post("/data/snapshots/1/prune/").text


def test_settings_are_checked_and_saved(project, post):
    form = {"name": "Renamed", "category_properties": "http://example.org/tag"}
    assert post("/settings/", raters_per_finding=0, **form).context["form"].errors
    post("/settings/", raters_per_finding=3, **form)
    project.refresh_from_db()
    assert project.raters_per_finding == 3
    assert project.category_properties == ["<http://example.org/tag>"]


def test_deleting_a_project_takes_its_name(project, post):
    assert "nothing was deleted" in post("/settings/delete/", name="sample?").text
    post("/settings/delete/", name="Sample")
    assert not Project.objects.exists()
