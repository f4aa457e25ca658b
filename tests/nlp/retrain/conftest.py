import pytest


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """The same steps on less data. The test of the whole loop runs a retrain at full size."""
    monkeypatch.setattr("nlp.retrain.compare._PROMPTS", 30)
    monkeypatch.setattr("nlp.retrain.tune._FEWEST_STEPS", 6)
    monkeypatch.setattr("nlp.seq2seq.finish._SAMPLE", 30)
