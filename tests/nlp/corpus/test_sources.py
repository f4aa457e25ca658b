from itertools import pairwise
from pathlib import Path

import pytest

from nlp.corpus import sources


def test_a_long_dialog_is_cut_without_losing_a_pair(home):
    turns = [str(number) for number in range(500)]
    source, _ = sources.add(home, Path("a"), [iter(turns)])
    assert max(map(len, source.dialogs())) == sources.TURNS_A_LINE
    assert [pair for piece in source.dialogs() for pair in pairwise(piece)] == list(pairwise(turns))
    assert source.pairs == 499


def test_a_changed_origin_is_replaced_in_its_place(home):
    for name, reply in ("a", "old"), ("b", "other"), ("a", "new"):
        sources.add(home, Path(name), [["hi", reply]])
    assert [next(source.dialogs())[1] for source in sources.sources(home)] == ["new", "other"]


def test_known_content_is_not_stored_twice(home):
    first, _ = sources.add(home, Path("a"), [["hi", "ho"]])
    assert sources.add(home, Path("copy"), [["hi", "ho"]]) == (first, False)
    assert sources.sources(home) == [first]


def test_a_failure_halfway_keeps_the_old_source_and_a_kill_leaves_nothing(home):
    def broken():
        yield ["hi", "new"]
        raise KeyboardInterrupt

    old, _ = sources.add(home, Path("a"), [["hi", "old"]])
    (home / "corpus" / ".staging-killed").mkdir()
    with pytest.raises(KeyboardInterrupt):
        sources.add(home, Path("a"), broken())
    assert list((home / "corpus").iterdir()) == [old.folder]
    assert list(old.dialogs()) == [["hi", "old"]]


def test_every_change_moves_the_stamp(home):
    stamps = [sources.corpus_stamp(home)]
    source, _ = sources.add(home, Path("a"), [["hi", "ho"]])
    stamps.append(sources.corpus_stamp(home))
    sources.drop(home, "0123456789", "ho")
    stamps.append(sources.corpus_stamp(home))
    sources.remove(home, source)
    assert len({*stamps, sources.corpus_stamp(home)}) == 4
    assert sources.dropped(home) == {"0123456789": "ho"}
