"""The host program's skills: functions that may answer before the small talk."""

import asyncio
import inspect
import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable

from bot.events import Message
from nlp.errors import NlpError

Skill = Callable[[Message], Awaitable[str | None]]
SECONDS = 20.0  # after which a skill is given up, so that its own chat gets a reply too
_log = logging.getLogger("myna")


class Skills:
    def __init__(self) -> None:
        self._skills: list[Skill] = []

    def __bool__(self) -> bool:
        return bool(self._skills)

    def add(self, skill: Skill) -> None:
        require_async(skill, "skill")
        self._skills.append(skill)

    async def answers(self, message: Message) -> AsyncIterator[str]:
        """What each has to say, in the order added. One that fails is passed over."""
        for skill in self._skills:
            try:
                async with asyncio.timeout(SECONDS):
                    said: object = await skill(message)
            except TimeoutError:
                _log.error("The skill %s took over %g s, and was given up.", _name(skill), SECONDS)
            except Exception as error:
                log_failure(f"The skill {_name(skill)} raised", error)
            else:
                if isinstance(said, str) and said.strip():
                    yield said
                elif not isinstance(said, str | None):
                    problem = "The skill %s returned %s. A skill must return a str, or None."
                    _log.error(problem, _name(skill), type(said).__name__)


def require_async(function: Callable[..., object], role: str) -> None:
    """A plain function that waited would hold up every chat."""
    if not any(map(inspect.iscoroutinefunction, (function, type(function).__call__))):
        raise NlpError(f"The {role} {_name(function)} must be an async function: add async.")


def log_failure(what: str, error: BaseException) -> None:
    """Without the error's own text, which may quote someone's message."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s %s:\n%s", what, type(error).__name__, frames)


def _name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)
