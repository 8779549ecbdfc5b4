import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from curation.models import Job
from curation.services.jobs import lifecycle
from curation.services.snapshots import imports
from detectors.errors import InputError


def upload(project, admin, *contents, name="graph.nt"):
    files = [SimpleUploadedFile(name, content) for content in contents]
    return lifecycle.run_to_completion(imports.start_upload_import(project, admin, files))


def test_uploads_that_share_a_name_make_one_snapshot_and_a_run(project, admin):
    job = upload(project, admin, b"<a:s> <a:p> <a:o> .\nnonsense\n", b'<a:s> <a:p> "x" .\n')
    project.refresh_from_db()
    assert (job.status, project.snapshot.triple_count, project.snapshot.parse_error_count) == (
        "done",
        2,
        1,
    )
    assert [child.status for child in job.children.all()] == ["done", "done"]
    assert project.runs.get().status == "queued"
    assert not list((project.directory / "incoming").iterdir())


def test_an_import_that_is_retried_after_it_was_published_adds_nothing(project, admin):
    job = upload(project, admin, b"<a:s> <a:p> <a:o> .\n")
    Job.objects.filter(pk=job.pk).update(status="queued")
    job.refresh_from_db()
    assert (lifecycle.run_to_completion(job).status, project.snapshots.count()) == ("done", 1)


@pytest.mark.parametrize("other_contents", [[], [b"<a:s> <a:p> <a:o> ."]])
def test_a_bad_upload_fails_with_its_name_and_leaves_nothing(project, admin, other_contents):
    job = upload(
        project, admin, *other_contents, b"<html><body>Not found</body></html>", name="page.ttl"
    )
    assert (job.status, project.snapshots.exists()) == ("failed", False)
    assert "page.ttl" in job.error
    assert str(project.directory) not in job.error
    assert not [path for path in project.directory.rglob("*") if path.is_file()]


def test_an_import_removes_only_old_unreferenced_directories(project, load):
    first = load(":a :p :b .", run=False).snapshot.directory
    old, recent = first.with_name("old"), first.with_name("recent")
    for directory in (old, recent):
        directory.mkdir()
    for directory in (old, first):
        os.utime(directory, (0, 0))
    load(":a :p :c .", run=False)
    assert [directory.exists() for directory in (first, old, recent)] == [True, False, True]


@pytest.fixture
def endpoint():
    store = Store()
    store.load(b'<http://example.org/a> <http://example.org/p> "x", "y" .', RdfFormat.TURTLE)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            [query] = parse_qs(body or urlsplit(self.path).query)["query"]
            self.send_response(200)
            self.send_header("Content-Type", "application/sparql-results+json")
            self.end_headers()
            self.wfile.write(store.query(query).serialize(format=QueryResultsFormat.JSON))

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/sparql"
        server.shutdown()


def test_a_loopback_endpoint_requires_the_setting(project, admin, settings, endpoint):
    with pytest.raises(InputError):
        imports.start_endpoint_import(project, admin, endpoint)
    settings.ALLOW_PRIVATE_ADDRESSES = True
    job = imports.start_endpoint_import(
        project, admin, endpoint, username="admin", password="sample secret"
    )
    assert (lifecycle.run_to_completion(job).error, project.snapshots.get().triple_count) == ("", 2)
    assert "sample secret" not in repr([*Job.objects.values(), *project.snapshots.values()])
    assert not list((project.directory / "incoming").iterdir())


def test_the_command_line_may_read_any_endpoint(project, cli, endpoint):
    assert cli("import", "sample", "--endpoint", endpoint).out == "Snapshot 1 has 2 triples.\n"


def test_triple_terms_survive_a_fix_and_its_application(
    load, plain_detector, admin, create_api_client, create_client, work
):
    project = load(':a :size 1 ; :part _:x {| :source :b |} ; :says <<( :a :name "x"@ar--rtl )>> .')
    api, root = create_api_client(admin), "projects/sample"
    before = set(b"".join(api.get(f"{root}/exports/graph").streaming_content).splitlines())
    fact = {"subject": "<http://example.org/a>", "predicate": "<http://example.org/size>"}
    one = '"1"^^<http://www.w3.org/2001/XMLSchema#integer>'
    api.post(f"{root}/findings", fact | {"object": one, "remove": True})
    api.post(f"{root}/fixes/apply")
    work()
    after = set(b"".join(api.get(f"{root}/exports/graph").streaming_content).splitlines())
    assert (project.snapshot.number, len(before), after < before, len(after)) == (2, 5, True, 4)
    page = create_client(admin).get("/p/sample/resources/", {"term": fact["subject"]})
    assert page.status_code == 200
