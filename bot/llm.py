"""The optional language model: a built-in skill for what Myna has no sure reply to."""

import logging
import re
from collections.abc import Sequence

from nlp.query import Query, Tone
from nlp.reply import Origin, Reply
from nlp.settings import Settings
from storage.values import Level, Turn

REFUSED = "no"  # in place of the host that someone agreed to
_SURE = 0.9  # the confidence from which Myna's own small talk stands
_SMALL_TALK = (Origin.STARTER, Origin.GENERATED, Origin.CORPUS, Origin.CHAT, Origin.SHARED)
# The bot's turns that hold nobody else's words.
_OWN_WORDS = (Origin.STARTER, Origin.GENERIC, Origin.GENERATED, Origin.FALLBACK, Origin.LLM)
_LONGEST = 2000
_REASONING = re.compile(r"<think>.*?(?:</think>|$)", re.S)
_INSTRUCTIONS = (
    "You are {name}, a small, friendly chat bot. Reply in the language of the last message, in "
    "one to three short sentences of plain text. Be honest that you are a bot, and say so when "
    "you do not know. Give no links."
)
_log = logging.getLogger("myna")


def could_do_better(query: Query, reply: Reply) -> bool:
    if query.risk.tone is Tone.GUARDED or query.chat.answers_only:
        return False
    is_unsure = reply.origin in _SMALL_TALK and reply.confidence < _SURE
    return is_unsure or reply.origin in (Origin.FALLBACK, Origin.GENERIC)


def own_conversation(context: Sequence[Turn], turn: Turn) -> list[Turn]:
    """Whole exchanges in which this person's words, and the bot's own, are all that was said."""
    exchanges = zip(context[::2], context[1::2], strict=False)
    return [
        each
        for said, reply in exchanges
        if said.person == turn.person and said.level > Level.NEVER and reply.origin in _OWN_WORDS
        for each in (said, reply)
    ] + [turn]


async def ask(settings: Settings, turns: Sequence[Turn], language: str) -> str | None:
    """None on a time-out or an error, which is logged without anyone's words."""
    import aiohttp

    llm, name = settings.llm, settings.replies.name_in(language)
    messages = [{"role": "system", "content": _INSTRUCTIONS.format(name=name)}]
    messages += [{"role": "assistant" if t.origin else "user", "content": t.text} for t in turns]
    body = {"model": llm.model, "messages": messages}
    headers = {"Authorization": f"Bearer {llm.api_key.get_secret_value()}"} if llm.api_key else {}
    url = f"{llm.base_url.rstrip('/')}/chat/completions"
    timeout = aiohttp.ClientTimeout(llm.seconds)
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=bool(llm.outside_host)) as session,
            # A redirect would take the words to a host that nobody agreed to.
            session.post(url, json=body, headers=headers, allow_redirects=False) as response,
        ):
            if response.status != 200:
                _log.warning("The language model's server answered %d.", response.status)
                return None
            text: str = (await response.json())["choices"][0]["message"]["content"]
            text = _REASONING.sub("", text).strip()
    except (
        aiohttp.ClientError,
        TimeoutError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        _log.warning("The language model gave no reply (%s).", type(error).__name__)
        return None
    return text[:_LONGEST] or None
