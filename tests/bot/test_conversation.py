import io
import json
import string
import time

import pytest
from PIL import Image

from bot import replying
from bot.commands import menu
from bot.events import Message, Person
from bot.phrases import catalogue
from tests.world import OWNER, chat_of, pairs_of

GROUP = "-100"


def test_every_phrase_has_the_same_slots_in_both_languages():
    for texts in catalogue().values():
        slots = [
            {s for _, s, _, _ in string.Formatter().parse(texts[k]) if s} for k in ("en", "zh")
        ]
        assert slots[0] == slots[1]


@pytest.mark.parametrize("who", ["5", None])
async def test_every_command_answers_without_an_argument(world, who):
    for name, _ in menu("en", for_owner=True):
        assert await world.ask(who, f"/{name}", GROUP)


@pytest.mark.parametrize(
    ("locale", "opening"),
    [("zh-hans", "我不认识"), ("zh-TW", "我不認識"), ("en-GB", "I don't know")],
)
async def test_the_bots_own_messages_follow_the_clients_language(world, locale, opening):
    assert (await world.ask("5", "/frobnicate", locale=locale)).startswith(opening)


async def test_with_another_client_language_they_follow_what_the_person_writes(world):
    await world.say("5", "今天真開心", locale="fr")
    assert "開始" in await world.ask("5", "/reset", locale="fr")


async def test_consent_is_asked_once_and_only_in_private(world):
    first, second = [(await world.say("5", "hello")).response for _ in range(2)]
    assert [b.command for b in first.then.buttons] == ["/learn off", "/learn here", "/learn share"]
    assert second.then is None
    assert (await world.say("6", "hello", GROUP)).response.then is None


async def test_sentiment_bolds_the_deciding_words_of_a_text_or_a_quote(world):
    said = await world.say("5", "😀<b> the food was terrible", GROUP, addressed=False)
    response = (await world.say("6", "/sentiment", GROUP, quote=said.message)).response
    assert "Negative" in response.text
    assert response.text.endswith(said.message.text)
    assert "terrible" in [response.text[span.start : span.end] for span in response.spans]
    assert "won't guess" in await world.ask("5", "/sentiment Привет, как дела")


async def test_mood_is_a_picture_and_a_line_about_the_asker_alone(world):
    for text in ("I love this", "what a wonderful day"):
        await world.say("5", text, GROUP)
    await world.say("6", "I hate everything", GROUP)
    response = (await world.say("5", "/mood", GROUP)).response
    assert "2 positive, 0 neutral, 0 negative" in response.text
    assert Image.open(io.BytesIO(response.attachment.content)).size == (800, 450)


async def test_a_lesson_replaces_the_old_answer_in_its_chat_alone(world):
    await world.say("5", "/teach 你们几点开门 | 八点")
    await world.say("5", "/teach 你们几点开门？｜九点")
    assert await world.ask("5", "你们几点开门") == await world.ask("5", "请问啥时候开门") == "九点"
    assert await world.ask("6", "你们几点开门") != "九点"
    listed = await world.ask("5", "/taught")
    assert "九点" in listed
    assert "八点" not in listed
    await world.say("5", "/unteach 你们几点开门")
    assert await world.ask("5", "你们几点开门") != "九点"


async def test_teaching_in_reply_to_the_bot_corrects_that_answer(world):
    said = await world.say("5", "who runs the club")
    await world.say("5", "/teach The committee.", quote=said.reply)
    assert await world.ask("5", "who runs the club?") == "The committee."


async def test_in_a_group_admins_teach_until_they_open_it(world):
    assert "admins" in await world.ask("5", "/teach ping | pong", GROUP)
    assert "admins" in await world.ask("5", "/settings teach everyone", GROUP)
    await world.say("6", "/settings teach everyone", GROUP, admin=True)
    await world.say("5", "/teach ping | pong", GROUP)
    assert await world.ask("7", "ping", GROUP) == "pong"
    assert "admins" in await world.ask("7", "/unteach ping", GROUP)


async def test_nobody_can_teach_with_words_that_are_not_theirs_to_give(world):
    other = await world.say("5", "my secret plan", GROUP)
    forward = await world.say("6", "a forwarded line", GROUP, forwarded=True)
    for quote in (other.message, other.reply, forward.message):
        assert "hasn't agreed" in await world.ask("6", "/teach ok", GROUP, admin=True, quote=quote)
    assert await pairs_of(world.store, f"telegram:{GROUP}") == []
    assert "not something" in await world.ask("6", "/teach hi | fuck you")


async def test_small_talk_marked_bad_is_not_given_to_that_message_again(world):
    first = await world.say("6", "good morning", GROUP)
    await world.react("6", first.reply, False, GROUP)
    second = await world.ask("7", "Good morning!", GROUP)
    await world.say("7", "/bad", GROUP)
    assert second != first.text
    assert await world.ask("8", "good morning", GROUP) not in (first.text, second)


async def test_a_reply_marked_good_is_kept_only_with_consent(world):
    await world.say("5", "tell me a joke")
    assert "haven't stored" in await world.ask("5", "/good")
    await world.say("5", "/learn here")
    joke = await world.ask("5", "tell me a joke")
    await world.say("5", "/good")
    assert [pair.reply for pair in await pairs_of(world.store, "telegram:5")] == [joke]


async def test_only_consenting_members_talk_is_logged_and_recalled(world):
    for who in ("5", "6"):
        await world.say(who, "/learn here", GROUP)
    await world.say("5", "周五在哪里聚餐？", GROUP, addressed=False)
    await world.say("6", "老地方火锅店", GROUP, addressed=False)
    asked = await world.say("5", "钥匙放在哪里了？", GROUP, addressed=False)
    await world.say("7", "在花盆下面", GROUP, addressed=False, quote=asked.message)
    await world.say("6", "今天真热", GROUP, addressed=False)
    assert await world.store.log.size() == 4
    assert await world.ask("8", "周五去哪聚餐", GROUP) == "老地方火锅店"
    assert await world.ask("8", "钥匙放在哪里了？", GROUP) not in ("在花盆下面", "今天真热")


async def test_the_bot_joins_in_only_when_allowed_and_sure(world, monkeypatch):
    monkeypatch.setattr(replying.random, "random", lambda: 0.0)
    assert await world.ask("5", "good morning", GROUP, addressed=False) is None
    await world.say("6", "/settings join rarely", GROUP, admin=True)
    assert await world.ask("5", "good morning", GROUP, addressed=False)
    assert (
        await world.ask("5", "the flange torque is spec'd per ISO", GROUP, addressed=False) is None
    )
    assert await world.store.log.size() == 1


async def test_why_names_the_source_and_gives_only_owners_the_id(world):
    await world.say("5", "/teach ping | pong", GROUP, admin=True)
    said = await world.say("6", "ping", GROUP)
    assert await world.ask("6", "/why", GROUP) == (
        "Someone taught me that in this chat. I was 100% sure.\nIt answers the question: ping (#1)"
    )
    assert "myna corpus drop p1" in await world.ask(OWNER, "/why", GROUP, quote=said.reply)


async def test_reset_clears_the_context(world):
    await world.say("5", "hello")
    await world.say("5", "/reset")
    assert await world.context("5") == []


async def test_a_message_handled_twice_is_logged_once(world):
    message = Message("m", chat_of("5", None), Person("telegram:5"), "tell me a joke")
    first, second = [await world.conversation.handle(message) for _ in range(2)]
    assert (first.text, first.turn) == (second.text, second.turn)
    assert await world.store.log.size() == 2


async def test_mydata_is_private_and_holds_nobody_elses_words(world):
    await world.say("5", "/teach ping | words of five", GROUP, admin=True)
    await world.say("6", "ping", GROUP)
    assert (await world.say("6", "/mydata", GROUP)).response.attachment is None
    copy = json.loads((await world.say("6", "/mydata")).response.attachment.content)
    assert [message["text"] for message in copy["messages"]] == ["ping"]


async def test_owners_commands_show_anyone_else_their_id(world):
    assert "Your id is 5" in await world.ask("5", "/stats")
    await world.say("5", "hi")
    assert "Logged turns: 2" in await world.ask(OWNER, "/stats")


async def test_a_blocked_persons_lessons_fall_silent_until_unblocked(world):
    await world.share("5", "ping | pong")
    await world.say(OWNER, "/block 5")
    assert await world.ask("5", "ping") is None
    assert "encrypted" in await world.ask("5", "/privacy")
    assert await world.store.review.waiting() == []
    await world.say(OWNER, "/block 5 off")
    assert await world.ask("5", "ping") == "pong"


async def test_old_log_rows_expire_as_privacy_says(world, monkeypatch):
    await world.say("5", "hello")
    monkeypatch.setenv("MYNA_STORAGE__KEEP_DAYS", "2")
    later = time.time() + 3 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    await world.restart()
    assert await world.store.log.size() == 0
    assert "for 2 days" in await world.ask("5", "/privacy")


async def test_marking_a_lesson_good_keeps_it_and_unteaching_removes_its_copies(world):
    await world.say("5", "/learn here")
    await world.say("5", "/teach 你们几点开门 | 九点")
    for question in ("你们几点开门", "请问啥时候开门", "你们几点开门"):
        assert await world.ask("5", question) == "九点"
        await world.say("5", "/good")
    await world.say("5", "/unteach 你们几点开门")
    assert await pairs_of(world.store, "telegram:5") == []
    assert await world.ask("5", "请问啥时候开门") != "九点"


async def test_teaching_over_a_published_lesson_takes_it_out_of_other_chats(world):
    await world.share("5", "ping | old")
    await world.approve_all()
    await world.publish()
    assert await world.ask("6", "ping") == "old"
    await world.say("5", "/teach ping | new")
    assert await world.ask("6", "ping") not in ("old", "new", None)


async def test_a_blocked_person_can_neither_replace_nor_reject_a_lesson(world):
    await world.say("6", "/teach ping | pong", GROUP, admin=True)
    assert "with a person's id" in await world.ask(OWNER, "/block spammer")
    await world.say(OWNER, "/block 5")
    await world.say("5", "/teach ping | spam", GROUP, admin=True)
    await world.say("5", "ping", GROUP)
    await world.say("5", "/bad", GROUP)
    assert await world.ask("7", "ping", GROUP) == "pong"


async def test_what_follows_talk_of_self_harm_is_not_learned(world):
    await world.share("5")
    await world.say("5", "I want to kill myself")
    await world.say("5", "my husband left me")
    assert await world.store.review.waiting() == []
