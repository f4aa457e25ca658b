import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from nlp.corpus import sources
from nlp.corpus.published import Published
from nlp.encoder.bilstm import load_encoder
from nlp.errors import NlpError
from nlp.reply import PairId
from nlp.retrain import base, job
from nlp.retrain.mix import TrainingMix
from nlp.retrain.options import Options
from nlp.retrain.outcome import Status, describe
from nlp.seq2seq.model import Seq2Seq
from nlp.settings import Settings
from nlp.text.vocabulary import SCORING, WRITING

pytestmark = pytest.mark.slow

FAQ = [("<script>where is the zorblat", "Behind the quuxen shed."), ("几点开门", "早上九点")]
DIALOGS = [[f"ask {n}", f"tell {n}", f"end {n}"] for n in range(1000)]


@pytest.fixture(autouse=True)
def without_starter(monkeypatch):
    """It would be most of the training."""
    monkeypatch.setenv("MYNA_REPLIES__STARTER", "false")


def add(home, dialogs=FAQ, name="faq.txt"):
    return sources.add(home, Path(name), dialogs)[0]


def plan(learned=None, most=1e9):
    return TrainingMix.plan(Settings.load(), learned or {}, False, most)


def test_held_out_dialogs_and_dropped_pairs_are_never_trained_on(home):
    add(home, DIALOGS)
    sources.drop(home, PairId.of_text("ask 1", "tell 1"), "tell 1")
    trained, held_out = list(plan().exchanges()), plan().held_out()
    numbers = [{each.reply.split()[1] for each in side} for side in (trained, held_out)]
    assert 20 < len(numbers[1]) == 1000 - len(numbers[0]) < 100
    assert numbers[0].isdisjoint(numbers[1])
    assert "tell 1" not in {each.reply for each in trained}
    assert {each.task for each in trained} == {WRITING, SCORING}
    assert {each.before for each in trained if each.reply.startswith("end")} > {"", "ask 2"}


def test_a_corpus_too_large_for_the_time_is_sampled_from_end_to_end(home):
    add(home, DIALOGS)
    numbers = [int(each.reply.split()[1]) for each in plan(most=400).exchanges()]
    assert 340 < len(numbers) <= 402
    assert max(numbers) > 980


def test_a_file_learned_before_is_only_rehearsed(home):
    old = add(home, [(f"q{n}", f"a{n}") for n in range(20_000)], "old.txt")
    add(home)
    assert plan({old.fingerprint: 1.0}).pairs < plan().pairs / 10


async def live_base(world):
    return Seq2Seq(
        (await Published.live(world.store)).base_path(world.settings.home), load_encoder()
    )


async def test_a_faq_is_learned_published_and_reported_with_nothing_personal(world, home):
    add(home)
    await world.share("5", "best snack | Roasted flimflams.")
    assert (await world.retrain()).status is Status.PUBLISHED
    known = (await live_base(world)).vocabulary.ids
    assert "quuxen" in known
    assert "flimflams" not in known
    assert not list(home.glob("checkpoints/*/*"))
    (report,) = (path.read_text("utf-8") for path in home.glob("reports/*.html"))
    assert report.count("<svg") == 2
    assert "&lt;script&gt;where is the zorblat" in report
    assert "snack" not in report
    assert "flimflams" not in report.lower()


def test_training_starts_again_from_the_shipped_model_once_a_learned_file_is_removed(home):
    first = add(home)
    files = {first.fingerprint: first.origin}
    learned = SimpleNamespace(folder=SimpleNamespace(settings={"files": files}))
    edited = add(home, FAQ[:1])
    assert not base._has_lost_a_file(learned, Settings.load())
    sources.remove(home, edited)
    assert base._has_lost_a_file(learned, Settings.load())


async def test_a_worse_base_is_explained_and_not_kept_or_trained_again(world, home, monkeypatch):
    def spoil(network, *_):
        torch.nn.init.normal_(network.softmax.head.weight, std=10)
        runs.append(network)
        return {"training": [(1, 9.0)], "held-out": []}

    runs = []
    monkeypatch.setattr(base, "train", spoil)
    add(home)
    assert "cost more than it gained" in describe(await world.retrain())
    await world.retrain()
    assert len(runs) == 1
    assert await world.store.releases.live() is None
    assert not list(home.glob("models/base/*"))


async def test_a_file_that_the_time_cut_short_is_gone_on_with(world, home, monkeypatch):
    add(home, DIALOGS)
    with monkeypatch.context() as short_of_time:
        short_of_time.setattr(base, "most_pairs", lambda _: 900)
        await world.retrain()
    (share,) = (await live_base(world)).folder.settings["unfinished"].values()
    assert 0.3 < share < 0.6
    assert (await world.retrain()).status is Status.PUBLISHED
    assert (await live_base(world)).folder.settings["unfinished"] == {}


async def test_a_vectors_model_from_scratch_can_be_tuned_and_served(world, home, monkeypatch):
    pytest.importorskip("gensim")
    monkeypatch.setattr(base, "_FEWEST_STEPS_FROM_SCRATCH", 1)
    add(home)
    await world.share("5", "best snack | Roasted chestnuts.")
    await world.approve_all()
    await job.retrain(world.settings, world.store, Options(from_scratch=True, output="vectors"))
    assert (await live_base(world)).folder.settings["shape"]["output"] == "vectors"
    assert await world.ask("9", "best snack") == "Roasted chestnuts."


async def test_from_scratch_needs_something_to_train_on(world):
    with pytest.raises(NlpError, match="nothing to train on"):
        await job.retrain(world.settings, world.store, Options(from_scratch=True))


def test_ctrl_c_leaves_no_traceback_and_two_processes_resume_the_run(home):
    add(home, DIALOGS[:400])
    first = subprocess.Popen(
        [sys.executable, "-m", "nlp.retrain"], stderr=subprocess.PIPE, text=True
    )
    next(line for line in first.stderr if "held-out loss" in line)
    first.send_signal(signal.SIGINT)
    assert first.communicate()[1].endswith("Stopped. The same command goes on from here.\n")
    assert first.returncode == 130
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = f"torch.distributed.run --master-addr 127.0.0.1 --master-port {port}"
    second = subprocess.run(
        [sys.executable, "-m", *torchrun.split(), "--nproc-per-node", "2", "-m", "nlp.retrain"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
        capture_output=True,
        text=True,
    )
    assert second.returncode == 0, second.stderr
    assert second.stdout.count("Published") == 1
    assert "Resuming" in second.stderr
    assert "Training  1" not in second.stderr
