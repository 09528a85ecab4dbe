"""A request as a first-time visitor, on each fetcher that keeps cookies."""

import anyio
import httpx
import pytest

from nitpicker import MemoryFetcher, Response
from nitpicker.adapters.http.fetcher import ClientTransport, HttpxFetcher
from nitpicker.domain.fetching.visits import Purpose, Request

URL = "https://a.test/p"


@pytest.fixture(params=["memory", "transport", "client"])
def send(request):
    """Send a request whose answer `sets` a cookie, and return the cookies that it carried."""

    def answer(sent):
        sets = {"set-cookie": sent.headers["x-set"]} if sent.headers["x-set"] else {}
        return {"content-type": "text/html", "x-seen": sent.headers.get("cookie", ""), **sets}

    transport = httpx.MockTransport(lambda sent: httpx.Response(200, headers=answer(sent)))
    fetcher = {
        "memory": MemoryFetcher({URL: lambda sent: Response(200, "", answer(sent))}),
        "transport": HttpxFetcher(transport),
        "client": HttpxFetcher(ClientTransport(httpx.AsyncClient(transport=transport))),
    }[request.param]

    def run(sets="", given="", **flags):
        headers = {"x-set": sets} | ({"cookie": given} if given else {})
        run.response = anyio.run(fetcher.fetch, Request(URL, headers, Purpose.PAGE, 5, 99, **flags))
        return set(filter(None, run.response.headers["x-seen"].split("; ")))

    return run


def test_a_first_visit_neither_carries_nor_keeps_the_sites_cookies(send):
    send("trail=a")
    assert send("trail=b", first_visit=True) == set()
    assert send(first_visit=True) == set()
    assert send() == {"trail=a"}


def test_a_first_visit_has_the_users_cookies_as_the_server_renewed_them(send):
    send("trail=a", given="id=1; theme=dark")
    send("id=2", given="id=1; theme=dark")
    assert send("id=3", given="id=1; theme=dark", first_visit=True) == {"id=2", "theme=dark"}
    assert send(given="id=1") == {"id=3", "trail=a"}


def test_a_first_visit_stays_logged_in(send):
    send("sid=1", in_session=True, logs_in=True)
    send("trail=a", in_session=True)
    assert send(in_session=True, first_visit=True) == {"sid=1"}


def test_an_answer_says_whether_the_server_keeps_cookies(send):
    seen = []
    for sets in ("", "trail=a", ""):
        send(sets, given="id=1")
        seen.append(send.response.has_cookies)
    assert seen == [False, True, True]
