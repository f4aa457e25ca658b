"""/sentiment and /mood."""

import time
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from statistics import fmean

from bot.chat_pairs import is_plain_talk
from bot.commands.call import Call
from bot.events import Attachment, Response, Span
from bot.formatting import shifted
from nlp.sentiment.analyzer import shipped_analyzer
from nlp.text.window import window
from storage.usage import FEWEST_FOR_A_MOOD

_FACES = {"negative": "🙁 ", "neutral": "😐 ", "positive": "🙂 "}
_DAYS, _MOST_MESSAGES = 7, 3000
_NOTICEABLE = 0.2  # on the scale of -1 to 1


async def sentiment(call: Call) -> Response:
    quote, sender = call.message.quote, call.message.sender
    if not (text := call.argument or (quote.text.strip() if quote else "")):
        return call.say("sentiment-usage")
    service = call.services.model_service
    (found,), responder = await service.sentiments([text]), service.responder
    if not found.readable:
        return call.say("unreadable")
    query = await service.threads.run_aside(lambda: responder.read([text]))
    label = call.text(found.label) if found.label in _FACES else found.label
    face = "" if query.risk.danger else _FACES.get(found.label, "")
    heading = call.text(
        "sentiment", face=face, label=label, sure=f"{min(found.confidence, 0.99):.0%}"
    )
    if danger := query.risk.danger:
        is_own = call.argument or (
            quote and sender and quote.sender and quote.sender.id == sender.id
        )
        care = responder.safety.reply(query, danger).text if is_own else ""
        return Response(f"{heading}\n{care}".strip())
    # Repeating the text must not make the bot say what it never would by itself.
    if responder.gate.blocklist.blocks(text) or not is_plain_talk(text) or query.risk.is_offensive:
        return Response(heading.strip())
    bold = (Span(word.start, word.end) for word in found.deciding_words)
    return Response(heading + text, shifted(bold, len(heading)))


async def mood(call: Call) -> Response:
    own = await _own_mood(call)
    if call.message.chat.private or not await call.is_admin():
        return own
    _, total = await call.store.usage.days(call.chat, _DAYS)
    if total.mood is None:
        return replace(own, text=own.text + call.text("mood-group-few", fewest=FEWEST_FOR_A_MOOD))
    overall = call.text(_by_sign(total.mood, "mood-down", "mood-up") or "mood-even")
    return replace(
        own, text=own.text + call.text("mood-group", overall=overall, count=total.messages)
    )


async def _own_mood(call: Call) -> Response:
    days = [date.today() - timedelta(ago) for ago in reversed(range(_DAYS))]
    by_day: dict[date, list[float]] = {day: [] for day in days}
    service, labels = call.services.model_service, Counter[str]()
    shipped = shipped_analyzer()  # an admin's own may have other labels
    since = time.mktime(days[0].timetuple())
    async for turns in call.store.log.said_since(call.chat, call.person.id, since, _MOST_MESSAGES):
        found = await service.sentiments([window(turn.text) for turn in turns], shipped)
        for turn, each in zip(turns, found, strict=True):
            score = each.probabilities["positive"] - each.probabilities["negative"]
            by_day[min(date.fromtimestamp(turn.at), days[-1])].append(score)
            labels[each.label] += 1
    if not labels:
        return call.say("mood-empty", days=_DAYS)
    return await service.threads.run_aside(partial(_summary, call, by_day, labels))


def _summary(call: Call, by_day: dict[date, list[float]], labels: Counter[str]) -> Response:
    from bot.mood_chart import draw_moods

    *earlier, latest = means = [fmean(scores) for scores in by_day.values() if scores]
    overall, change = fmean(means), latest - fmean(earlier or [latest])
    trend = _by_sign(change, "mood-falling", "mood-rising")
    summary = call.text(
        "mood",
        days=_DAYS,
        overall=call.text(_by_sign(overall, "mood-down", "mood-up") or "mood-even"),
        trend=trend and call.text(trend),
        **{label: labels[label] for label in _FACES},
    )
    return Response(summary, attachment=Attachment("mood.png", draw_moods(by_day), is_picture=True))


def _by_sign(value: float, below: str, above: str) -> str:
    return below if value < -_NOTICEABLE else above if value > _NOTICEABLE else ""
