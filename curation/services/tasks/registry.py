"""The function behind each stored job name. `settings.JOB_REGISTRY` points here."""

from curation.models import Job
from curation.services.jobs.lifecycle import JobFunction
from curation.services.snapshots import imports, versions
from curation.services.tasks import detection, quality

JOB_FUNCTIONS: dict[str, JobFunction] = {
    Job.Name.IMPORT_UPLOAD: imports.import_upload,
    Job.Name.PARSE_FILE: imports.parse_uploaded_file,
    Job.Name.IMPORT_ENDPOINT: imports.import_staged_endpoint,
    Job.Name.APPLY_FIXES: versions.apply,
    Job.Name.RUN_DETECTOR: detection.run_detector,
    Job.Name.ASSESS_SNAPSHOT: detection.assess_snapshot,
    Job.Name.RANK_FINDINGS: detection.rank_findings,
    Job.Name.REASSESS_PROJECT: quality.reassess_project,
}
