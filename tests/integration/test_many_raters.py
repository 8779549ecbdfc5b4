from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

CARDS_PER_RATER = 6


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_twenty_raters_at_once_lose_nothing_and_share_fairly(install, request, database):
    on_postgres = database == "postgres"
    site = install(**{"DATABASE_URL": request.getfixturevalue("postgres")()} if on_postgres else {})
    site.serve(workers=1)
    site.call_api("PATCH", "", {"raters_per_finding": 2})

    def review(user):
        finding_ids = []
        while len(finding_ids) < CARDS_PER_RATER and (
            card := site.call_api("POST", "next", user=user)
        ):
            site.call_api("POST", f"findings/{card['id']}/verdicts", {"answer": "accept"}, user)
            finding_ids.append(card["id"])
        return finding_ids

    raters = [name for name in site.tokens if name != "admin"]
    with ThreadPoolExecutor(len(raters)) as pool:
        cards_by_rater = list(pool.map(review, raters))

    assert [len(set(cards)) for cards in cards_by_rater] == [CARDS_PER_RATER] * 20
    verdict_counts = Counter(card for cards in cards_by_rater for card in cards)
    assert max(verdict_counts.values()) == 2
    totals = site.call_api("GET", "overview")["totals"]
    assert (totals["verdicts"], totals["accepted"]) == (120, list(verdict_counts.values()).count(2))
    assert site.call_api("GET", "runs")["items"][0]["automatic"]
