"""myna review: what people offered to share waits here for an owner."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from nlp.console import tell
from nlp.errors import NlpError


class Verdict(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"


def review(
    verdict: Annotated[Verdict | None, typer.Argument(help="Without it, see what waits.")] = None,
    ids: Annotated[list[str] | None, typer.Argument(help='Such as p12, or "all".')] = None,
    person: Annotated[
        bool, typer.Option("--person", help="The pair's person, or a user id. Later pairs too.")
    ] = False,
    group: Annotated[
        bool, typer.Option("--group", help="The pair's chat, or a chat id. Later pairs too.")
    ] = False,
) -> None:
    """See the shared pairs that wait for your approval, and approve or reject them."""
    import asyncio

    from bot.settings import Settings
    from nlp.corpus.database import has_store, store_of
    from nlp.retrain import prompting
    from nlp.retrain import review as reviews

    if (verdict and not ids) or (person and group):
        raise NlpError("Give ids, and --person or --group at most: myna review approve p12 p13")
    settings = Settings.load()
    if not has_store(settings):
        raise NlpError(f"{settings.home} holds no chats. Is MYNA_HOME the one that the bot uses?")
    scope = reviews.Scope("person" if person else "group" if group else "pair")

    async def run() -> None:
        async with store_of(settings) as store:
            if verdict:
                approved = verdict is Verdict.APPROVE
                await reviews.decide(settings, store, ids or [], scope, approved, "telegram")
                print("Approved. The next retrain learns it." if approved else "Rejected.")
            elif not (groups := await reviews.waiting(settings, store)):
                tell("Nothing waits for approval.")
            elif sys.stdin.isatty() and sys.stdout.isatty():
                await prompting.ask_one_by_one(store, groups)
            else:
                print("\n".join(line for each in groups for line in prompting.lines_of(each)))

    asyncio.run(run())
