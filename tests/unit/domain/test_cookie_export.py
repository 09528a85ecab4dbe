"""Cookie files as different programs write them."""

import pytest

from nitpicker import UsageError
from nitpicker.domain.config.cookie_export import parse_cookie_export


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("a.test:8080\tFALSE", "http://a.test:8080/"),
        (".a.test:8443\tTRUE", "https://www.a.test:8443/"),
        ("::1\tFALSE", "http://[::1]:8080/"),
        ("[::1]:8080\tFALSE", "http://[::1]:8080/"),
        ("localhost.local\tFALSE", "http://localhost:8080/"),
    ],
)
def test_each_program_s_way_to_write_a_host_is_read(written, url):
    [cookie] = parse_cookie_export(f"{written}\t/\tFALSE\t0\tsid\t1\n")
    assert cookie.goes_to(url, now=1) and not cookie.goes_to("http://b.test:8080/", now=1)


@pytest.mark.parametrize(
    "text",
    [
        "# Netscape\na.test,FALSE,/,FALSE,0,sid,s3cret",
        "# Netscape\nTotal\t\t\t\t2\t\ts3cret",
        "# Netscape\na.test\tFALSE\t/\tFALSE\t2,000\tsid\ts3cret",
        '[{"name": "sid",\n"value": "s3cret",}]',
    ],
)
def test_a_wrong_line_is_named_but_not_shown(text):
    with pytest.raises(UsageError, match="line 2") as refusal:
        parse_cookie_export(text)
    assert "s3cret" not in str(refusal.value)
