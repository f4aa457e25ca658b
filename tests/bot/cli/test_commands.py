import asyncio
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bot.settings import Settings
from nlp import NlpError, SentimentAnalyzer, console
from tests.world import World, myna

ROOT = Path(__file__).parents[3]
pytestmark = [pytest.mark.usefixtures("indexed"), pytest.mark.slow]


def test_reply_answers_each_line_and_logs_nothing(home):
    done = myna("reply", "--json", stdin="\ufeff你好\r\n\nthanks a lot")
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply["source"] for reply in replies] == ["recalled", "fallback", "recalled"]
    assert set(replies[0]) == {"text", "source", "confidence", "danger", "matched", "suggestions"}
    assert not (home / "myna.db").exists()


def test_sentiment_labels_each_line():
    done = myna("sentiment", "--json", stdin="真讨厌\nI love it\n几点了\n")
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["label"] for each in found] == ["negative", "positive", "neutral"]
    assert [word["word"] for word in found[1]["words"]] == ["I", "love", "it"]
    assert "\x1b" not in myna("sentiment", "good\x1b[2J").stdout


def test_without_a_token_it_chats_and_the_admin_can_forget_the_chat():
    done = myna(stdin="你好\n/teach ping | [red]pong\nping\n")
    assert done.stdout.splitlines()[2:] == ["[red]pong"]
    assert "@BotFather" in done.stderr
    assert "/learn share" in done.stderr
    assert "4 messages, 1 learned pairs" in myna("forget", "terminal").stdout


def test_serving_never_imports_the_training_stack():
    code = (
        "import sys, nlp, bot.cli.main, bot.terminal, bot.telegram.serve;"
        "nlp.Responder.load().reply(['hi']); print({'torch', 'gensim', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_training_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(console, "find_spec", lambda _: None)
    with pytest.raises(NlpError, match=r"\[train\].*CPU-only"):
        console.require_training()


def test_own_labels_serve_until_reset(tmp_path):
    things = ["my order", "the parcel", "this lamp", "our table", "the blue shirt", "your gift"]
    rows = [f"where is {thing},delivery\nI want a refund for {thing},refund\n" for thing in things]
    (tmp_path / "rows.csv").write_text("text,label\n" + "".join(rows))
    done = myna("train-sentiment", "rows.csv")
    assert "Confusion matrix" in done.stdout, done.stderr
    assert SentimentAnalyzer.load().analyze(["refund the chair please"])[0].label == "refund"
    myna("train-sentiment", "--reset")
    assert SentimentAnalyzer.load().labels == ["negative", "neutral", "positive"]


def test_evaluate_prints_every_figure(tmp_path):
    lines = (ROOT / "nlp/rebuild/chats/zh_friends_1.txt").read_text("utf-8").splitlines()[1:31]
    (tmp_path / "pairs.jsonl").write_text("\n".join(json.dumps(x.split(" | ")) for x in lines))
    figures = json.loads(myna("evaluate", "pairs.jsonl", "--json").stdout)
    assert figures["perplexity"] > 1
    assert figures["true reply first among 20"] > 0.15
    assert {"distinct-1", "distinct-2", "fallback rate", "latency p95 ms"} < set(figures)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            '[telegram]\ntokn = "1:secret"',
            "no setting telegram.tokn (in config.toml). Did you mean telegram.token?",
        ),
        ("[replys]\nmode = 'recall'", "Did you mean replies"),
        ("[replies]\nmode = 'secret'", "replies.mode in config.toml is wrong"),
        ("[telegram]\ntoken = 1:secret", "not valid TOML"),
    ],
)
def test_a_bad_setting_gives_one_line_without_its_value(tmp_path, config, message):
    (tmp_path / "config.toml").write_text(config)
    done = myna("reply", "hi")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert message in done.stderr.replace(f"{tmp_path}/", "")
    assert "secret" not in done.stderr


def test_the_environment_beats_the_file_that_config_names(tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text("[replies]\nname = 'Polly'\nmode = 'generate'")
    monkeypatch.setenv("MYNA_REPLIES__MODE", "recall")
    reply = json.loads(myna("reply", "--config", "other.toml", "--json", "what's your name").stdout)
    assert ("Polly" in reply["text"], reply["source"]) == (True, "recalled")


def test_the_example_config_shows_every_setting_and_its_default():
    text = (ROOT / "config.example.toml").read_text("utf-8")
    everything = tomllib.loads(text.replace("\n#: ", "\n"))
    assert {table: set(keys) for table, keys in everything.items()} == {
        table: set(field.annotation.model_fields) for table, field in Settings.model_fields.items()
    }
    assert Settings(**tomllib.loads(text)).model_dump() == Settings().model_dump()


def test_blocked_words_are_a_list_like_any_other(monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__BLOCKED_WORDS", "turnip,榴莲")
    assert Settings.load().replies.blocked_words == ["turnip", "榴莲"]


def test_review_lists_what_waits_and_an_unattended_retrain_says_how_much():
    async def share():
        async with World() as world:
            await world.share("5", "best snack | Roasted chestnuts.")

    asyncio.run(share())
    assert myna("review").stdout == "p1\tbest snack\tRoasted chestnuts.\n"
    assert "approval: 1." in myna("retrain").stdout
    myna("review", "approve", "p1")
    assert "Took 1 dialogs" in myna("retrain", "--dry-run").stdout
