"""A QQ client that talks OneBot v11 to the example NoneBot2 program, on loopback."""

import asyncio
import itertools
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from aiohttp.test_utils import unused_port

EXAMPLE = Path(__file__).parents[1] / "examples" / "nonebot_host.py"
SELF, ANN = 9000, 11


class Client:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)

    async def say(self, text, group=None, role="member", at=False):
        segments = [{"type": "at", "data": {"qq": str(SELF)}}] if at else []
        # The adapter itself notices a mention only at either end.
        opening, rest = ({"type": "text", "data": {"text": t}} for t in (text[:4], text[4:]))
        event = {
            "time": 1,
            "self_id": SELF,
            "post_type": "message",
            "message_type": "group" if group else "private",
            "sub_type": "normal" if group else "friend",
            "message_id": next(self._ids),
            "user_id": ANN,
            "message": [opening, *segments, rest],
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


@asynccontextmanager
async def qq_client(ending="nonebot.run()", log=None):
    port = unused_port()
    program = EXAMPLE.read_text("utf-8").replace("nonebot.run()", ending)
    environment = os.environ | {"PORT": str(port), "LOG_LEVEL": "SUCCESS"}
    host = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, env=environment, stdout=log or subprocess.DEVNULL
    )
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
