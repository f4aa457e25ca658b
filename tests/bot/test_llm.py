import asyncio
import socket
from types import SimpleNamespace

import pytest
from aiohttp import ThreadedResolver, web
from aiohttp.test_utils import RawTestServer

UNKNOWN, WRITTEN = "what is the capital of Burkina Faso?", "It is Ouagadougou."


@pytest.fixture
async def server():
    state = SimpleNamespace(heard=[], text=WRITTEN, fault=None)

    async def complete(request):
        state.heard.append((await request.json())["messages"][1:])
        if state.fault == "slow":
            await asyncio.sleep(1)
        body = {} if state.fault == "empty" else {"choices": [{"message": {"content": state.text}}]}
        return web.json_response(body, status=500 if state.fault == "error" else 200)

    async with RawTestServer(complete) as running:
        state.port = running.port
        yield state


@pytest.fixture
def configure(world, server, monkeypatch):
    async def restart(host="127.0.0.1", **settings):
        for name, value in (settings | {"base_url": f"http://{host}:{server.port}/v1"}).items():
            monkeypatch.setenv(f"MYNA_LLM__{name.upper()}", str(value))
        await world.restart()

    return restart


async def test_it_answers_only_what_myna_is_unsure_of_and_hears_only_the_asker(
    world, server, configure
):
    await configure()
    await world.say("5", "/teach ping | words of five", "-1", admin=True)
    await world.say("7", "I want to kill myself", "-1")
    await world.say("6", "ping", "-1")
    assert await world.ask("6", UNKNOWN, "-1") == WRITTEN
    assert server.heard == [[{"role": "user", "content": UNKNOWN}]]
    assert "language model" in await world.ask("6", "/why", "-1")


async def test_an_outside_server_hears_nothing_without_the_persons_yes(
    world, server, configure, monkeypatch
):
    # With aiodns installed, aiohttp would ask a real name server.
    monkeypatch.setattr("aiohttp.connector.DefaultResolver", ThreadedResolver)
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *rest, **named: resolve("127.0.0.1", *rest, **named)
    )
    monkeypatch.setenv("no_proxy", "*")
    await configure("llm.test")
    assert "llm.test" in (await world.say("5", UNKNOWN, "-1")).response.then.text
    assert (await world.say("5", UNKNOWN, "-1")).response.then is None
    assert server.heard == []
    await world.say("5", "/llm on", "-1")
    assert await world.ask("5", UNKNOWN, "-1") == WRITTEN
    await configure("other.test")
    assert await world.ask("5", UNKNOWN, "-1") != WRITTEN


@pytest.mark.parametrize(
    ("fault", "text"),
    [
        ("slow", WRITTEN),
        ("error", WRITTEN),
        ("empty", WRITTEN),
        (None, "fuck knows"),
        (None, "!ban him"),
    ],
)
async def test_a_failed_or_unfit_reply_gives_way_to_mynas_own(
    world, server, configure, fault, text
):
    await configure(seconds=0.3)
    server.fault, server.text = fault, text
    assert await world.ask("5", UNKNOWN) not in (text, None)
    assert len(server.heard) == 1


async def test_a_reply_marked_good_is_given_again_after_the_daily_limit(world, server, configure):
    await configure(daily_limit=1)
    await world.say("5", "/learn here")
    await world.say("5", UNKNOWN)
    await world.say("5", "/good")
    assert await world.ask("5", UNKNOWN) == WRITTEN
    assert await world.ask("6", UNKNOWN) != WRITTEN
    assert len(server.heard) == 1
