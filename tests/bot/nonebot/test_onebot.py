"""The example program, with the real NoneBot2 and the real core, met as a QQ client meets it."""

import asyncio
import itertools
import json
import os
import sys
from pathlib import Path

import aiohttp
import pytest
from aiohttp.test_utils import unused_port

EXAMPLE = Path(__file__).parents[3] / "examples" / "nonebot_host.py"
SELF, ANN, GROUP = 9000, 11, 500
# Like many plugins, this one answers and lets the event go on.
GREETER = """
greeter = nonebot.on_fullmatch("gm")
@greeter.handle()
async def greet():
    await greeter.send("host greeting")
nonebot.run()
"""


class Client:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)

    async def say(self, text, group=None, role="member", at=False):
        segments = [{"type": "at", "data": {"qq": str(SELF)}}] if at else []
        event = {
            "time": 1,
            "self_id": SELF,
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "message_id": next(self._ids),
            "user_id": ANN,
            "message": [*segments, {"type": "text", "data": {"text": text}}],
            "raw_message": text,
            "font": 0,
            "sender": {"user_id": ANN, "role": role},
        }
        await self._socket.send_json(event | ({"group_id": group} if group else {}))

    async def ask(self, *arguments, **options):
        await self.say(*arguments, **options)
        call = await self._socket.receive_json(timeout=60)
        receipt = {"status": "ok", "retcode": 0, "data": {"message_id": next(self._ids)}}
        await self._socket.send_json(receipt | {"echo": call["echo"]})
        [segment] = call["params"]["message"]
        assert (segment["type"], call["params"].get("group_id")) == ("text", options.get("group"))
        return segment["data"]["text"]


@pytest.fixture
async def qq():
    port = unused_port()
    program = EXAMPLE.read_text("utf-8").replace("nonebot.run()", GREETER)
    environment = os.environ | {"PORT": str(port), "MYNA_NONEBOT__WITHOUT": "why"}
    host = await asyncio.create_subprocess_exec(sys.executable, "-c", program, env=environment)
    url, headers = f"ws://127.0.0.1:{port}/onebot/v11/ws", {"X-Self-ID": str(SELF)}
    try:
        async with aiohttp.ClientSession() as session:
            socket = None
            while socket is None:
                assert host.returncode is None
                try:
                    socket = await session.ws_connect(url, headers=headers)
                except aiohttp.ClientConnectionError:
                    await asyncio.sleep(0.1)
            yield Client(socket)
    finally:
        if host.returncode is None:
            host.terminate()
        await host.wait()


async def test_myna_talks_and_takes_commands_on_qq_beside_the_hosts_plugins(qq):
    assert await qq.ask("/ping") == "pong"
    assert await qq.ask("gm") == "host greeting"
    await qq.say("/why")
    await qq.say("nice day", group=GROUP)
    assert "/teach" in await qq.ask("/help")

    everyone = "[CQ:at,qq=all] at nine"
    await qq.ask("/teach when do we meet | never", group=GROUP)
    assert await qq.ask("when do we meet", group=GROUP, at=True) != "never"
    await qq.ask(f"/teach when do we meet | {everyone}", group=GROUP, role="admin")
    assert await qq.ask("Myna, when do we meet", group=GROUP) == everyone

    copy = await qq.ask("/mydata")
    said = [each["text"] for each in json.loads(copy[copy.index("{") :])["messages"]]
    assert "when do we meet" in said
    assert "nice day" not in said
