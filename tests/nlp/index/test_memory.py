from nlp.encoder.bilstm import load_encoder
from nlp.index.entry import Entry, exact_rows
from nlp.index.memory import MemoryIndex
from nlp.reply import Origin

WIFI, DOOR, LUNCH = (
    Entry(prompt, (reply,))
    for prompt, reply in [("wifi password", "a"), ("door code", "b"), ("lunch time", "c")]
)


def cosines(index, text):
    found = index.vectors.cosines(load_encoder().read([text])[0].vector)
    return {index.entry(row): cosine for row, cosine in enumerate(found)}


def test_a_removed_entry_is_found_by_nothing_and_its_row_is_used_again():
    index = MemoryIndex(Origin.CHAT, load_encoder(), [WIFI, DOOR])
    index.remove(WIFI)
    assert index.search(["wifi"], 5) == exact_rows(index, "wifi password") == []
    assert max(cosines(index, "wifi password").values()) < 0.9
    index.add([LUNCH, DOOR])
    assert cosines(index, "lunch time").keys() == {DOOR, LUNCH}
    assert cosines(index, "lunch time")[LUNCH] > 0.99
