"""What version 0.1.0 stored opens whole. That version made the archive, with tiny networks."""

import shutil
import tarfile
from pathlib import Path

import pytest

from bot import admin
from nlp import Responder, SentimentAnalyzer
from nlp.corpus import manage
from nlp.settings import Settings
from tests.world import World

ARCHIVE = Path(__file__).parents[1] / "released" / "0.1.0.tar.xz"
GROUP = "-100"


@pytest.fixture(params=["home", "backup"])
async def old(request, indexed, home, tmp_path, monkeypatch):
    monkeypatch.setenv("MYNA_STORAGE__KEY", "released")
    monkeypatch.setenv("MYNA_STORAGE__KEEP_DAYS", "100000")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    if request.param == "home":
        shutil.copytree(tmp_path / "old" / "home", home, dirs_exist_ok=True)
    else:
        await admin.restore(Settings.load(), tmp_path / "old" / "backup.zip")
    async with World() as world:
        yield world


async def test_the_log_lessons_and_peoples_choices_are_kept(old):
    assert await old.store.log.size() == 4
    assert await old.ask("20", "几点开会", GROUP) == "下午三点"
    assert await old.ask("20", "ping", GROUP) == "pong"  # a member had marked it bad
    assert "Language: en" in await old.ask("20", "/settings", GROUP, locale="zh")
    assert "a fresh start" in (await old.say("8", "/mydata")).response.attachment.content.decode()
    assert await old.ask("66", "hello") is None


async def test_what_was_published_stays_approved_and_the_rest_waits(old):
    assert await old.ask("20", "best snack") == "Roasted chestnuts."
    assert await old.ask("20", "seen the quokka", GROUP) == "under the wisteria"  # imported
    assert [pair.reply for pair in await old.store.review.waiting()] == ["Barley tea."]


async def test_the_corpus_is_sorted_into_answers_and_dialog(old):
    listed = await manage.list_sources(old.settings)
    assert [source.kind for source in listed] == ["answers", "dialog", None]
    assert await old.ask("20", "When does the library close?") == "At nine."
    assert await old.ask("21", "Who goes there?") == "A friend."
    assert await old.ask("21", "A friend.") != "Prove it."  # dropped


async def test_the_trained_models_still_serve(old, monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__STARTER", "false")
    monkeypatch.setenv("MYNA_REPLIES__MIN_CONFIDENCE", "0")

    def written():
        return Responder.load(mode="generate").reply(["good evening"]).text.lower()

    assert SentimentAnalyzer.load().analyze(["money back"])[0].label == "refund"
    assert written().startswith("tuned model")
    await old.say("7", "/forget yes")
    assert written().startswith("base model")
