import threading

from benchmarks.local_server import COMMAND, PROJECT, LocalServer
from curation.exports.registry import EXPORT_NAMES
from tests.golden.client import Client, read_project_state
from tests.golden.test_release import EXPECTED, RELEASE_DIRECTORY


def fetch_exports(site, names=EXPORT_NAMES):
    headers = {"Authorization": f"Bearer {site.tokens['admin']}"}
    url = f"/api/projects/{PROJECT}/exports"
    return {name: site.request("GET", f"{url}/{name}", None, headers) for name in names}


def submit_verdict(site, answer):
    card = site.call_api("POST", "next")
    site.call_api("POST", f"findings/{card['id']}/verdicts", {"answer": answer})


def test_two_workers_on_redis_and_postgres_find_what_one_process_does(
    install, postgres, redis, sample_graph
):
    site = install(DATABASE_URL=postgres(), REDIS_URL=redis.url)
    site.serve(workers=2)
    expected_exports = fetch_exports(site, ["findings"])
    assert site.wait_for_job(f"jobs/{site.upload_files(sample_graph)['id']}")["status"] == "done"
    run = site.wait_for_job(f"runs/{site.call_api('GET', 'runs')['items'][0]['id']}")
    assert (run["status"], run["snapshot"], run["summary"]["failures"]) == ("done", 2, {})
    assert fetch_exports(site, ["findings"]) == expected_exports
    assert expected_exports["findings"].count(b"\n") == 80


def test_a_backup_of_postgres_restored_into_an_empty_home_gives_the_same_exports(
    install, postgres, tmp_path
):
    site = install(DATABASE_URL=postgres())
    site.serve()
    for answer in ("accept", "accept", "reject", "unsure"):
        submit_verdict(site, answer)
    rule = site.call_api("GET", "groups")["items"][0]["key"]
    site.call_api("POST", "groups/decisions", {"rule": rule, "answer": "accept"})
    expected_exports = fetch_exports(site)
    site.run_command("backup", tmp_path / "backup.zip")
    with LocalServer(tmp_path / "restored") as restored:
        restored.run_command("restore", tmp_path / "backup.zip")
        restored.tokens = site.tokens
        restored.serve()
        assert fetch_exports(restored) == expected_exports
        restored.call_api("POST", "groups/decisions/1/undo")
        assert restored.call_api("GET", "overview")["totals"]["accepted"] == 2


def test_a_backup_made_while_people_review_is_whole(install, tmp_path):
    site = install()
    site.serve()
    backup = threading.Thread(target=site.run_command, args=["backup", tmp_path / "backup.zip"])
    submit_verdict(site, "accept")
    backup.start()
    while backup.is_alive():
        submit_verdict(site, "accept")
        backup.join(0.3)
    restored = LocalServer(tmp_path / "restored")
    restored.run_command("restore", tmp_path / "backup.zip")
    saved = set(restored.run_command("export", PROJECT, "verdicts").splitlines())
    assert len(saved) > 1
    assert saved <= set(fetch_exports(site, ["verdicts"])["verdicts"].decode().splitlines())


def test_a_released_backup_is_restored_into_postgres(postgres, tmp_path):
    client = Client(COMMAND, tmp_path, EXPECTED["token"])
    client.environment["DATABASE_URL"] = postgres()
    client.run_command("restore", RELEASE_DIRECTORY / "backup.zip")
    with client.start_server():
        assert read_project_state(client, "items") == EXPECTED["state"]
        # The sequences continue after the restored rows.
        assert client.post_json("projects", name="other")["slug"] == "other"
