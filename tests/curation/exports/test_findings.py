import csv
import io

from curation.services.verdicts import submission


def test_the_csv_is_safe_to_open_in_a_spreadsheet(make_finding, admin, create_api_client):
    submission.submit_verdict(make_finding(message="=1+1 is odd", object='"=2+2"'), admin, "reject")
    reply = create_api_client(admin).get("projects/sample/exports/findings?format=csv")
    [row] = csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig")))
    assert (row["message"], row["object"], row["status"]) == ("'=1+1 is odd", '"=2+2"', "rejected")
