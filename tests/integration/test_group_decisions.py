from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from benchmarks.local_server import PROJECT, ResponseError

GROUP = {"predicate": "<a:born>", "matching": "-31-12"}
GROUP_SIZE = 80


def post_simultaneously(site, requests):
    """Send each (user, path, body) at once. Return the responses, with None for a refusal."""
    barrier = Barrier(len(requests))

    def post(request):
        user, path, body = request
        barrier.wait()
        try:
            return site.call_api("POST", path, body, user)
        except ResponseError as error:
            if error.status >= 500:
                raise
            return None

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(post, requests))


def test_simultaneous_group_decisions_on_postgresql_take_effect_once(install, postgres):
    site = install(DATABASE_URL=postgres())
    output = site.run_command(
        "adduser", "curator", "--project", PROJECT, "--role", "curator", "--token"
    )
    site.tokens = site.tokens | {"curator": output.split()[-1]}
    site.serve()

    def count_settled():
        totals = site.call_api("GET", "overview")["totals"]
        return totals["accepted"], totals["rejected"]

    def undo_twice(decision):
        path = f"groups/decisions/{decision['id']}/undo"
        responses = post_simultaneously(site, [("admin", path, {}), ("curator", path, {})])
        assert [undo["size"] for undo in responses if undo] == [GROUP_SIZE]
        assert count_settled() == (0, 0)

    for _ in range(3):
        opposing = [
            (user, "groups/decisions", GROUP | {"answer": answer})
            for user in ("admin", "curator")
            for answer in ("accept", "reject")
        ]
        [decision] = filter(None, post_simultaneously(site, opposing))
        assert decision["size"] == GROUP_SIZE
        is_accepted = decision["answer"] == "accept"
        assert count_settled() == ((GROUP_SIZE, 0) if is_accepted else (0, GROUP_SIZE))
        undo_twice(decision)

    repeated = ("admin", "groups/decisions", GROUP | {"answer": "accept", "request_key": "one"})
    decisions = post_simultaneously(site, [repeated] * 4)
    assert len({decision["id"] for decision in decisions}) == 1
    assert count_settled() == (GROUP_SIZE, 0)
    undo_twice(decisions[0])
