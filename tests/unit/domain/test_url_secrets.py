"""A variable's value in a start URL gives way to a mask."""

import pytest

from nitpicker.domain.config.url_secrets import Masking, without_secrets


@pytest.mark.parametrize(
    ("url", "value", "masked"),
    [
        ("https://a.test/?preview=abc&page=2", "abc", "https://a.test/?preview=MASKED-KEY&page=2"),
        ("a.test/?preview=v1-abc#top", "abc", "a.test/?preview=MASKED-KEY#top"),
        ("https://a.test/?abc", "abc", "https://a.test/?MASKED-KEY"),
        ("https://a.test/?k=YWJj==", "YWJj==", "https://a.test/?k=MASKED-KEY"),
        ("https://a.test/p/4f9a1c77/", "4f9a1c77", "https://a.test/p/MASKED-KEY/"),
        (
            "https://a.test/?a=1&b=2",
            "https://a.test/?a=1&b=2",
            "https://a.test/?a=MASKED-KEY&b=MASKED-KEY.2",
        ),
        ("https://a.test/news/", "news", "https://a.test/news/"),
        ("https://stage42.a.test/", "stage42", "https://stage42.a.test/"),
        ("https://a.test/v2-docs/?a=1", "https://a.test/v2-docs/", "https://a.test/v2-docs/?a=1"),
    ],
)
def test_what_is_masked(url, value, masked):
    urls, secrets = without_secrets([url], {"KEY": value})
    assert urls == [masked]
    assert not secrets or Masking(secrets).unmasked(masked) == url


@pytest.mark.parametrize(
    ("value", "text", "masked"),
    [
        ("a+b/9c=", "a+b/9c= a%2Bb%2F9c%3D a+b\\/9c=", "MASKED-KEY MASKED-KEY MASKED-KEY"),
        ("open", "We are open. /?x=1&amp;k=open", "We are open. /?x=1&amp;k=MASKED-KEY"),
        (
            "open",
            "?u=%2F%3Fk%3Dopen ?k=opened ?desk=open",
            "?u=%2F%3Fk%3DMASKED-KEY ?k=opened ?desk=open",
        ),
        ("合言葉", "?k=合言葉 ?k=%E5%90%88%E8%A8%80%E8%91%89", "?k=MASKED-KEY ?k=MASKED-KEY"),
    ],
)
def test_a_page_s_spellings_are_masked_and_its_words_are_not(value, text, masked):
    masking = Masking(without_secrets([f"https://a.test/?k={value}"], {"KEY": value})[1])
    assert masking.masked(text) == masking.masked_bytes(text.encode()).decode() == masked
