"""The example program, with the real NoneBot2 and the real core, met as a QQ client meets it."""

import json

import pytest

from tests.fake_qq import qq_client

pytestmark = pytest.mark.slow

GROUP = 500
# Like many plugins, this one answers and lets the event go on.
GREETER = """
greeter = nonebot.on_fullmatch("gm")
@greeter.handle()
async def greet():
    await greeter.send("host greeting")
nonebot.run()
"""


@pytest.fixture
async def qq(indexed, monkeypatch, tmp_path):
    monkeypatch.setenv("MYNA_NONEBOT__WITHOUT", "why")
    with (tmp_path / "host.log").open("w") as log:
        async with qq_client(GREETER, log) as client:
            yield client


async def test_myna_talks_and_takes_commands_on_qq_beside_the_hosts_plugins(qq, tmp_path):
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
    log = (tmp_path / "host.log").read_text("utf-8")
    assert "An event arrived" in log
    assert "nice day" not in log
