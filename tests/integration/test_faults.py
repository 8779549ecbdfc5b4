import random
import resource
import signal
import threading
from contextlib import suppress
from http.client import HTTPException

import pytest

from benchmarks.local_server import ResponseError, wait_until


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """About 20 MB that no compression shrinks by more than half."""
    generator = random.Random(0)
    path = tmp_path_factory.mktemp("large") / "large.nt"
    lines = (f'<a:s{n}> <a:p> "{generator.randbytes(100).hex()}" .\n' for n in range(100_000))
    path.write_text("".join(lines))
    return path


def accept_next_finding(site):
    card = site.call_api("POST", "next", user="rater0")
    site.call_api("POST", f"findings/{card['id']}/verdicts", {"answer": "accept"}, "rater0")
    return card["id"]


def list_accepted_ids(site):
    return {
        row["id"] for row in site.call_api("GET", "findings?status=accepted&limit=1000")["items"]
    }


def kill_worker_during(site, path, queue):
    worker = site.start_process("worker", "--queue", queue)
    wait_until(lambda: site.call_api("GET", path)["status"] != "queued")
    worker.kill()
    worker.wait()
    assert site.call_api("GET", path)["status"] == "running"


def set_resource_limit(process, limit_type, soft_limit):
    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can change another process's limits")
    resource.prlimit(process.pid, limit_type, (soft_limit, resource.getrlimit(limit_type)[1]))


def limit_file_size(process, size):
    """Make writes past `size` bytes fail in `process`, as they do on a full disk."""
    set_resource_limit(process, resource.RLIMIT_FSIZE, size)


def test_an_import_and_a_run_whose_workers_are_killed_are_finished_by_the_next(install, large_file):
    site = install()
    site.serve()
    verdict = accept_next_finding(site)
    job = f"jobs/{site.upload_files(large_file)['id']}"
    run = f"runs/{site.call_api('POST', 'runs')['id']}"
    kill_worker_during(site, run, "quick")
    kill_worker_during(site, job, "default")
    assert (site.call_api("GET")["snapshot"], site.call_api("GET")["run"]) == (1, 1)
    site.start_process("worker")
    assert site.wait_for_job(run)["status"] == site.wait_for_job(job)["status"] == "done"
    assert [row["facts"] for row in site.call_api("GET", "snapshots")["items"]] == [100_000, 800]
    assert len(list(site.home.glob("projects/*/snapshots/*"))) == 2
    assert list_accepted_ids(site) == {verdict}


def test_a_killed_server_loses_no_acknowledged_verdict(install):
    site = install()
    server, acknowledged = site.serve(), []

    def review():
        with suppress(OSError, HTTPException):
            while True:
                acknowledged.append(accept_next_finding(site))

    rater = threading.Thread(target=review)
    rater.start()
    wait_until(lambda: len(acknowledged) >= 10, 120)
    server.kill()
    rater.join()
    site.serve()
    assert set(acknowledged) <= list_accepted_ids(site)


def test_a_job_survives_a_restart_of_redis_that_loses_it(install, redis):
    site = install(REDIS_URL=redis.url)
    site.serve()
    lost_run_id = site.call_api("POST", "runs")["id"]
    redis.kill()
    verdict = accept_next_finding(site)
    redis.start()
    site.start_process("worker")
    assert site.wait_for_job(f"runs/{lost_run_id}")["status"] == "done"
    redis.kill()
    unqueued_run_id = site.call_api("POST", "runs")["id"]
    redis.start()
    assert site.wait_for_job(f"runs/{unqueued_run_id}")["status"] == "done"
    assert list_accepted_ids(site) == {verdict}


def test_a_full_disk_is_reported_and_leaves_nothing_half_written(install, large_file):
    site = install()
    server, worker = site.serve(), site.start_process("worker")
    limit_file_size(worker, 5_000_000)
    job = site.wait_for_job(f"jobs/{site.upload_files(large_file)['id']}")
    assert job["status"] == "failed"
    assert "disk" in job["error"]
    assert (
        site.call_api("GET")["snapshot"] == len(list(site.home.glob("projects/*/snapshots/*"))) == 1
    )

    first, card = accept_next_finding(site), site.call_api("POST", "next", user="rater0")["id"]
    limit_file_size(server, 1000)
    with pytest.raises(ResponseError, match=r"503.*not saved"):
        site.call_api("POST", f"findings/{card}/verdicts", {"answer": "accept"}, "rater0")
    limit_file_size(server, resource.RLIM_INFINITY)
    assert list_accepted_ids(site) == {first}
    assert accept_next_finding(site) == card


@pytest.mark.parametrize("task_backend", ["database", "redis"])
def test_a_worker_finishes_an_import_that_a_postgres_restart_interrupts(
    install, postgres_server, request, task_backend, large_file
):
    environment = {"DATABASE_URL": postgres_server.create_database()}
    if task_backend == "redis":
        environment["REDIS_URL"] = request.getfixturevalue("redis").url
    site = install(**environment)
    site.serve()
    job = f"jobs/{site.upload_files(large_file)['id']}"
    worker = site.start_process("worker", "--queue", "default")
    wait_until(lambda: site.call_api("GET", job)["status"] != "queued")
    # Paused, the worker cannot finish the import before its connection is lost.
    worker.send_signal(signal.SIGSTOP)
    assert site.call_api("GET", job)["status"] == "running"
    postgres_server.stop()
    try:
        with pytest.raises(ResponseError, match="503"):
            site.call_api("GET", job)
    finally:
        worker.send_signal(signal.SIGCONT)
        postgres_server.start()
    assert site.wait_for_job(job)["status"] == "done"
    assert site.call_api("GET")["snapshot"] == 2
    assert worker.poll() is None


def test_an_upload_of_1500_files_needs_few_file_descriptors(install, tmp_path):
    site = install()
    set_resource_limit(site.serve(), resource.RLIMIT_NOFILE, 128)
    # Django keeps a request of under 2.5 MB in memory, so this one is larger.
    contents = [f'<a:s{index}> <a:p> "{index:02000}" .\n' for index in range(1500)]
    paths = [tmp_path / f"{index}.nt" for index in range(1500)]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content)
    assert site.upload_files(*paths)["status"] == "queued"
    staged_paths = sorted(site.home.glob("projects/*/incoming/*/files/*/*"))
    assert [path.read_text() for path in staged_paths] == contents
