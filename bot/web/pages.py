"""What every view shares: templates, the reader's language, the chosen group, and errors."""

import tomllib
from pathlib import Path

import jinja2
from aiohttp import BodyPartReader, web
from aiohttp.typedefs import Handler

from bot.commands.call import Services
from bot.conversation import TERMINAL_CHAT
from bot.phrases import phrase
from nlp.errors import NlpError
from nlp.text.language import Language
from storage.errors import StorageError
from storage.usage import Group

_HERE = Path(__file__).parent
_YEAR = 365 * 86400


class Pages:
    def __init__(self, services: Services) -> None:
        self._store = services.store
        self._words = tomllib.loads((_HERE / "words.toml").read_text("utf-8"))
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_HERE / "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )

    async def group(self, request: web.Request, key: str | None = None) -> Group:
        """The one named, else the one last looked at, else the first real group."""
        groups = await self._groups()
        named = key or request.query.get("group")
        found = [
            group for group in groups if str(group.key) == (named or request.cookies.get("group"))
        ]
        if named and not found:
            raise NlpError("There is no such group.")
        return (found or groups)[0]

    async def render(self, request: web.Request, view: str, **values: object) -> web.Response:
        language = _language(request)

        def word(key: str, /, **slots: object) -> str:
            text: str = self._words[key][language[:2]]
            return text.format(**slots)

        group = await self.group(request) if view != "error" else None
        page = self._templates.get_template(f"{view}.html").render(
            view=view,
            language=language,
            word=word,
            phrase=lambda key: phrase(key, language),
            groups=await self._groups(),
            group=group,
            name_of=lambda each: (
                word("terminal") if each.id == TERMINAL_CHAT.id else each.title or each.id
            ),
            **values,
        )
        response = web.Response(
            body=page.encode(errors="replace"), content_type="text/html", charset="utf-8"
        )
        response.set_cookie("language", language[:2], max_age=_YEAR, samesite="Strict")
        if group:
            response.set_cookie("group", str(group.key), max_age=_YEAR, samesite="Strict")
        return response

    @web.middleware
    async def show_errors(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except (NlpError, StorageError) as error:
            response = await self.render(request, "error", error=str(error))
            response.set_status(400)
            return response

    async def _groups(self) -> list[Group]:
        return sorted(await self._store.usage.groups(), key=lambda g: g.id == TERMINAL_CHAT.id)


async def form_of(request: web.Request) -> dict[str, str]:
    if request.content_type != "application/x-www-form-urlencoded":
        raise NlpError("That is not one of this page's forms.")
    return {
        name: str(value).replace("\r\n", "\n").strip()
        for name, value in (await request.post()).items()
    }


def numbers_in(text: str) -> list[int]:
    if not all(part.isdecimal() and len(part) < 18 for part in text.split()):
        raise NlpError("That is not a number.")
    return list(map(int, text.split()))


async def upload_of(request: web.Request, largest: int) -> tuple[str, bytes]:
    """A file's name and content. It stays in memory, since it may be personal."""
    is_form = request.content_type == "multipart/form-data"
    part = await (await request.multipart()).next() if is_form else None
    if not isinstance(part, BodyPartReader) or not part.filename:
        raise NlpError("Choose a file first.")
    content = bytearray()
    while chunk := await part.read_chunk(1 << 16):
        content += chunk
        if len(content) > largest:
            raise NlpError(f"The file is over {largest >> 20} MB. Use myna corpus add for it.")
    return Path(part.filename).name, bytes(content)


def _language(request: web.Request) -> Language:
    chosen = request.query.get("language") or request.cookies.get("language")
    return (
        "zh-Hans"
        if (chosen or request.headers.get("Accept-Language", "")).startswith("zh")
        else "en"
    )
