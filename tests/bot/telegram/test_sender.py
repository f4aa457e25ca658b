import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.events import Attachment, Button, Response, Span
from bot.telegram import limits
from bot.telegram.sender import split
from tests.fake_telegram import ALICE, BOB, GROUP


@given(st.lists(st.tuples(st.sampled_from("a好😀"), st.integers(1, 3000)), min_size=1, max_size=5))
def test_pieces_fit_and_keep_all_text_and_bold(runs):
    text = "\n".join(letter * count for letter, count in runs) + "."
    span = (len(text) // 3, len(text))
    pieces = list(split(Response(text, (Span(*span),))))
    units = [(piece.encode("utf-16-le"), entities) for piece, entities in pieces]
    bold = b"".join(u[2 * e.offset : 2 * (e.offset + e.length)] for u, es in units for e in es)
    assert "".join(piece for piece, _ in pieces) == text
    assert max(len(piece) for piece, _ in units) <= 2 * 4096
    assert bold.decode("utf-16-le") == text[span[0] :]


async def test_markup_stays_text_and_bold_counts_utf16(myna, telegram, core):
    core.scripts["hi"] = Response("😀 <b>*so*</b> good", (Span(14, 18),), turn=7)
    reply = await telegram.ask("hi")
    assert reply["text"] == "😀 <b>*so*</b> good"
    assert reply["entities"] == [{"type": "bold", "offset": 15, "length": 4}]
    assert "parse_mode" not in reply
    await core.outcomes()
    assert core.receipts == [(f"telegram:{ALICE}", 7, str(reply["message"]["message_id"]))]


async def test_a_long_reply_is_split_with_its_buttons_last(myna, telegram, core):
    core.scripts["hi"] = Response("😀" * 4096, buttons=(Button("No", "/learn off"),))
    first, second = await telegram.ask("hi"), await telegram.reply()
    assert first["text"] + second["text"] == "😀" * 4096
    assert "reply_markup" not in first
    assert second["reply_markup"]["inline_keyboard"][0][0]["callback_data"] == "/learn off"


async def test_files_and_pictures_follow_their_text(myna, telegram, core):
    core.scripts["a"] = Response("Yours", attachment=Attachment("me.json", b"{}"))
    core.scripts["b"] = Response("", attachment=Attachment("mood.png", b"PNG", is_picture=True))
    assert (await telegram.ask("a"))["text"] == "Yours"
    assert (await telegram.reply())["document"] == {"name": "me.json", "content": b"{}"}
    assert (await telegram.ask("b"))["photo"]["content"] == b"PNG"


@pytest.mark.slow
async def test_paced_replies_draw_no_429(serving, telegram):
    telegram.limits = True
    for sender in (ALICE, ALICE, *range(100, 135)):
        telegram.say("hi", sender)
    async with serving(rate_limit=True):
        await telegram.until(lambda: len(telegram.sent) == 37)
    assert telegram.floods == 0


async def test_a_group_gets_twenty_a_minute_and_quiet_chats_are_forgotten(monkeypatch):
    clock = SimpleNamespace(now=100.0)

    async def sleep(seconds):
        clock.now += max(seconds, 0)

    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(limits, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    pacer, times = limits.Pacer(), []
    for chat in (BOB, *[GROUP] * 41):
        async with pacer.turn(chat):
            times.append(clock.now)
    assert all(late - early >= 59.99 for early, late in zip(times[1:], times[21:], strict=False))
    assert list(pacer._sent) == [GROUP]
