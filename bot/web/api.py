"""OpenAI's chat completions, and sentiment. Nothing here is logged or learned."""

import json
import secrets
import time
from itertools import groupby
from typing import Annotated, Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from bot import insight
from bot.commands.call import Services
from nlp.text.segment import words

MODEL = "myna"
LARGEST_BODY = 1 << 20
_ABOUT = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
_LONGEST_TEXT, _MOST_TEXTS = 20_000, 1000
Text = Annotated[str, Field(max_length=_LONGEST_TEXT)]
Body = TypeVar("Body", bound=BaseModel)


class _Part(BaseModel):
    text: Text = ""  # a picture has none


class _Message(BaseModel):
    role: str
    content: Text | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool = False


class _Completion(BaseModel):
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: _StreamOptions | None = None


class _Texts(BaseModel):
    texts: list[Text] = Field(max_length=_MOST_TEXTS)


def api_error(status: int, message: str, code: str | None = None) -> web.Response:
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return web.json_response({"error": error}, status=status)


class Api:
    def __init__(self, services: Services) -> None:
        self._services = services

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/models", self._models),
            web.get(f"/v1/models/{MODEL}", self._model),
            web.post("/v1/chat/completions", self._complete),
            web.post("/v1/sentiment", self._sentiment),
        ]

    async def _models(self, _: web.Request) -> web.Response:
        return web.json_response({"object": "list", "data": [_ABOUT]})

    async def _model(self, _: web.Request) -> web.Response:
        return web.json_response(_ABOUT)

    async def _complete(self, request: web.Request) -> web.Response:
        body = await _parsed(request, _Completion)
        if isinstance(body, web.Response):
            return body
        spoken = (each for each in body.messages if each.role in ("user", "assistant"))
        turns = [(role, [m.text for m in its]) for role, its in groupby(spoken, lambda m: m.role)]
        if not turns or turns[-1][0] != "user":
            return api_error(400, 'The last message must have the role "user".')
        history = ["\n".join(texts)[-_LONGEST_TEXT:] for _, texts in turns]
        query, reply = await insight.try_reply(self._services, None, history)
        head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": MODEL,
        }
        read, written = len(query.reading.words), len(words(reply.text))
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        message = {"role": "assistant", "content": reply.text}
        if body.stream:
            with_usage = body.stream_options and body.stream_options.include_usage
            return _streamed(head, message, usage if with_usage else None)
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return web.json_response(
            head | {"object": "chat.completion", "choices": [choice], "usage": usage}
        )

    async def _sentiment(self, request: web.Request) -> web.Response:
        body = await _parsed(request, _Texts)
        if isinstance(body, web.Response):
            return body
        found = await self._services.model_service.sentiments(body.texts)
        results = [
            {"label": each.label, "probabilities": each.probabilities, "readable": each.readable}
            for each in found
        ]
        return web.json_response({"results": results})


async def _parsed(request: web.Request, shape: type[Body]) -> Body | web.Response:
    try:
        return shape.model_validate_json(await request.read())
    except web.HTTPRequestEntityTooLarge:
        return api_error(413, f"The body is over {LARGEST_BODY >> 20} MB.")
    except ValidationError as error:
        problem = error.errors()[0]
        return api_error(
            400, f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {problem['msg']}."
        )


def _streamed(
    head: dict[str, Any], message: dict[str, str], usage: dict[str, int] | None
) -> web.Response:
    """The reply is ready in milliseconds, so it goes in one piece."""
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
    ]
    if usage:
        chunks.append({"choices": [], "usage": usage})
    events = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    text = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    return web.Response(text=text, content_type="text/event-stream")
