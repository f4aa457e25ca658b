import asyncio
import socket

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer, unused_port

from bot.settings import Settings
from bot.telegram import serve
from nlp.errors import NlpError

URL = "https://bot.example/myna"


@pytest.mark.parametrize(("token", "line"), [(" ", "No Telegram token"), ("1:wrong", "rejected")])
async def test_a_bad_token_gives_one_line_without_it(telegram, core, monkeypatch, token, line):
    monkeypatch.setenv("MYNA_TELEGRAM__TOKEN", token)
    with pytest.raises(NlpError, match=f"{line}.*BotFather") as raised:
        await serve.run(Settings.load())
    assert "wrong" not in str(raised.value)
    assert raised.value.__cause__ is None


@pytest.mark.parametrize(("owners", "ids"), [("1", {1}), ("1,2", {1, 2}), ("[1, 2]", {1, 2})])
def test_owners_come_from_the_environment_in_any_usual_form(monkeypatch, owners, ids):
    monkeypatch.setenv("MYNA_TELEGRAM__OWNERS", owners)
    assert Settings.load().telegram.owners == ids


def test_a_misspelt_telegram_key_is_named(tmp_path):
    (tmp_path / "config.toml").write_text('[telegram]\ntokn = "1:x"')
    with pytest.raises(NlpError, match=r"Did you mean telegram\.token"):
        Settings.load()


def test_a_proxy_without_a_port_is_refused_without_showing_its_password(monkeypatch):
    monkeypatch.setenv("MYNA_TELEGRAM__PROXY", "socks5://ann:hunter2@localhost")
    with pytest.raises(NlpError, match="socks5://host:port") as raised:
        Settings.load()
    assert "hunter2" not in str(raised.value)


async def test_a_second_bot_on_one_home_is_refused(myna, telegram):
    await telegram.ask("hi")
    with pytest.raises(NlpError, match="already running"):
        await serve.run(Settings.load())


async def test_polling_takes_over_from_an_old_webhook(serving, telegram, caplog):
    telegram.webhook = {"url": URL}
    async with serving():
        assert (await telegram.ask("hi"))["text"] == "echo hi"
    assert "Removing the webhook" in caplog.text


async def test_the_webhook_takes_each_update_once_and_only_with_its_secret(serving, telegram, core):
    port = unused_port()
    async with serving(webhook_url=URL, webhook_port=port), aiohttp.ClientSession() as session:
        await telegram.until(lambda: telegram.webhook)

        async def post(secret, **body):
            headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
            async with session.post(f"http://127.0.0.1:{port}/myna", headers=headers, **body) as r:
                return r.status

        secret = telegram.webhook["secret_token"]
        forged, real = ({"update_id": 1, "message": telegram.message(t)} for t in ("no", "hi"))
        assert [await post(wrong, json=forged) for wrong in ("", "密码")] == [403, 403]
        assert [await post(secret, json=real) for _ in range(2)] == [200, 200]
        assert await post(secret, data="{") == 200
        assert await core.outcomes() == {"answered": 1, "unreadable": 1}
    assert [reply["text"] for reply in telegram.sent] == ["echo hi"]


async def test_a_webhook_port_in_use_gives_one_line(telegram, core, monkeypatch):
    monkeypatch.setenv("MYNA_TELEGRAM__WEBHOOK_URL", URL)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("MYNA_TELEGRAM__WEBHOOK_PORT", str(taken.getsockname()[1]))
        with pytest.raises(NlpError, match=r"Cannot listen.*webhook_port"):
            await serve.run(Settings.load())


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_calls_go_through_the_proxy(serving, telegram, scheme):
    carried = bytearray()

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            carried.extend(data)
            writer.write(data)
        writer.close()

    async def relay(reader, writer):
        if scheme == "socks5":
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\5\0")
            await reader.readexactly(10)
            writer.write(b"\5\0\0\1" + bytes(6))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", telegram.port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        address = f"{scheme}://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        async with serving(proxy=address):
            await telegram.ask("hi")
    assert b"sendMessage" in carried


async def test_a_proxy_that_refuses_does_not_get_its_password_logged(serving, telegram, caplog):
    async def refuse(request):
        return web.Response(status=407)

    async with RawTestServer(refuse) as proxy:
        address = f"http://ann:hunter2@127.0.0.1:{proxy.port}"
        async with serving(proxy=address, base_url=telegram.base_url.replace("http", "https")):
            await telegram.until(lambda: "407" in caplog.text)
    assert "hunter2" not in caplog.text
