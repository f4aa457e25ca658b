"""/sentiment and /mood."""

import time
from collections import Counter
from datetime import date, timedelta
from statistics import fmean

from bot.commands.call import Call
from bot.events import Attachment, Response
from nlp.sentiment.analyzer import SentimentAnalyzer
from nlp.sentiment.encoder import shipped_encoder
from storage.values import Turn

_FACES = {"negative": "🙁 ", "neutral": "😐 ", "positive": "🙂 "}
_DAYS, _MOST_MESSAGES = 7, 3000
_NOTICEABLE = 0.2  # on the scale of -1 to 1


async def sentiment(call: Call) -> Response:
    quote = call.message.quote
    if not (text := call.argument or (quote.text.strip() if quote else "")):
        return call.say("sentiment-usage")
    found = await call.services.mind.sentiment(text)
    if not found.readable:
        return call.say("unreadable")
    label = call.text(found.label) if found.label in _FACES else found.label
    sure = f"{min(found.confidence, 0.99):.0%}"
    heading = call.text("sentiment", face=_FACES.get(found.label, ""), label=label, sure=sure)
    bold = tuple(
        (len(heading) + word.start, len(heading) + word.end) for word in found.deciding_words
    )
    return Response(heading + text, bold=bold)


async def mood(call: Call) -> Response:
    days = [date.today() - timedelta(ago) for ago in reversed(range(_DAYS))]
    since = time.mktime(days[0].timetuple())
    turns = await call.store.log.said_since(call.chat, call.person.id, since, _MOST_MESSAGES)
    if not turns:
        return call.say("mood-empty", days=_DAYS)
    return await call.services.mind.run(lambda: _mood(call, turns, days))


def _mood(call: Call, turns: list[Turn], days: list[date]) -> Response:
    from bot.mood_chart import draw_moods

    found = SentimentAnalyzer(shipped_encoder()).analyze([turn.text for turn in turns])
    by_day: dict[date, list[float]] = {day: [] for day in days}
    for turn, each in zip(turns, found, strict=True):
        score = each.probabilities["positive"] - each.probabilities["negative"]
        by_day[min(date.fromtimestamp(turn.at), days[-1])].append(score)
    *earlier, latest = means = [fmean(scores) for scores in by_day.values() if scores]
    overall, change = fmean(means), latest - fmean(earlier or [latest])
    labels = Counter(each.label for each in found)
    summary = call.text(
        "mood",
        days=_DAYS,
        overall=call.text(_by_sign(overall, "mood-down", "mood-up") or "mood-even"),
        trend=call.text(trend)
        if (trend := _by_sign(change, "mood-falling", "mood-rising"))
        else "",
        **{label: labels[label] for label in _FACES},
    )
    return Response(summary, attachment=Attachment("mood.png", draw_moods(by_day), is_picture=True))


def _by_sign(value: float, below: str, above: str) -> str:
    return below if value < -_NOTICEABLE else above if value > _NOTICEABLE else ""
