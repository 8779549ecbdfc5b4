import pytest
from django.utils import timezone

from curation.services import memberships, projects, rater_statistics
from curation.services.verdicts import submission
from detectors.errors import InputError


def test_an_invitation_gives_its_role_until_it_expires(project, admin, curator, non_member):
    _, token = memberships.create_invitation(project, admin, "rater")
    for user in (non_member, curator):
        memberships.accept_invitation(memberships.get_valid_invitation(token), user)
    assert (project.get_role(non_member), project.get_role(curator)) == ("rater", "curator")
    project.invitations.update(expires_at=timezone.now())
    assert memberships.get_valid_invitation(token) is None


def test_a_project_keeps_an_admin(project, admin, curator):
    with pytest.raises(InputError, match="only admin"):
        memberships.remove_member(project, admin)
    _, back_door = memberships.create_invitation(project, admin, "admin")
    memberships.set_role(project, curator, "admin")
    memberships.remove_member(project, admin)
    assert project.get_role(admin) is memberships.get_valid_invitation(back_door) is None


def test_statistics_show_who_agrees_with_the_outcome(project, make_finding, member):
    projects.configure_project(project, raters_per_finding=2)
    raters = [member(name) for name in "abc"]
    for answers in (["accept", "reject", "accept"], ["reject", "reject"]):
        finding = make_finding()
        for rater, answer in zip(raters, answers, strict=False):
            submission.submit_verdict(finding, rater, answer)
    actual = [
        (rater_row.user.username, rater_row.verdicts, rater_row.agreement)
        for rater_row in rater_statistics.get_rater_statistics(project)
    ]
    assert actual == [("a", 2, 1), ("b", 2, 0.5), ("c", 1, 1)]
