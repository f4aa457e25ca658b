import time

from bot.events import Button, Media, Response
from bot.telegram import limits
from tests.fake_telegram import ALICE, BOB, GROUP, ME, Refusal, chat_of, user

OLD_GROUP = -4001


async def test_group_talk_is_heard_in_order_but_only_calls_are_stored(myna, telegram, core):
    telegram.say("nice day", BOB, GROUP)
    call = telegram.say("Myna, hello", ALICE, GROUP)
    reply = await telegram.reply()
    assert reply["text"] == "echo hello"
    assert reply["reply_parameters"] == {
        "message_id": call["message_id"],
        "allow_sending_without_reply": True,
    }
    assert [message.text for message in core.heard] == ["nice day", "hello"]
    assert await core.outcomes() == {"answered": 1}


async def test_talk_after_a_waiting_withdrawal_is_not_stored(serving, telegram, core):
    core.opted_in.add(f"telegram:{ALICE}")
    for text in ("before", "/learn off", "after", "Myna, done"):
        telegram.say(text, ALICE, GROUP)
    async with serving():
        await telegram.until(lambda: len(telegram.sent) == 2)
        assert await core.outcomes() == {"no reply needed": 1, "answered": 2}
    assert len(core.heard) == 4


async def test_a_topic_has_its_own_thread_and_gets_its_reply(myna, telegram, core):
    reply = await telegram.ask("Myna, hi", chat=GROUP, is_topic_message=True, message_thread_id=5)
    assert (reply["message_thread_id"], core.heard[0].chat.thread) == (5, "5")


async def test_a_backlog_skips_old_small_talk_in_groups_alone(myna, telegram, core):
    an_hour_ago = int(time.time()) - 3600
    for text, chat in (("Myna, hi", GROUP), ("/help", GROUP), ("hi", ALICE)):
        telegram.say(text, chat=chat, date=an_hour_ago)
    await telegram.until(lambda: len(telegram.sent) == 2)
    assert {reply["text"] for reply in telegram.sent} == {"echo /help", "echo hi"}
    assert await core.outcomes() == {"stale": 1, "answered": 2}


async def test_it_introduces_itself_only_where_it_cannot_hear(serving, telegram):
    async with serving():
        telegram.add_to_group()
        assert (await telegram.ask("/help", chat=GROUP))["text"] == "echo /help"
    telegram.privacy_mode = True
    async with serving():
        telegram.add_to_group(OLD_GROUP, status="administrator")
        telegram.add_to_group()
        assert (await telegram.reply())["text"] == "I am @myna_test_bot"
    assert {reply["chat_id"] for reply in telegram.sent} == {GROUP}


async def test_an_album_gets_one_reply(myna, telegram, core):
    telegram.send_album(3)
    telegram.say("hi")
    await telegram.until(lambda: len(telegram.sent) == 2)
    assert [message.text for message in core.heard] == ["", "hi"]


async def test_a_channels_direct_messages_are_one_chat_for_each_person(myna, telegram, core):
    for topic, who in enumerate((ALICE, BOB), 1):
        place = {"topic_id": topic, "user": user(who)}
        reply = await telegram.ask("hi", who, GROUP, direct_messages_topic=place)
        assert reply["direct_messages_topic_id"] == topic
    assert len({message.chat.id for message in core.heard}) == 2


async def test_a_file_is_fetched_only_when_it_is_read(myna, telegram, core):
    telegram.send_file("faq.csv", b"q,a", "/teach")
    await telegram.reply()
    assert not telegram.calls["getFile"]
    assert await core.heard[0].upload.read() == b"q,a"


async def test_styles_and_a_sticker_come_in_and_go_out_the_same(myna, telegram, core):
    link = {"type": "text_link", "offset": 14, "length": 4, "url": "https://example.test/"}
    await telegram.ask("/teach 😀 | a page", entities=[link])
    said = core.heard[0]
    core.scripts["hi"] = Response(said.text, said.spans, media=Media("sticker", "s1"))
    assert (await telegram.ask("hi"))["entities"] == [link]
    assert (await telegram.reply())["sticker"] == "s1"


async def test_admins_are_asked_of_telegram_and_owners_come_from_settings(serving, telegram, core):
    async def membership(message):
        return Response(f"{await message.is_admin()} {message.sender and message.sender.is_owner}")

    core.scripts["/settings"] = membership
    telegram.admins.add((GROUP, ALICE))
    telegram.faults["getChatMember"].append("html")
    async with serving(owners=f"1,{BOB}"):
        assert (await telegram.ask("/settings", ALICE, GROUP))["text"] == "True False"
        assert (await telegram.ask("/settings", BOB, GROUP))["text"] == "False True"
        anonymous = await telegram.ask("/settings", chat=GROUP, sender_chat=chat_of(GROUP))
        assert anonymous["text"] == "True None"


async def test_a_supergroup_is_the_group_it_was(serving, telegram, core):
    async with serving(allowed_chats=OLD_GROUP):
        telegram.say(chat=GROUP, migrate_from_chat_id=OLD_GROUP)
        assert (await telegram.ask("/help", chat=GROUP))["chat_id"] == GROUP
        keyed = core.store.database.chat
        assert keyed(f"telegram:{GROUP}") == keyed(f"telegram:{OLD_GROUP}")


async def test_a_reply_follows_a_group_that_has_just_moved(myna, telegram):
    telegram.closed_chats[OLD_GROUP] = Refusal(400, "Bad Request", migrate_to_chat_id=GROUP)
    reply = await telegram.ask("/help", chat=OLD_GROUP)
    assert (reply["chat_id"], reply.get("reply_parameters")) == (GROUP, None)


async def test_only_allowed_chats_and_owners_are_served(serving, telegram, core):
    async with serving(allowed_chats=f"[{GROUP}]", owners=ALICE):
        telegram.say("hi", BOB)
        assert (await telegram.ask("hi", ALICE))["chat_id"] == ALICE
        assert (await telegram.ask("/help", BOB, GROUP))["chat_id"] == GROUP
        assert await core.outcomes() == {"chat not allowed": 1, "answered": 2}


async def test_a_flooder_is_cut_off_but_can_still_withdraw(serving, telegram, core, monkeypatch):
    monkeypatch.setattr(limits, "CHAT_GAP", 30)  # so two messages a minute

    async def silent(message):
        return None

    core.scripts = {"spam": silent}
    for text in ["spam"] * 5 + ["/forget"]:
        telegram.say(text, date=6000)
    async with serving(rate_limit=True):
        assert (await telegram.reply())["text"] == "echo /forget"
        assert (await core.outcomes())["too many messages"] == 3


async def test_a_press_is_the_pressers_own_command_and_answered_to_them(myna, telegram, core):
    core.scripts["/learn"] = Response("Choose", buttons=(Button("Here", "/learn here"),))
    offer = (await telegram.ask("/learn", ALICE, GROUP))["message"]
    telegram.press("/teach a | b", offer, BOB)
    telegram.press("/learn here", offer, BOB)
    await telegram.until(lambda: telegram.calls["answerCallbackQuery"])
    assert [(m.text, m.sender.id) for m in core.heard[1:]] == [("/learn here", f"telegram:{BOB}")]
    assert telegram.calls["answerCallbackQuery"][0]["text"] == "echo /learn here"
    assert await core.outcomes() == {"answered": 2}
    assert len(telegram.sent) == 1


async def test_a_press_too_old_for_an_alert_gets_a_message(myna, telegram):
    telegram.faults["answerCallbackQuery"].append(Refusal(400, "Bad Request: query is too old"))
    telegram.press("/learn off", telegram.message("Choose", chat=GROUP) | {"from": ME})
    assert (await telegram.reply())["text"] == "echo /learn off"


async def test_thumbs_reach_the_core_and_other_reactions_do_not(myna, telegram, core):
    reply = (await telegram.ask("hi"))["message"]
    for emoji in "🔥👍👎":
        telegram.react(emoji, reply)
    await telegram.until(lambda: len(core.reactions) == 2)
    person, marked = f"telegram:{ALICE}", str(reply["message_id"])
    assert core.reactions == [(person, marked, True), (person, marked, False)]


async def test_the_menu_is_registered_in_each_language(myna, telegram):
    await telegram.until(lambda: len(telegram.calls["setMyCommands"]) == 2)
    default, chinese = telegram.calls["setMyCommands"]
    assert (default.get("language_code"), chinese["language_code"]) == (None, "zh")
    assert default["commands"] != chinese["commands"]
