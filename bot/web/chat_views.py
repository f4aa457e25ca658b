"""The views of one group: missed questions, answers, a trial chat, and the overview."""

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from bot import insight
from bot.commands.call import Services
from bot.lessons import LARGEST_FILE, NewLesson
from bot.web.pages import Pages, form_of, numbers_in, upload_of
from nlp.errors import NlpError
from storage.usage import FEWEST_FOR_A_MOOD, Group
from storage.values import Actor

_OWNER = Actor("web:owner", is_admin=True, is_owner=True)
_PAGE, _DAYS, _TURNS_KEPT = 30, 30, 40
_HISTORY = TypeAdapter(list[str])


class ChatViews:
    def __init__(self, services: Services, pages: Pages) -> None:
        self._services, self._pages = services, pages
        self._store, self._lessons = services.store, services.lessons

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._missed),
            web.post("/missed", self._settle),
            web.get("/answers", self._answers),
            web.post("/answers", self._change),
            web.get("/answers/export", self._export),
            web.post("/answers/import", self._import),
            web.get("/try", self._try),
            web.post("/try", self._try),
            web.get("/overview", self._overview),
        ]

    async def _missed(self, request: web.Request) -> web.Response:
        group = await self._pages.group(request)
        found = await insight.missed(self._services, group.id, _PAGE)
        lessons = await self._store.lessons.newest(group.id, 0, 200)
        return await self._pages.render(request, "missed", missed=found, lessons=lessons)

    async def _settle(self, request: web.Request) -> web.Response:
        """By teaching it, the admin takes the question, edited or not, as their own words."""
        group, form = await self._pages.group(request), await form_of(request)
        turns = numbers_in(form.get("turns", ""))[:1000]
        if form.get("do") != "dismiss":
            number = None if form.get("answer") else _number(form.get("lesson", ""))
            answer = None if number else form.get("answer", "")
            new = NewLesson([form.get("question", "")], answer, lesson=number)
            await self._lessons.teach(group.id, _OWNER, [new])
            # A like question that the lesson does not answer stays in the list.
            turns = numbers_in(form.get("settled", ""))[:1000]
        await self._store.usage.dismiss(group.id, turns)
        raise _back_to("/", group)

    async def _answers(
        self, request: web.Request, notes: list[str] | None = None, imported: int | None = None
    ) -> web.Response:
        group, search = await self._pages.group(request), request.query.get("search", "")
        page = min(_number(request.query.get("page", "")) or 1, 10**6)
        skipped = (page - 1) * _PAGE
        if search:
            found = await self._lessons.search(group.id, search)
            count = len(found)
            shown = await self._store.lessons.with_numbers(
                group.id, found[skipped : skipped + _PAGE]
            )
        else:
            count = await self._store.lessons.count(group.id)
            shown = await self._store.lessons.newest(group.id, skipped, _PAGE)
        return await self._pages.render(
            request,
            "answers",
            lessons=shown,
            uses=await self._store.usage.uses([lesson.id for lesson in shown]),
            search=search,
            page=page,
            count=count,
            has_more=count > skipped + _PAGE,
            imported=imported,
            notes=notes or [],
        )

    async def _change(self, request: web.Request) -> web.Response:
        group, form = await self._pages.group(request), await form_of(request)
        questions = [line for line in map(str.strip, form.get("questions", "").split("\n")) if line]
        number, answer = _number(form.get("lesson", "")), form.get("answer", "")
        if number is None:
            await self._lessons.teach(group.id, _OWNER, [NewLesson(questions, answer)])
        elif form.get("do") == "delete":
            await self._lessons.unteach(group.id, _OWNER, number)
        elif form.get("do") == "copy":
            target = await self._pages.group(request, form.get("target") or "none")
            await self._lessons.copy(group.id, number, target.id, _OWNER)
            group = target
        else:
            await self._lessons.edit(group.id, _OWNER, number, questions, answer)
        raise _back_to("/answers", group)

    async def _export(self, request: web.Request) -> web.Response:
        content = await self._lessons.export_file((await self._pages.group(request)).id)
        headers = {"Content-Disposition": 'attachment; filename="lessons.csv"'}
        return web.Response(body=content, content_type="text/csv", headers=headers)

    async def _import(self, request: web.Request) -> web.Response:
        group, (name, content) = (
            await self._pages.group(request),
            await upload_of(request, LARGEST_FILE),
        )
        done = await self._lessons.import_file(group.id, _OWNER, name, content)
        notes = [f"{n} × {why}" for why, n in (*done.left_out.items(), *done.unread.items())]
        return await self._answers(request, notes, done.lessons)

    async def _try(self, request: web.Request) -> web.Response:
        """The conversation lives in the form, and nowhere else."""
        group = await self._pages.group(request)
        form = await form_of(request) if request.method == "POST" else {}
        try:
            history = _HISTORY.validate_json(form.get("history") or "[]")[-_TURNS_KEPT:]
        except ValidationError:
            raise NlpError("That conversation cannot be read. Start again.") from None
        query = reply = mood = None
        if text := form.get("text", "")[:4096]:
            query, reply = await insight.try_reply(self._services, group.id, [*history, text])
            (mood,) = await self._services.model_service.sentiments([text])
            history += [text, reply.text]
        return await self._pages.render(
            request, "try", history=history, query=query, reply=reply, mood=mood
        )

    async def _overview(self, request: web.Request) -> web.Response:
        days, total = await self._store.usage.days((await self._pages.group(request)).id, _DAYS)
        _, private = await self._store.usage.days(None, _DAYS)
        return await self._pages.render(
            request,
            "overview",
            days=days,
            total=total,
            private=private,
            span=_DAYS,
            fewest=FEWEST_FOR_A_MOOD,
        )


def _number(text: str) -> int | None:
    return next(iter(numbers_in(text)), None)


def _back_to(path: str, group: Group) -> web.HTTPSeeOther:
    return web.HTTPSeeOther(f"{path}?group={group.key}")
