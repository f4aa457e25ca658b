import errno
import subprocess
import sys

import pytest
import torch

from nlp.errors import NlpError
from nlp.retrain import job, tune
from nlp.retrain.lock import retrain_lock
from nlp.retrain.outcome import Status, describe
from nlp.starter import situations
from nlp.text.normalize import canonical
from nlp.text.vocabulary import WRITING
from nlp.training import export
from storage.backup import back_up, restore
from storage.errors import ErasedMeanwhile
from storage.settings import TUNED_MODELS

pytestmark = pytest.mark.slow

QUESTION, ANSWER = "社团的吉祥物是什么", "一只戴帽子的企鹅"


@pytest.fixture
async def sharing(world):
    await world.share("5", f"{QUESTION} | {ANSWER}")
    await world.share("6", "when is game night | Every other Friday.")
    await world.approve_all()
    return world


async def is_shared(world):
    return await world.ask("9", "咱们社团吉祥物是啥") == ANSWER


def tuned_models(home):
    return list((home / TUNED_MODELS).glob("*"))


async def test_with_nothing_to_learn_it_gives_the_counts_and_the_next_step(world):
    await world.say("5", "/learn here")
    await world.say("5", "/teach ping | pong")
    said = describe(await world.retrain())
    assert "Took 0 dialogs from the log and left 1.\n  1 for their own chat only" in said
    assert "off 0, here 1, share 0" in said
    assert "/learn share" in said


async def test_a_handful_of_pairs_is_published_once_and_can_be_rolled_back(sharing, home):
    assert (await job.preview(sharing.settings, sharing.store)).taken[0].reply == ANSWER
    assert not await is_shared(sharing)
    await sharing.retrain()
    assert await is_shared(sharing)
    assert "in service already" in describe(await sharing.retrain())
    await job.roll_back(sharing.settings, sharing.store)
    assert not await is_shared(sharing)
    assert tuned_models(home) == []


async def test_a_worse_model_is_not_published_and_neither_are_its_pairs(sharing, home, monkeypatch):
    def spoil(network, *_):
        torch.nn.init.normal_(network.mix.weight)
        return {"training": [(1, 9.0)]}

    monkeypatch.setattr(tune, "train", spoil)
    monkeypatch.setattr(tune, "_hold_back", lambda *_: None)
    assert (await sharing.retrain()).status is Status.WORSE
    assert not await is_shared(sharing)
    assert tuned_models(home) == []


async def test_a_model_that_scores_well_but_cannot_write_is_refused(sharing, monkeypatch):
    def mute(network, *_):
        network.embedding.weight.data[WRITING] = 10 * torch.randn(network.shape.width)
        return {"training": [(1, 9.0)]}

    monkeypatch.setattr(tune, "train", mute)
    monkeypatch.setattr(tune, "_hold_back", lambda *_: None)
    outcome = await sharing.retrain()
    assert outcome.status is Status.WORSE
    assert any(each.is_worse for each in outcome.figures if "unseen phrasings" in each.name)


async def test_pairs_that_would_take_over_everyday_talk_are_refused(world):
    for number, situation in enumerate(situations()):
        prompt = situation.trained_prompts[0]
        await world.share(
            str(100 + number % 20), f"{prompt} | {situations()[number - 7].replies[0]}"
        )
    outcome = await world.retrain()
    assert outcome.status is Status.WORSE
    assert any(each.is_worse for each in outcome.figures if "someone's own" in each.name)


async def test_forgetting_outlives_a_restart_a_rollback_and_a_restore(sharing, home, tmp_path):
    await sharing.retrain()
    await sharing.share("7", "best snack | Roasted chestnuts.")
    await sharing.retrain()
    assert await is_shared(sharing)
    back_up(home, tmp_path / "before.zip")
    await sharing.say("5", "/forget")
    assert await is_shared(sharing)
    await sharing.say("5", "/forget yes")
    for step in (
        sharing.restart,
        lambda: job.roll_back(sharing.settings, sharing.store),
        lambda: restore(home, tmp_path / "before.zip", sharing.settings.storage, canonical),
        sharing.restart,
    ):
        assert ANSWER not in [t.text for t in await sharing.context("9")]
        assert not await is_shared(sharing)
        assert tuned_models(home) == []
        await step()
    assert await sharing.ask("9", "when is game night") == "Every other Friday."


async def test_lowering_consent_keeps_a_lesson_to_its_own_chat(sharing, home):
    await sharing.retrain()
    await sharing.say("9", "/learn share")
    assert await is_shared(sharing)
    await sharing.say("9", "/good")
    await sharing.say("5", "/learn here")
    assert not await is_shared(sharing)
    assert tuned_models(home) == []
    assert ANSWER not in [pair.reply for pair in await sharing.store.review.approved()]
    assert await sharing.ask("5", QUESTION) == ANSWER


async def test_a_retrain_under_way_cannot_publish_someone_who_was_forgotten(
    sharing, home, monkeypatch
):
    publish = sharing.store.releases.publish

    async def forget_first(*arguments):
        await sharing.say("5", "/forget yes")
        await publish(*arguments)

    monkeypatch.setattr(sharing.store.releases, "publish", forget_first)
    with pytest.raises(ErasedMeanwhile):
        await sharing.retrain()
    assert not await is_shared(sharing)
    assert tuned_models(home) == []


async def test_a_full_disk_leaves_the_old_model_in_service(sharing, home, monkeypatch):
    def fill_up(path, *_):
        path.mkdir()
        (path / "weights.safetensors").write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(export, "write_folder", fill_up)
    with pytest.raises(OSError, match="No space"):
        await sharing.retrain()
    assert await sharing.store.releases.live() is None
    assert tuned_models(home) == []


KILLED_AT = """
import os, runpy, nlp.retrain.compare, nlp.retrain.tune, nlp.seq2seq.finish, storage.releases
nlp.retrain.tune.train = nlp.retrain.tune._hold_back = lambda *_: None
nlp.retrain.compare._PROMPTS = nlp.seq2seq.finish._SAMPLE = 5
{} = lambda *_: os.kill(os.getpid(), 9)
runpy.run_module("nlp.retrain", run_name="__main__")
"""


async def test_a_killed_retrain_leaves_the_old_model_and_the_next_one_works(sharing, home):
    stages = (
        "nlp.retrain.tune.train",
        "nlp.seq2seq.finish.amend_settings",
        "storage.releases.bump_revision",
    )
    for stage in stages:
        assert subprocess.run([sys.executable, "-c", KILLED_AT.format(stage)]).returncode == -9
        assert await sharing.store.releases.live() is None
        assert not await is_shared(sharing)
    await sharing.retrain()
    assert await is_shared(sharing)
    assert len(tuned_models(home)) == 1


async def test_one_retrain_runs_at_a_time(world, home):
    with retrain_lock(home), pytest.raises(NlpError, match="Another retrain"):
        await world.retrain()
