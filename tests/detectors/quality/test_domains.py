import pytest

from detectors.quality.domains import get_pay_level_domain


@pytest.mark.parametrize(
    ("authority", "domain"),
    [
        ("ann:word@WWW.Sample.co.uk:8080", "sample.co.uk"),
        ("ann.github.io", "github.io"),
        ("de.example.org.", "example.org"),
        ("192.0.2.1:80", "192.0.2.1"),
        ("[2001:db8::1]:80", "[2001:db8::1]"),
        ("intranet", "intranet"),
    ],
)
def test_a_pay_level_domain_is_what_someone_registered(authority, domain):
    assert get_pay_level_domain(authority) == domain
