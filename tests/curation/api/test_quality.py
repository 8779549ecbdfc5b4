PATH = "projects/sample/quality"


def test_a_curator_measures_and_a_rater_reads(load, create_api_client, curator, rater, work):
    load(":ann :age 3 . :bob :age 3 .", run=False)
    assert create_api_client(rater).get(PATH).status_code == 404
    assert create_api_client(curator).post(PATH).json()["status"] == "queued"
    work()
    reply = create_api_client(rater).get(PATH).json()
    assert (reply["triples"], reply["metrics"]["conciseness"]["value"]) == (2, 0.5)
    assert reply["profile"]["properties"][0]["values"] == 1
    assert [each["snapshot"] for each in create_api_client(rater).get(f"{PATH}/trend").json()] == [
        1
    ]


def test_only_an_admin_may_contact_other_hosts(project, create_api_client, curator):
    assert create_api_client(curator).post(PATH, {"dereference": True}).status_code == 403
