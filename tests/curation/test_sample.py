import detectors

# As the comment at the top of the file lists them.
PLANTED = {
    *("Winter_1998", "Portugal", "Canada", "Kenya", "Vienna", "Chile"),
    *("Japan", "Ireland", "Kuwait", "Greece", "Peru", "Brazil", "Ghana", "Bogota", "Norway"),
    *("Senegal", "Summer_2012", "Spain", "Poland"),
    "Slovenia",
    *("Hungary", "Sweden", "Belgium", "Europe"),
    *("Austria", "Thailand", "Madrid", "Helsinki"),
    "Summer_1992",
}


def test_the_samples_planted_faults_are_found_with_few_false_alarms(settings):
    subjects = detectors.detect(settings.FIXTURES / "sample.ttl").to_pandas()["subject"]
    found = {subject.rpartition("/")[2].removesuffix(">") for subject in subjects}
    assert PLANTED - found == set()
    assert len(found - PLANTED) <= len(PLANTED) / 5
