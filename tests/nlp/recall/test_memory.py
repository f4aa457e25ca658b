from nlp.recall.match import matches
from nlp.recall.memory import MemoryShelf
from nlp.recall.query import read
from nlp.recall.shelf import Entry, Home
from nlp.reply.ranker import shipped_ranker

WIFI, DOOR, LUNCH = (
    Entry(prompt, (reply,))
    for prompt, reply in [("wifi password", "a"), ("door code", "b"), ("lunch time", "c")]
)


def found(shelf, text):
    return {
        m.entry: m.evidence for m in matches(shelf, *read([text]), (), shipped_ranker().wording)
    }


def test_a_shelf_told_what_to_hold_answers_like_a_new_one():
    shelf = MemoryShelf(Home.TAUGHT, [WIFI, DOOR])
    shelf.hold([DOOR, LUNCH])
    assert found(shelf, "wifi password").keys() == {DOOR, LUNCH}
    assert shelf.search(["wifi"], 5) == []
    assert found(shelf, "lunch time")[LUNCH]["nearest"] > 0.99
    shelf.hold([])
    assert found(shelf, "door code") == {}
