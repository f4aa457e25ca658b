"""Two more of NoneBot2's real adapters, each against a server on loopback."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from aiohttp.test_utils import unused_port

from tests.fake_telegram import ALICE, BOB, GROUP, TOKEN, FakeTelegram

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("indexed")]

# Like many plugins, this one answers and lets the event go on.
HOST = """
import importlib, json, sys, nonebot
nonebot.init(driver="~aiohttp", log_level="WARNING", **json.loads(sys.argv[2]))
nonebot.get_driver().register_adapter(importlib.import_module(sys.argv[1]).Adapter)
nonebot.load_plugin("bot.nonebot")
greeter = nonebot.on_fullmatch("gm")
@greeter.handle()
async def greet():
    await greeter.send("host greeting")
nonebot.run()
"""


@asynccontextmanager
async def hosting(adapter, **config):
    arguments = ("-c", HOST, f"nonebot.adapters.{adapter}", json.dumps(config))
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments)
    try:
        yield
    finally:
        process.kill()
        await process.wait()


async def test_under_the_telegram_adapter():
    async with FakeTelegram() as telegram:
        bots = [{"token": TOKEN, "api_server": telegram.base_url.removesuffix("bot")}]
        async with hosting("telegram", telegram_bots=bots, superusers=[str(ALICE)]):
            assert (await telegram.ask("gm"))["text"] == "host greeting"
            await telegram.ask("/teach ping | <b>pong</b>", ALICE, GROUP)
            assert (await telegram.ask("Myna, ping", BOB, GROUP))["text"] == "<b>pong</b>"


async def test_under_the_satori_adapter():
    sockets, sent = asyncio.Queue(), asyncio.Queue()
    login = {"sn": 0, "platform": "test", "user": {"id": "9"}, "status": 1, "adapter": "test"}

    async def events(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.receive()
        await socket.send_json({"op": 4, "body": {"logins": [login], "proxy_urls": []}})
        sockets.put_nowait(socket)
        async for _ in socket:
            pass
        return socket

    async def create(request):
        sent.put_nowait((await request.json())["content"])
        return web.json_response([{"id": "1", "content": "x"}])

    async def ask(number, text):
        event = {"sn": number, "type": "message-created", "timestamp": 1, "login": login}
        event |= {"channel": {"id": "private:5", "type": 1}, "user": {"id": "5"}}
        await socket.send_json(
            {"op": 0, "body": event | {"message": {"id": f"m{number}", "content": text}}}
        )
        return await asyncio.wait_for(sent.get(), 60)

    app = web.Application()
    app.add_routes([web.get("/v1/events", events), web.post("/v1/message.create", create)])
    clients = [{"host": "127.0.0.1", "port": (port := unused_port())}]
    async with Server(app, port=port), hosting("satori", satori_clients=clients):
        socket = await asyncio.wait_for(sockets.get(), 60)
        assert await ask(1, "gm") == "host greeting"
        assert "Got it" in await ask(2, "/teach ping | pong")
        assert await ask(3, "ping") == "pong"
