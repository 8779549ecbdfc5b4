import pytest

from curation.services import memberships
from curation.services.verdicts import submission


def test_someone_who_has_left_is_listed_but_not_managed(make_finding, admin, rater, create_client):
    client, address = create_client(admin), f"/p/sample/team/members/{rater.pk}/"
    submission.submit_verdict(make_finding(), rater, "accept")
    assert address in client.get("/p/sample/team/").text
    page = client.post(address, {"action": "remove"}, follow=True).text
    assert "<b>rater</b>" in page
    assert address not in page


@pytest.mark.parametrize("change", [{"action": "remove"}, {"role": "rater"}])
def test_no_old_link_restores_a_role(
    project, admin, non_member, create_client, create_api_client, change
):
    _, used_token = memberships.create_invitation(project, admin, "curator")
    _, other_token = memberships.create_invitation(project, admin, "curator")
    client = create_client(non_member)
    client.post(f"/join/{used_token}/")
    page = create_client(admin).post(
        f"/p/sample/team/members/{non_member.pk}/", change, follow=True
    )
    assert "are withdrawn" in page.text
    # It would work for a new account, too.
    assert client.post(f"/join/{used_token}/").status_code == 404
    assert "Ask them for a new one" in client.post(f"/join/{other_token}/").text
    assert (
        create_api_client(non_member).post("me/memberships", {"token": other_token}).status_code
        == 403
    )
    assert project.get_role(non_member) == change.get("role")
    _, new_token = memberships.create_invitation(project, admin, "curator")
    client.post(f"/join/{new_token}/")
    assert project.memberships.get(user=non_member).role == "curator"


def test_a_removal_keeps_the_raters_link_for_others(
    project, admin, non_member, member, create_client
):
    _, token = memberships.create_invitation(project, admin, "rater")
    create_client(non_member).post(f"/join/{token}/")
    memberships.remove_member(project, non_member)
    newcomer = member("newcomer", of=non_member.memberships.get().project)
    for user in (non_member, newcomer):
        create_client(user).post(f"/join/{token}/")
    assert [project.get_role(user) for user in (non_member, newcomer)] == [None, "rater"]
