"""The pretrained transformer that both shipped ones start from, cut down to Chinese and English."""

from collections.abc import Iterable

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from nlp.encoder.transformer_network import Body
from nlp.encoder.transformers import LONGEST
from nlp.text.normalize import normalize
from nlp.text.segment import has_han
from nlp.text.vocabulary import JOINED, SPECIALS, Vocabulary

NAME = "ibm-granite/granite-embedding-107m-multilingual"
_WORD_START = "▁"  # SentencePiece's mark
_ITS_SPECIALS = ("<pad>", "<unk>", "</s>", "<s>", "<mask>", "<mask>")  # in the order of SPECIALS
_FIRST_POSITION = 2
_ITS_NAMES = {
    "attended": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
}


def word_table(known_words: Iterable[str]) -> tuple[Vocabulary, Tensor]:
    """The pieces that spell the known words, and every character that is Chinese or no letter."""
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    its_ids = tokenizer.get_vocab()
    rows = {ours: its_ids[its] for ours, its in zip(SPECIALS, _ITS_SPECIALS, strict=True)}
    for piece, row in sorted(its_ids.items(), key=lambda item: item[1]):
        is_wanted = len(piece) == 1 and (has_han(piece) or not piece.isalnum())
        if is_wanted and piece == normalize(piece):
            rows[piece] = row
    for word in known_words:
        if has_han(word):
            parts = (piece.removeprefix(_WORD_START) for piece in tokenizer.tokenize(word))
            rows |= {part: its_ids[part] for part in (word, *parts) if part in its_ids}
        elif word.startswith(JOINED) and word.removeprefix(JOINED) in its_ids:
            rows.setdefault(word, its_ids[word.removeprefix(JOINED)])
        elif word.isascii() and word[0].isalnum():
            # Our text is in lower case, and a name is one piece only with its capital.
            spellings = (word, word.capitalize(), word.upper())
            for piece in min(map(tokenizer.tokenize, spellings), key=len):
                ours = piece[1:] if piece.startswith(_WORD_START) else JOINED + piece
                if ours and (piece == piece.lower() or ours.lower() not in rows):
                    rows[ours.lower()] = its_ids.get(piece, tokenizer.unk_token_id)
    table = AutoModel.from_pretrained(NAME).embeddings.word_embeddings.weight
    return Vocabulary(list(rows)), table.detach().float()[list(rows.values())]


def load_pretrained(body: Body) -> None:
    theirs = AutoModel.from_pretrained(NAME).float().state_dict()
    positions = theirs["embeddings.position_embeddings.weight"][_FIRST_POSITION:][:LONGEST]
    state = {"positions": (positions + theirs["embeddings.token_type_embeddings.weight"][0])[None]}
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = theirs[f"embeddings.LayerNorm.{part}"]
        for number in range(len(body.layers)):
            its, ours = f"encoder.layer.{number}", f"layers.{number}"
            state[f"{ours}.query_key_value.{part}"] = torch.cat(
                [theirs[f"{its}.attention.self.{n}.{part}"] for n in ("query", "key", "value")]
            )
            for name, its_name in _ITS_NAMES.items():
                state[f"{ours}.{name}.{part}"] = theirs[f"{its}.{its_name}.{part}"]
    body.load_state_dict(state)
