"""Lessons as an admin manages them, and as a group hears them."""

import csv
import io

import pytest

from bot.commands.teaching import CONFIRM
from bot.events import Media, Span, Upload
from tests.world import pairs_of

GROUP = "-100"
REFUND, FORM = "How do I get a refund?", "Fill in the form on the returns page."


@pytest.fixture
def teach(world):
    async def as_admin(text, **fields):
        return await world.say("5", f"/teach {text}".strip(), GROUP, admin=True, **fields)

    return as_admin


def upload(name, content):
    async def read():
        return content

    return Upload(name, len(content), read)


async def test_one_lesson_answers_its_rewording_outright(world):
    await world.say("5", "/teach 几点开会 | 下午三点")
    assert await world.ask("5", "会议几点开始") == "下午三点"


async def test_a_group_is_told_which_question_a_reworded_one_matched(world, teach):
    await teach(f"{REFUND} | {FORM}")
    await teach("输麻了 | 菜就多练")
    assert await world.ask("6", "how can I get my money back", GROUP) == f"{REFUND}\n{FORM}"
    assert await world.ask("6", "how do i get a refund", GROUP) == FORM
    assert await world.ask("7", "又输麻了", GROUP) == "菜就多练"


async def test_an_edit_changes_every_phrasing(world, teach):
    await teach(f"{REFUND} | {FORM}\n/teach 怎么退款 | #1\n/teach money back | {FORM}")
    assert "1. How do I get a refund? (+2)" in await world.ask("6", "/taught", GROUP)
    await teach("#1 | Write to the desk.")
    for question in (REFUND, "怎么退款", "money back"):
        assert (await world.ask("6", question, GROUP)).endswith("Write to the desk.")


async def test_taught_searches_and_shows_one_lesson_whole(world, teach):
    await teach(f"{REFUND} | {FORM * 5}\n/teach ping | pong")
    assert FORM * 5 in await world.ask("6", "/taught refund", GROUP)
    assert "ping" not in await world.ask("6", "/taught #1", GROUP)


async def test_an_offer_of_several_has_buttons_and_takes_a_number(world, teach):
    await teach(
        "How do I reset my password? | Use the link.\n/teach How do I reset my router? | Pin"
    )
    offer = await world.say("6", "how do I reset", GROUP)
    labels = [button.label for button in offer.response.buttons]
    number = next(label[0] for label in labels if "router" in label)
    assert await world.ask("6", number, GROUP, quote=offer.reply) == "Pin"


async def test_answers_mode_answers_unasked_and_makes_no_small_talk(world, teach):
    await teach(f"{REFUND} | {FORM}")
    await world.say("5", "/settings mode answers", GROUP, admin=True)
    assert await world.ask("6", REFUND, GROUP, addressed=False) == FORM
    assert await world.ask("6", "good morning", GROUP, addressed=False) is None
    assert "don't have an answer" in await world.ask("6", "good morning", GROUP)


async def test_correcting_the_bot_edits_the_lesson_and_stores_nothing_of_the_asker(world, teach):
    await teach(f"{REFUND} | {FORM}")
    said = await world.say("6", "how can I get my money back", GROUP)
    await teach("Write to the desk.", quote=said.reply)
    (pair,) = await pairs_of(world.store, f"telegram:{GROUP}")
    assert (pair.prompt, pair.reply) == (REFUND, "Write to the desk.")


async def test_an_admin_can_take_an_askers_question_as_their_own(world, teach):
    said = await world.say("6", "who runs the club", GROUP)
    asked = await teach("The committee.", quote=said.reply)
    assert await pairs_of(world.store, f"telegram:{GROUP}") == []
    await world.say("5", CONFIRM, GROUP, admin=True, quote=asked.reply)
    await world.say("6", "/forget yes")
    assert await world.ask("7", "who runs the club", GROUP) == "The committee."


async def test_a_bare_mention_answers_the_question_that_it_replies_to(world, teach):
    await teach(f"{REFUND} | {FORM}")
    asked = await world.say("6", REFUND, GROUP, addressed=False)
    assert await world.ask("7", "", GROUP, quote=asked.message) == FORM


async def test_an_answer_comes_back_with_its_links_lines_and_picture(world, teach):
    text, photo = "/teach docs | Read\n  this page", Media("photo", "file-1")
    link = Span(text.index("this"), len(text), "text_link", "https://example.test")
    await teach(text.removeprefix("/teach "), spans=(link,), media=photo)
    response = (await world.say("6", "docs", GROUP)).response
    assert (response.text, response.media) == ("Read\n  this page", photo)
    assert response.spans == (Span(7, 16, "text_link", "https://example.test"),)


async def test_lessons_go_out_as_a_safe_file_and_come_back_the_same(world, teach):
    rows = 'question,question2,answer\n=1+1,two,"@SUM(A1)\nsecond line"\n几点开门,,早上九点\n'
    assert "file: 2" in (await teach("", upload=upload("faq.csv", rows.encode("gbk")))).text
    file = (await world.say("5", "/taught export", GROUP, admin=True)).response.attachment
    cells = [
        cell for row in csv.reader(io.StringIO(file.content.decode("utf-8-sig"))) for cell in row
    ]
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    await world.say("7", "/teach", upload=upload(file.name, file.content))
    assert await world.ask("7", "=1+1") == await world.ask("7", "two") == "@SUM(A1)\nsecond line"


async def test_an_unreadable_or_members_file_teaches_nothing(world, teach):
    assert "no answer" in (await teach("", upload=upload("a.csv", b"q,a\nhi,ho\nwhy,\n"))).text
    assert "admins" in await world.ask("6", "/teach", GROUP, upload=upload("a.csv", b"hi,ho"))
    assert await pairs_of(world.store, f"telegram:{GROUP}") == []
