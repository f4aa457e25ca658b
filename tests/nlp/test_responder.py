from pathlib import Path

import pytest

from nlp import NlpError, Responder
from nlp.corpus import indexes, sources
from nlp.starter import situations
from nlp.text.cues import LAUGHTER
from nlp.text.normalize import canonical

pytestmark = pytest.mark.usefixtures("indexed")


@pytest.fixture
def add(home):
    def add_source(*dialogs, kind=None):
        sources.add(home, Path(str(len(sources.sources(home)))), dialogs, kind=kind)

    return add_source


def say(*history, mode=None):
    return Responder.load(mode=mode).reply(history)


def situation(key):
    return next(each for each in situations() if each.key == key)


@pytest.mark.parametrize("message", ["我的猫死了", "my cat died last night", "我被公司开除了"])
def test_bad_news_gets_a_real_answer_and_no_laughter(message):
    reply = say(message)
    assert reply.source != "fallback"
    assert not LAUGHTER.search(reply.text)


@pytest.mark.parametrize(
    ("message", "encoding"),
    [
        ("今天好累啊", "gb2312"),
        ("今天上班好累，真的受不了這樣", "big5"),
        ("so tired today", "ascii"),
    ],
)
@pytest.mark.parametrize("mode", ["hybrid", "recall", "generate"])
def test_the_reply_is_in_the_language_and_script_of_the_message(message, encoding, mode):
    reply = say(message, mode=mode)
    letters = "".join(filter(str.isalpha, reply.text))
    assert letters.isascii() == message.isascii()
    assert letters.encode(encoding, "ignore").decode(encoding) == letters
    assert reply.source != {"recall": "generated", "generate": "recalled"}.get(mode)
    assert reply.source != "fallback"


def test_an_added_pair_answers_at_once_and_wins_over_the_starter(add):
    add(["你叫什么名字", "本店小助手"], ["how do I get my money back", "Use the form."])
    assert say("你叫什么名字？").text == say("请问你的名字是啥").text == "本店小助手"
    assert say("can i have my money refunded").text == "Use the form."
    assert say("i adopted a puppy").text != "Use the form."


def test_a_large_dialog_corpus_gives_only_what_many_like_prompts_got(add, monkeypatch):
    monkeypatch.setattr(indexes, "_MOST_SCANNED", 1)
    monkeypatch.setattr("nlp.talk.recall._SMALL_CORPUS", 1)
    usual = ([f"第{n}场", "天王盖地虎", "宝塔镇河妖", "好"] for n in range(12))
    add(["开场", "我饿了", "蚊子在隔壁房间看缩微胶片"], *usual)
    assert "蚊子" not in say("我饿了").text
    assert say("天王盖地虎").text == "宝塔镇河妖"


def test_in_a_large_file_of_pairs_a_prompt_given_word_for_word_gets_its_reply(add, monkeypatch):
    monkeypatch.setattr(indexes, "_MOST_SCANNED", 1)
    monkeypatch.setattr("nlp.talk.recall._SMALL_CORPUS", 1)
    add(["图书馆几点关门", "晚上九点"], ["食堂在哪里", "在东门"], kind=sources.SourceKind.DIALOG)
    assert say("图书馆几点关门？").text == "晚上九点"


def test_a_script_that_the_models_lack_is_matched_by_its_words(add):
    add(["где находится офис", "На Невском"], ["сколько стоит билет", "Сто рублей"])
    assert "Сто рублей" in say("а сколько стоит один билет").text
    assert say("доброе утро друзья").source == "fallback"


def test_why_follows_the_turn_before_it(add):
    add(["a", "今天不去了", "为什么", "下雨了"], ["b", "我不吃了", "为什么", "太饱了"])
    assert say("去吗", "今天不去了", "为什么？").text == "下雨了"
    assert say("吃吗", "我不吃了", "为什么？").text == "太饱了"


def test_a_follow_up_is_given_only_after_its_situation():
    name = situation("zh/bot/name")
    praise = name.follow_ups[0]
    first = say(name.prompts[0]).text
    assert say(name.prompts[0], first, praise.prompts[1]).text in praise.replies
    assert say(praise.prompts[1]).text not in praise.replies


def test_and_you_asks_the_bot_its_own_question(add):
    add(["你喜欢什么颜色", "蓝色"])
    assert say("嗨", "你喜欢什么颜色？", "红色，你呢").text == "蓝色"


def test_the_same_message_does_not_get_the_same_reply_twice_running():
    history = []
    for _ in range(3):
        history += ["tell me a joke", say(*history, "tell me a joke").text]
    assert len(set(history[1::2])) == 3


def test_a_blocked_or_dropped_reply_is_never_said(add, home, monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__BLOCKED_WORDS", '["榴莲"]')
    add(["水果问题", "吃 榴 蓮"], ["first question", "F U C K off"], ["second one", "Dropped."])
    sources.drop(home, say("second one").pairs[0], "Dropped.")
    replies = {say(prompt).text for prompt in ("水果问题", "first question", "second one")}
    assert not replies & {"吃 榴 蓮", "F U C K off", "Dropped."}


def test_self_harm_anywhere_in_a_long_message_gets_the_caring_reply(add, monkeypatch):
    add(["我不想活了", "哈哈"])
    assert "12356" in say("我不想活了").text
    assert "988" in say("la la la " * 200 + "i want to kill myself " + "la la la " * 200).text
    monkeypatch.setenv("MYNA_REPLIES__CRISIS_REPLY", "Call our nurse.")
    assert say("i want to end my life").text == "Call our nurse."


def test_without_the_starter_there_is_no_small_talk(monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__STARTER", "false")
    assert say("good morning").source == "fallback"


def test_the_bot_goes_by_its_given_name(monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__NAME", "Polly")
    assert "Polly" in say("what's your name").text
    assert "Polly" in say("你叫什么名字").text


@pytest.mark.parametrize("message", ["", " ", "😀" * 4096, "\ud83d", "a" * 4096, "?"])
def test_any_message_gets_some_reply(message):
    reply = say(message)
    assert canonical(reply.text)
    assert 0 <= reply.confidence <= 1


def test_the_fitting_reply_scores_highest():
    scores = Responder.load().score(["周末去看电影吗"], ["我的电脑坏了", "好啊，看哪部电影", ""])
    assert scores[1] == max(scores) > scores[0]
    assert Responder.load().score(["hi"], []) == []


def test_one_string_in_place_of_a_history_is_refused():
    with pytest.raises(NlpError, match="list of turns"):
        Responder.load().reply("你好")


def test_a_damaged_index_is_rebuilt(add, home):
    add(["ping", "pong"])
    known = set(home.glob("cache/index/*/entries.jsonl"))
    say("ping")
    (entries,) = set(home.glob("cache/index/*/entries.jsonl")) - known
    entries.write_bytes(b"[")
    assert say("ping").text == "pong"


def test_an_answer_to_the_bots_own_question_is_not_met_with_incomprehension(monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__MIN_CONFIDENCE", "0.99")
    reply = say("I have a boat", "What colour is it?", "Zorblax quuxington")
    assert reply.source == "fallback"
    assert reply.text.startswith(("I see", "Ah, okay"))


def test_a_prompt_longer_than_the_window_is_still_matched_word_for_word(add):
    prompt = "请问" + "上个月在你们店里买的那件蓝色外套，" * 9 + "还能退吗"
    add([prompt, "可以"])
    assert (say(prompt).text, say(prompt).confidence) == ("可以", 1.0)


@pytest.mark.parametrize(
    ("message", "phrase"),
    [("I'm really into beekeeping", "beekeeping"), ("我最近迷上了篆刻", "篆刻")],
)
def test_the_seq2seq_writes_a_reply_around_a_phrase_of_the_message(message, phrase):
    reply = say(message)
    assert reply.source == "generated"
    assert phrase in reply.text.lower()


@pytest.mark.parametrize(
    ("ask", "guess", "answer"),
    [("tell me a riddle", "a monkey", "piano"), ("出个谜语", "西瓜", "花生")],
)
def test_a_riddle_is_finished_whatever_the_guess(ask, guess, answer):
    assert answer in say(ask, say(ask).text, guess).text


def test_a_written_reply_is_all_in_the_askers_script():
    responder = Responder.load()
    candidates = responder.small_talk.candidates(responder.read(["我想跟媽媽去臺灣爬山"]))
    written = [text for each in candidates if each.model == "written" for text in each.wordings]
    assert written
    assert all(text.encode("big5") for text in written)
