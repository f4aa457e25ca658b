"""The views of what all chats share: the review, the corpus, and retraining."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from bot import admin
from bot.commands.call import Services
from bot.web.pages import Pages, form_of, upload_of
from nlp.corpus import manage
from nlp.corpus.adding import add_files
from nlp.corpus.input_path import InputPath, describe
from nlp.errors import NlpError
from nlp.progress import Update, listening
from nlp.retrain import job, outcome, review
from storage.errors import StorageError

_LARGEST_FILE = 50 << 20
_GROUPS_SHOWN = 50
# A report has a style sheet of its own, and no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


@dataclass(slots=True)
class _Job:
    """The one long job that the page runs at a time."""

    task: asyncio.Task[None] | None = None
    stage: str = ""
    done: float = 0.0
    result: str = ""

    @property
    def is_running(self) -> bool:
        return self.task is not None and not self.task.done()

    def start(self, work: Callable[[], Awaitable[str]]) -> None:
        if self.is_running:
            raise NlpError("Another job is running. Wait for it to end.")
        self.stage, self.done, self.result = "", 0.0, ""
        self.task = asyncio.create_task(self._run(work))

    async def _run(self, work: Callable[[], Awaitable[str]]) -> None:
        try:
            with listening(self._note):
                self.result = await work()
        except (NlpError, StorageError, OSError) as error:
            self.result = str(error)

    def _note(self, update: Update) -> None:
        if update.stage and not update.has_ended:
            self.stage, self.done = update.stage, update.done


class TrainingViews:
    def __init__(self, services: Services, pages: Pages) -> None:
        self._settings, self._store, self._pages = services.settings, services.store, pages
        self._job = _Job()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/review", self._review),
            web.post("/review", self._decide),
            web.get("/training", self._training),
            web.post("/training", self._act),
            web.post("/training/add", self._add),
            web.get("/training/progress", self._progress),
            web.get("/training/report", self._report),
        ]

    async def _review(self, request: web.Request) -> web.Response:
        waiting = await admin.review(self._settings, _GROUPS_SHOWN)
        return await self._pages.render(
            request, "review", waiting=waiting.groups, count=waiting.pairs
        )

    async def _decide(self, request: web.Request) -> web.Response:
        form = await form_of(request)
        verdict, _, scope = form.get("do", "").partition(" ")
        if verdict not in ("approve", "reject") or scope not in set(review.Scope):
            raise NlpError("Approve or reject a pair, a person or a group.")
        decision = admin.Decision(form.get("pairs", "").split(), scope, verdict == "approve")
        await admin.review(self._settings, 0, decision)
        raise web.HTTPSeeOther("/review")

    async def _training(self, request: web.Request) -> web.Response:
        return await self._pages.render(
            request,
            "training",
            # Read first. If the job ends while the rest is read, the page loads again.
            is_running=self._job.is_running,
            job=self._job,
            shared=await self._store.review.counts(),
            release=await self._store.releases.live(),
            sources=await manage.list_sources(self._settings),
            has_report=self._newest_report() is not None,
            largest=_LARGEST_FILE >> 20,
        )

    async def _act(self, request: web.Request) -> web.Response:
        form = await form_of(request)

        async def retrain() -> str:
            return outcome.describe(await admin.retrain(self._settings))

        if form.get("do") == "retrain":
            self._job.start(retrain)
        elif form.get("do") == "rollback":
            self._job.result = outcome.describe_rollback(
                await job.roll_back(self._settings, self._store)
            )
        else:
            await manage.remove_source(self._settings, form.get("source", ""))
        raise web.HTTPSeeOther("/training")

    async def _add(self, request: web.Request) -> web.Response:
        name, content = await upload_of(request, _LARGEST_FILE)
        given = InputPath(Path("/uploaded", name), content=content)
        if str(given.path.resolve()) in (
            s.origin for s in await manage.list_sources(self._settings)
        ):
            raise NlpError(
                f"There is a file called {name} already. Delete that first, or rename this."
            )
        if given.export():
            raise NlpError(
                "A Telegram export needs its speakers' consent. Add it with myna corpus add."
            )

        async def add() -> str:
            added = await add_files(self._settings, given)
            left_out = f" Left out {describe(added.left_out)}." if +added.left_out else ""
            return f"{name}: {added.source.pairs:,} pairs, as {added.source.kind}.{left_out}"

        self._job.start(add)
        raise web.HTTPSeeOther("/training")

    async def _progress(self, _: web.Request) -> web.Response:
        return web.json_response(
            {"running": self._job.is_running, "stage": self._job.stage, "done": self._job.done}
        )

    async def _report(self, _: web.Request) -> web.Response:
        if not (path := self._newest_report()):
            raise NlpError("No retrain has written a report yet.")
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return web.Response(text=path.read_text("utf-8"), content_type="text/html", headers=headers)

    def _newest_report(self) -> Path | None:
        return max((self._settings.home / "reports").glob("retrain-*.html"), default=None)
