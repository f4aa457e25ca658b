"""The models behind the conversation, with what they know of each chat."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from bot.chat_cache import ChatCache
from bot.chat_pairs import ChatPairs
from bot.live_responder import LiveResponder
from bot.model_threads import ModelThreads, in_batches
from nlp.knowledge import load_models
from nlp.query import ChatContext, Query
from nlp.reply import Reply
from nlp.responder import Responder
from nlp.sentiment.analyzer import Sentiment, SentimentAnalyzer, own_model
from nlp.settings import Settings
from storage.store import Store
from storage.values import Revision

_CHARACTERS_A_STEP = 2000  # for sentiment
_LONG_MESSAGE = 300  # characters; reading a longer one for danger would hold up other chats


class ModelService:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self.models = settings, load_models()
        self.threads = ModelThreads(store.database.priority)
        self.chats = ChatCache(store, self.models, self.threads)
        self.live = LiveResponder(settings, store, self.models, self.threads)
        self._analyzer = lru_cache(maxsize=1)(self._load_analyzer)

    @property
    def responder(self) -> Responder:
        return self.live.responder

    async def pairs_of(self, chat: str, revision: Revision) -> ChatPairs:
        """Also brings the responder up to date."""
        await self.live.refresh(revision)
        return await self.chats.get(chat, revision)

    async def first_stages(
        self, responder: Responder, history: Sequence[str], chat: ChatContext, stop_for_skills: bool
    ) -> tuple[Query, Reply | None]:
        """All the responder's stages, or only those that come before the host's skills."""
        read, query = partial(responder.read, history, chat), None
        if len(history[-1]) > _LONG_MESSAGE:
            query = await self.threads.run_aside(read)

        def stages(query: Query | None) -> tuple[Query, Reply | None]:
            reply = responder.answer(query := query or read())
            return query, reply or (None if stop_for_skills else responder.talk(query))

        return await self.threads.run(partial(stages, query))

    async def sentiments(
        self, texts: Sequence[str], analyzer: SentimentAnalyzer | None = None
    ) -> list[Sentiment]:
        """By the admin's own model if there is one, unless another is given."""

        def analyzed(batch: list[str]) -> list[Sentiment]:
            return (analyzer or self._analyzer(own_model(self._settings.home))).analyze(batch)

        batches = in_batches(texts, len, _CHARACTERS_A_STEP)
        return list(chain.from_iterable(await self.threads.collect_aside(map(analyzed, batches))))

    def close(self) -> None:
        self.live.close()
        self.threads.close()

    def _load_analyzer(self, _model: Path | None) -> SentimentAnalyzer:
        return SentimentAnalyzer.load(self._settings.home)
