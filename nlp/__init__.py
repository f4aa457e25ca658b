"""Text in, text out: replies and sentiment. The models load only when they are first named."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nlp.errors import NlpError
    from nlp.responder import Responder
    from nlp.sentiment.analyzer import SentimentAnalyzer

__all__ = ["NlpError", "Responder", "SentimentAnalyzer"]
_HOMES = {
    "NlpError": "nlp.errors",
    "Responder": "nlp.responder",
    "SentimentAnalyzer": "nlp.sentiment.analyzer",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'nlp' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
