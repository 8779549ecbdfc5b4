from curation.services.verdicts import submission


def test_the_history_shows_each_verdicts_change_and_not_the_suggestion(
    make_finding, rater, curator, create_client, create_api_client
):
    submission.submit_verdict(make_finding(replacement='"24"'), rater, "accept", replacement='"42"')
    submission.submit_verdict(make_finding(replacement='"24"'), rater, "reject")
    too_many = make_finding(object=None, claim="too-many", values=['"a"', '"b"'])
    submission.submit_verdict(too_many, rater, "accept", value='"b"')
    events = create_client(curator).get("/p/sample/history/").context["events"]
    changes = [(line.value, line.replacement and line.replacement.text) for _, line in events]
    assert changes == [("b", None), ("240", None), ("240", "42")]
    event = create_api_client(curator).get("projects/sample/history").json()[-1]
    assert (event["who"], event["what"], event["added"]) == ("rater", "accepted", '"42"')


def test_the_last_answers_use_the_words_of_the_card(load, make_finding, rater, create_client):
    load(":ann :age 24 .", run=False)
    submission.submit_verdict(make_finding(kind="missing"), rater, "reject")
    page = create_client(rater).post("/p/sample/review/next/").text
    assert ">not added<" in page
    assert ">fine<" not in page
