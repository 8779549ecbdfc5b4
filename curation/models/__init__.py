"""What people did. What was computed lives in the folders of snapshots and runs."""

from curation.models.accounts import FailedSignIn, Invitation, Token
from curation.models.findings import Comment, Finding, Reservation
from curation.models.jobs import Job
from curation.models.projects import Membership, Project, Role, RoleRevocation
from curation.models.rules import ProjectRule, RuleDecision, ShapesFile
from curation.models.snapshots import AppliedFix, Assessment, Run, Snapshot
from curation.models.verdicts import Answer, GroupDecision, LabelUpload, Verdict

__all__ = [
    "Answer",
    "AppliedFix",
    "Assessment",
    "Comment",
    "FailedSignIn",
    "Finding",
    "GroupDecision",
    "Invitation",
    "Job",
    "LabelUpload",
    "Membership",
    "Project",
    "ProjectRule",
    "Reservation",
    "Role",
    "RoleRevocation",
    "RuleDecision",
    "Run",
    "ShapesFile",
    "Snapshot",
    "Token",
    "Verdict",
]
