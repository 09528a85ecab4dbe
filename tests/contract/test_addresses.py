"""A connection goes to the address that was checked. Here 127.0.0.1 stands for a public one."""

import asyncio
import socket
from functools import partial

import anyio
import httpx
import pytest

from nitpicker import Options, create_service
from nitpicker.adapters.http.asyncio_transport import AsyncioTransport
from nitpicker.application.fetching import address_guard
from nitpicker.domain.urls.addresses import is_private
from tests.support.archives import Stored
from tests.support.server import Reply, html

PUBLIC, PRIVATE = "127.0.0.1", "127.0.0.2"


class FickleResolver:
    """Gives each name's answers in turn, and then the last one for good."""

    def __init__(self, answers):
        self.answers = answers

    async def addresses(self, host):
        waiting = self.answers[host]
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]


@pytest.fixture(params=["asyncio", "trio"])
def crawl(request, serve, tmp_path, monkeypatch):
    """Crawl site.test, which links to other.test. Nothing may reach the private address."""
    monkeypatch.setattr(address_guard, "is_private", lambda address: address != PUBLIC)
    site = serve()
    closing = {"Connection": "close"}
    home = html("Home", "", "/a", f"http://other.test:{site.port}/x")
    site.routes |= {"/": Reply(home, headers=closing), "*": Reply(html("Public"), headers=closing)}

    def run(answers):
        service = create_service(resolver=FickleResolver(answers))
        url, path = f"http://site.test:{site.port}", tmp_path / "a.nitpicker"
        options = Options(retry=0, ignore_robots=True)
        anyio.run(partial(service.crawl, url, path, options=options), backend=request.param)
        pages = Stored(path, url).pages
        return pages["/a"], pages[f"http://other.test:{site.port}/x"]

    with socket.create_server((PRIVATE, site.port)) as private:
        private.setblocking(False)
        yield run
        with pytest.raises(BlockingIOError):
            private.accept()


def test_the_resolver_s_answer_is_where_the_request_goes(crawl):
    own, other = crawl({"site.test": [[PUBLIC]], "other.test": [[PUBLIC]]})
    assert (own["title"], other["title"]) == ("Public", "Public")


@pytest.mark.parametrize("first", [[PUBLIC], []], ids=["public", "unknown"])
def test_a_name_that_turns_private_after_the_check_is_not_requested(crawl, first):
    _, other = crawl({"site.test": [[PUBLIC]], "other.test": [first, [PRIVATE]]})
    assert other["status"] == -1


def test_the_site_s_own_name_cannot_turn_private(crawl):
    own, other = crawl({"site.test": [[PUBLIC], [PRIVATE]], "other.test": [[PRIVATE]]})
    assert own["title"] == "Public" and not other["title"]


def test_a_site_does_not_become_private_by_naming_a_private_address_too(crawl):
    _, other = crawl({"site.test": [[PUBLIC, PRIVATE]], "other.test": [[PRIVATE]]})
    assert "--allow-private" in other["skipReason"]


@pytest.mark.parametrize(
    "address",
    ["::127.0.0.1", "::ffff:0:127.0.0.1", "64:ff9b:1::1", "fec0::1", "2002:7f00:1::"],
)
def test_every_way_to_write_a_local_address_is_private(address):
    assert is_private(address)


@pytest.mark.parametrize("address", ["2606:4700::1", "64:ff9b::808:808", "::ffff:8.8.8.8"])
def test_a_public_address_in_ipv6_is_not(address):
    assert not is_private(address)


def test_a_response_that_comes_unasked_just_before_the_next_request_is_not_its_answer(serve):
    handlers = []
    site = serve({"/a": lambda handler: handlers.append(handler) or "a", "/b": "b"})

    async def look_up():
        return [PUBLIC]

    async def ask_twice():
        async with httpx.AsyncClient(transport=AsyncioTransport(None, look_up)) as client:
            await client.get(f"{site.url}/a")
            handlers[0].wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nunasked")
            return (await client.get(f"{site.url}/b")).text

    assert asyncio.run(ask_twice()) == "b"
