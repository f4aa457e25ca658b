import pytest

from nlp.encoder.bilstm import LABELS
from nlp.safety.blocklist import Blocklist
from nlp.starter import situations


@pytest.mark.parametrize("language", ["zh", "en"])
def test_each_situation_has_enough_phrasings_and_replies_that_pass_the_gate(language):
    blocks, found = Blocklist(()).blocks, situations(language)
    assert len(found) >= 400
    for situation in found:
        assert len(set(situation.prompts)) >= 8, situation.key
        assert len(set(situation.replies)) >= 3, situation.key
        assert situation.mood in LABELS, situation.key
        assert not any(map(blocks, situation.replies)), situation.key


def test_about_a_tenth_is_held_out():
    every = situations()
    assert 0.08 < sum(situation.held_out for situation in every) / len(every) < 0.14
