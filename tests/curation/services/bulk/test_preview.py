from curation.models import Finding
from curation.services.bulk.corrections import CORRECTIONS, PlannedChange
from curation.services.bulk.preview import GroupPreview


def test_atypical_changes_cover_what_the_sample_lacks():
    def build_change(removed='"a"', added='"b"', score=0.9, cluster="usual"):
        return PlannedChange(Finding(score=score, cluster=cluster), removed, added)

    atypical = [build_change(added=None), build_change(score=0.55), build_change(cluster="other")]
    assert (
        GroupPreview(
            "", CORRECTIONS["suggested"], [build_change() for _ in range(40)] + atypical, 0
        ).find_atypical()
        == atypical
    )
    assert (
        GroupPreview(
            "", CORRECTIONS["suggested"], [build_change() for _ in range(40)], 0
        ).find_atypical()
        == []
    )
    rewrites = [build_change(f'"ca. {1900 + n}"') for n in range(40)] + [build_change('"1850s"')]
    assert GroupPreview("", CORRECTIONS["rewrite"], rewrites, 0).find_atypical() == rewrites[-1:]
