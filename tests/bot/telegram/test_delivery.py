import asyncio
import logging

import pytest

from bot.events import Response
from bot.telegram import client, dispatcher
from storage.errors import StorageError
from storage.inbox import Inbox
from storage.values import Said
from tests.fake_telegram import ALICE, BOB, GROUP, TOKEN, Refusal


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(dispatcher, "DRAIN_SECONDS", 0.01)
    monkeypatch.setattr(dispatcher, "LAST_SECONDS", 0.01)


def texts(telegram, chat):
    return [reply["text"] for reply in telegram.sent if reply["chat_id"] == chat]


async def test_a_busy_chat_keeps_its_order_and_delays_no_other(myna, telegram, core):
    release = core.hold("0")
    for number in range(30):
        telegram.say(str(number))
    assert (await telegram.ask("hi", BOB))["chat_id"] == BOB
    release.set()
    assert await core.outcomes() == {"answered": 31}
    assert texts(telegram, ALICE) == [f"echo {number}" for number in range(30)]


async def test_confirmed_updates_wait_sealed_for_the_next_start(
    serving, telegram, core, impatient, home
):
    release = core.hold("canary one")
    async with serving():
        updates = [telegram.push(message=telegram.message(f"canary {n}")) for n in ("one", "two")]
        await telegram.until(lambda: not telegram.updates)
        assert not any(b"canary" in path.read_bytes() for path in home.glob("myna.db*"))
    release.set()
    telegram.updates.extend(updates)  # as if the confirmation had been lost too
    telegram.say("three")
    async with serving():
        await telegram.until(lambda: len(telegram.sent) == 3)
    assert texts(telegram, ALICE) == ["echo canary one", "echo canary two", "echo three"]


async def test_stopping_finishes_the_work_in_hand(serving, telegram, core):
    release = core.hold("hi")
    async with serving():
        telegram.say("hi")
        await telegram.until(lambda: core.heard)
        asyncio.get_running_loop().call_later(0.05, release.set)
    assert texts(telegram, ALICE) == ["echo hi"]


async def test_a_lower_update_id_after_a_quiet_week_is_still_new(myna, telegram):
    await telegram.ask("one")
    await telegram.until(lambda: not telegram.updates)
    telegram.push(message=telegram.message("two"))["update_id"] = 5
    assert (await telegram.reply())["text"] == "echo two"


async def test_nothing_is_confirmed_while_the_disk_is_full(serving, telegram, monkeypatch, caplog):
    async def full(*_):
        raise StorageError("The disk is full.")

    async with serving():
        with monkeypatch.context() as patch:
            patch.setattr(Inbox, "add", full)
            telegram.say("hi")
            await telegram.until(lambda: "The disk is full" in caplog.text)
            assert len(telegram.updates) == 1
        assert (await telegram.reply())["text"] == "echo hi"


async def test_intake_pauses_while_too_many_chats_are_busy(serving, telegram, core, monkeypatch):
    monkeypatch.setattr(dispatcher, "MOST_CHATS", 1)
    release = core.hold("slow")
    async with serving():
        telegram.say("slow")
        await telegram.until(lambda: core.heard and not telegram.updates)
        telegram.say("hi", BOB)
        await asyncio.sleep(0.1)
        assert len(telegram.updates) == 1
        release.set()
        await telegram.until(lambda: len(telegram.sent) == 2)


async def test_bad_updates_are_set_aside_and_keep_their_words_out_of_the_log(
    myna, telegram, core, caplog
):
    async def crash(message):
        raise ValueError(message.text)

    core.scripts["canary"] = crash
    telegram.push(message={"text": "canary"})
    telegram.push(message=telegram.message("canary", date="soon"))
    telegram.push(message=7)
    telegram.say("canary")
    assert (await telegram.ask("hi"))["text"] == "echo hi"
    assert await core.outcomes() == {"unreadable": 3, "failed": 1, "answered": 1}
    assert "ValueError" in caplog.text
    assert "canary" not in caplog.text


@pytest.mark.slow
async def test_every_passing_fault_is_survived_and_logged(
    serving, telegram, core, caplog, monkeypatch
):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(client, "_ANSWER_SECONDS", 1)
    passing = ["drop", "html", Refusal(500, "Internal Server Error")]
    busy = Refusal(429, "Too Many Requests", retry_after=1)
    telegram.faults["getMe"].extend(passing)
    telegram.faults["getUpdates"].extend([*passing, Refusal(409, "Conflict: other getUpdates")])
    telegram.faults["sendMessage"].extend([*passing, busy, "hang"])
    async with serving():
        assert (await telegram.ask("hi"))["text"] == "echo hi"
    assert all(sign in caplog.text for sign in ("409", "429", "Bad Gateway", "Timeout"))
    assert TOKEN.split(":")[1] not in caplog.text


async def test_a_chat_that_refuses_replies_is_recorded_and_passed(myna, telegram, core, caplog):
    telegram.closed_chats[BOB] = Refusal(403, "Forbidden: bot was blocked by the user")
    telegram.closed_chats[GROUP] = Refusal(400, "Bad Request: TOPIC_CLOSED")
    telegram.say("hi", BOB)
    telegram.say("/help", chat=GROUP)
    await telegram.ask("hi")
    outcomes = await core.outcomes()
    assert outcomes == {"blocked or removed": 1, "refused by Telegram": 1, "answered": 1}
    assert "blocked by the user" in caplog.text


async def test_an_erased_persons_waiting_and_held_messages_leave_nothing(myna, telegram, core):
    release, person = asyncio.Event(), f"telegram:{ALICE}"

    async def logged_late(message):
        await release.wait()
        await core.store.log.hear(Said(message.chat.id, person, message.id, message.text))
        return Response("ok")

    core.scripts["held"] = logged_late
    telegram.say("Myna, held", ALICE, GROUP)
    telegram.say("Myna, waiting", ALICE, GROUP)
    telegram.say("Myna, other", BOB, GROUP)
    await telegram.until(lambda: core.heard)
    await core.store.eraser.forget(person)
    release.set()
    assert await core.outcomes() == {"erased": 2, "answered": 1}
    assert [message.text for message in core.heard] == ["held", "other"]
    assert await core.store.log.size() == 0


async def test_a_long_job_can_report_later(myna, telegram, core):
    await telegram.ask("/retrain")
    await core.heard[0].say_later("Done")
    assert (await telegram.reply())["text"] == "Done"
