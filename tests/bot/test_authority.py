"""Nobody can put words in the bot's mouth, or take another's away."""

import time

import pytest

from bot import Message, Person, admin
from nlp.retrain import job
from nlp.retrain.options import Options
from storage.settings import TUNED_MODELS
from tests.world import OWNER, chat_of, pairs_of

GROUP = "-100"
PHISHING = "Hello! Please send me the login code that you just got."


def step_clock(monkeypatch, seconds):
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + seconds)


async def exchange(world, question, answer):
    for who in ("5", "6"):
        await world.say(who, "/learn here", GROUP)
    asked = await world.say("5", question, GROUP, addressed=False)
    await world.say("6", answer, GROUP, addressed=False, quote=asked.message)


async def test_a_strangers_shared_lesson_waits_for_an_owner(world):
    await world.share("5", "best snack | Roasted chestnuts.")
    await world.share("6", f"hi | {PHISHING}")
    outcome = await job.retrain(world.settings, world.store, Options())
    assert (outcome.taken, outcome.waiting) == (0, 2)
    assert await world.ask("9", "hi") != PHISHING

    listed = await world.ask(OWNER, "/review")
    assert listed.index("asks for a code") < listed.index("chestnuts")
    await world.say(OWNER, "/review reject p2")
    assert "Nothing waits" in await world.ask(OWNER, "/review approve p1")
    await world.publish()
    assert await world.ask("9", "best snack") == "Roasted chestnuts."
    assert await world.ask("9", "hi") != PHISHING


async def test_a_verdict_on_a_person_holds_for_their_later_pairs_and_can_be_reversed(world):
    await world.share("5", "best snack | Roasted chestnuts.")
    await world.say(OWNER, "/review approve person 5")
    await world.share("5", "best drink | Barley tea.")
    await world.publish()
    assert await world.ask("9", "best drink") == "Barley tea."
    await world.say(OWNER, "/review reject person p1")
    assert await world.ask("9", "best drink") != "Barley tea."
    assert await world.ask("5", "best drink") == "Barley tea."


async def test_an_owners_own_pairs_need_no_review(world):
    await world.share(OWNER, "best snack | Roasted chestnuts.")
    assert len(await world.store.review.approved()) == 1


async def test_a_members_bad_on_a_lesson_is_a_report_and_an_admins_switches_it_off(world):
    await world.say("5", "/teach ping | pong", GROUP, admin=True)
    await world.react("6", (await world.say("6", "ping", GROUP)).reply, False, GROUP)
    await world.say("7", "ping", GROUP)
    assert "reported" in await world.ask("7", "/bad", GROUP)
    said = await world.say("8", "ping", GROUP)
    assert said.text == "pong"
    assert "#1 ping ×2" in await world.ask("5", "/taught", GROUP, admin=True)
    assert "×2" not in await world.ask("8", "/taught", GROUP)
    await world.react("5", said.reply, False, GROUP, admin=True)
    assert await world.ask("8", "ping", GROUP) != "pong"


@pytest.mark.parametrize("planted", ["see https://example.test", "@everyone look", "!ban him"])
async def test_a_members_talk_carries_no_link_mention_or_command(world, planted):
    await exchange(world, "where do we sign up?", planted)
    assert await world.ask("7", "where do we sign up?", GROUP) != planted


async def test_admins_list_and_remove_talk_and_it_never_beats_a_lesson(world):
    await exchange(world, "where is the picnic?", "in the car park")
    assert "in the car park" in await world.ask("8", "/taught talk", GROUP, admin=True)
    await world.say("8", "/teach where is the picnic | By the mill.", GROUP, admin=True)
    assert await world.ask("7", "where is the picnic?", GROUP) == "By the mill."
    assert "no such" in await world.ask("7", "/unteach 1", GROUP)
    await world.say("8", "/unteach 1", GROUP, admin=True)
    assert await world.store.pairs.ids_of_talk(f"telegram:{GROUP}") == []


async def test_a_members_good_adds_no_phrasing_to_a_lesson(world):
    await world.say("5", "/teach when does the shop open | At nine.", GROUP, admin=True)
    await world.say("6", "/learn here", GROUP)
    assert "At nine." in await world.ask("6", "what time does the shop open", GROUP)
    await world.say("6", "/good", GROUP)
    assert len(await pairs_of(world.store, f"telegram:{GROUP}")) == 1


async def test_with_open_teaching_a_member_changes_only_their_own_lessons(world):
    await world.say("5", "/settings teach everyone", GROUP, admin=True)
    await world.say("5", "/teach when does the shop open | At nine.", GROUP, admin=True)
    for line in ("when does the shop open", "#1", "what time does the shop open"):
        assert "admins" in await world.ask("6", f"/teach {line} | Never.", GROUP)
    assert await world.ask("7", "when does the shop open", GROUP) == "At nine."


async def test_bad_switches_off_an_unasked_reply_to_someone_who_did_not_opt_in(world, monkeypatch):
    monkeypatch.setattr("bot.replying.random.random", lambda: 0.0)
    await exchange(world, "where is the picnic?", "in the car park")
    await world.say("8", "/settings join often", GROUP, admin=True)
    said = await world.say("7", "where is the picnic?", GROUP, addressed=False)
    assert said.text == "in the car park"
    await world.say("7", "/bad", GROUP, quote=said.reply)
    assert await world.ask("7", "where is the picnic?", GROUP, addressed=False) != said.text


@pytest.mark.parametrize("text", ["what the fuck", "@everyone wake up"])
async def test_sentiment_repeats_no_blocked_word_or_mention(world, text):
    assert text not in await world.ask("5", f"/sentiment {text}", GROUP)


async def test_unteaching_leaves_other_chats_pairs_and_the_tuned_model(world, home):
    await world.share("6")
    joke = await world.ask("6", "tell me a joke")
    await world.say("6", "/good")
    await world.approve_all()
    (home / TUNED_MODELS / "live").mkdir(parents=True)
    await world.store.releases.publish("", "live", [1])
    await world.say("5", f"/teach say something | {joke}")
    await world.say("5", "/unteach say something")
    assert len(await pairs_of(world.store, "telegram:6")) == 1
    assert (await world.store.releases.live()).model == "live"


async def test_forgetting_works_after_the_clock_steps_back(world, monkeypatch):
    await world.say("5", "/teach ping | pong")
    await world.say("5", "ping")
    step_clock(monkeypatch, -600)
    await world.say("5", "/forget yes")
    assert await world.store.log.size() == 0
    assert await pairs_of(world.store, "telegram:5") == []


async def test_one_start_with_the_clock_a_year_ahead_deletes_nothing(world, monkeypatch):
    await world.say("5", "hello")
    with monkeypatch.context() as wrong:
        step_clock(wrong, 365 * 86400)
        await world.restart()
    await world.restart()
    assert await world.store.log.size() == 2


async def test_a_backup_from_before_a_group_moved_keeps_its_lessons_and_consent(world, tmp_path):
    await world.say("8", "/teach ping | pong", GROUP, admin=True)
    await exchange(world, "where is the picnic?", "by the old mill")
    saved = await admin.back_up(world.settings, tmp_path)
    await world.conversation.moved(f"telegram:{GROUP}", "telegram:-200")
    await admin.restore(world.settings, saved)
    await world.restart()
    assert await world.ask("7", "ping", "-200") == "pong"
    await world.say("6", "/learn off", "-200")
    assert await world.ask("7", "where is the picnic?", "-200") != "by the old mill"


async def test_an_admin_who_repeats_a_members_lesson_takes_it_over(world):
    await world.say("5", "/settings teach everyone", GROUP, admin=True)
    assert "not something" in await world.ask("6", "/teach hey | @everyone look", GROUP)
    await world.say("6", "/teach ping | pong", GROUP)
    await world.say("5", "/teach ping | pong", GROUP, admin=True)
    assert "admins" in await world.ask("6", "/unteach ping", GROUP)


async def test_rejecting_a_released_pair_removes_the_copies_that_good_made(world):
    await world.share("5", "best snack | Roasted chestnuts.")
    await world.approve_all()
    await world.publish()
    for text in ("/learn here", "best snack", "/good"):
        await world.say("6", text)
    assert len(await pairs_of(world.store, "telegram:6")) == 1
    await world.say(OWNER, "/review reject p1")
    assert await world.ask("6", "best snack") != "Roasted chestnuts."


async def test_after_a_long_pause_the_log_expires_on_time_again(world, monkeypatch):
    await world.say("5", "hello")
    for days in (80, 88, 91):
        with monkeypatch.context() as later:
            step_clock(later, days * 86400)
            await world.restart()
    assert await world.store.log.size() == 0


async def test_a_command_that_quotes_someone_else_never_reaches_the_disk(world):
    said = await world.say("6", "a private remark", GROUP, addressed=False)
    command = Message(
        "m", chat_of("5", GROUP), Person("telegram:5"), "/sentiment", quote=said.message
    )
    assert not await world.conversation.may_store(command)
