"""What the responder works with: the shipped models, and what a home folder has added."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from nlp.encoder.bilstm import Encoder, load_encoder
from nlp.encoder.transformers import EMBEDDER, TAGGER, Embedder, Tagger
from nlp.index.entry import Index
from nlp.index.ranker import Ranker
from nlp.models.folder import SHIPPED
from nlp.seq2seq.model import SHIPPED_SEQ2SEQ, Seq2Seq
from nlp.text.vocabulary import WRITING


@dataclass(frozen=True, slots=True)
class Models:
    """Those that no retrain changes."""

    encoder: Encoder
    embedder: Embedder
    tagger: Tagger
    ranker: Ranker
    writer: Seq2Seq  # the shipped seq2seq, which writes the grammar's moves whatever else is live

    @classmethod
    def with_ranker(cls, ranker: Ranker) -> "Models":
        encoder, embedder = load_encoder(), Embedder(SHIPPED / EMBEDDER)
        tagger, writer = Tagger(SHIPPED / TAGGER, embedder), Seq2Seq(SHIPPED_SEQ2SEQ, encoder)
        return cls(encoder, embedder, tagger, ranker, writer)

    def warm_up(self) -> None:
        """Each network loads at first use, which a server should not leave to someone's message."""
        (reading,) = self.encoder.read(["你好"])
        self.embedder.read([reading.text])
        self.tagger.tag(reading.words)
        self.writer.copy_chances(self.writer.read(reading.words), [[WRITING]])


@cache
def load_models() -> Models:
    return Models.with_ranker(Ranker.load(load_encoder()))


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What every chat may draw on."""

    seq2seq: Seq2Seq
    answers: Sequence[Index] = ()  # the owner's files of questions and answers
    dialogs: Sequence[Index] = ()  # the owner's other files, and what people shared
    pair_lists: Sequence[Index] = ()  # those of the dialogs that are made of separate pairs
    starter: Callable[[str], Index] | None = None  # by language, since each opens at first use
    dropped: Mapping[str, str] | None = None  # the reply of each dropped pair, by its id
    tuned_model: str | None = None  # the seq2seq's name, if it has seen people's words
