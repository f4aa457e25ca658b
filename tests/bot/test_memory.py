import json
import time

import pytest

from nlp import Responder
from nlp.encoder.transformers import Embedder


@pytest.mark.parametrize(
    ("told", "asked", "detail"),
    [
        ("my name is Ottoline", "what's my name?", "Ottoline"),
        ("I have a cat called Miso", "do you remember my cat's name?", "Miso"),
        ("I live in Leeds, and you?", "where do I live", "Leeds"),
        ("I work as a baker", "what's my job?", "baker"),
        ("just chilling after class. im jake", "do u remember my name", "jake"),
        ("My daughter Ellie would love that one.", "What's my daughter's name?", "Ellie"),
        ("是啊，我孙子叫乐乐", "考考你，我孙子叫什么名字？", "你说过，你孙子叫乐乐"),
        ("我在深圳写代码", "我在哪个城市来着", "深圳"),
        ("My husband Raj keeps buying plants", "Who is Raj?", "husband"),
        ("my brother Andre owns the place", "whats my brothers name", "Andre"),
        ("我养了只猫，叫年糕", "我的猫叫什么", "年糕"),
        ("我最喜欢吃火锅", "你还记得我喜欢吃什么吗", "火锅"),
    ],
)
async def test_a_fact_is_recalled_when_asked_and_only_to_its_teller(world, told, asked, detail):
    await world.say("5", told, "-1")
    for _ in range(8):
        await world.say("5", "ok", "-1")
    assert detail in await world.ask("5", asked, "-1")
    assert detail not in await world.ask("6", asked, "-1")
    assert detail not in await world.ask("5", asked)


async def test_an_old_fact_is_found_among_many_without_embedding_them_all(world, monkeypatch):
    await world.say("5", "my car is a red Honda")
    for number in range(30):
        await world.say("5", f"my shelf{number} is full")
    embedded, read = [], Embedder.read
    monkeypatch.setattr(
        Embedder, "read", lambda self, texts: embedded.extend(texts) or read(self, texts)
    )
    assert "Honda" in await world.ask("5", "do you remember what car I drive?")
    assert 0 < len(embedded) < 15


async def test_the_bot_does_not_ask_for_what_it_was_just_told(world):
    assert "年糕" in await world.ask("5", "我养了只猫，叫年糕")


async def test_the_name_of_a_place_is_not_taken_for_theirs(world):
    await world.say("5", "I live in a little village called Ashford.")
    assert "Hi, Ashford" not in await world.ask("5", "hello")


async def test_a_correction_replaces_the_fact(world):
    await world.say("5", "I live in Leeds")
    assert "York" in await world.ask("5", "no wait, I live in York")
    assert "Leeds" not in await world.ask("5", "where do I live?")


@pytest.mark.parametrize(("level", "is_kept"), [("off", False), ("here", True)])
async def test_memory_outlives_the_conversation_only_with_consent(
    world, monkeypatch, level, is_kept
):
    await world.say("5", f"/learn {level}")
    await world.say("5", "my name is Ottoline")
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    assert ("Ottoline" in await world.ask("5", "hello")) == is_kept


async def test_mydata_shows_the_memory_and_forget_erases_it(world):
    await world.say("5", "/learn here")
    await world.say("5", "I live in Leeds")
    copy = json.loads((await world.say("5", "/mydata")).response.attachment.content)
    assert [fact["text"] for fact in copy["memory"]] == ["I live in Leeds"]
    await world.say("5", "/forget yes")
    assert "Leeds" not in await world.ask("5", "where do I live?")


@pytest.mark.parametrize("asked", ["what do you know about me?", "what did I say I want?"])
def test_talk_of_danger_is_never_said_back(indexed, asked):
    history = ["I hate myself and want to die", "…", "ok", "…", asked]
    assert "want to die" not in Responder.load().reply(history).text


@pytest.mark.parametrize("name", ["@admin", "evil.com"])
def test_a_handle_or_link_is_no_name(indexed, name):
    assert name not in Responder.load().reply(["hi", "What's your name?", name]).text.lower()
