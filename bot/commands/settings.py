"""A chat's own settings."""

from dataclasses import replace
from typing import Any

from bot.commands.call import Call
from bot.events import Button, Response
from bot.phrases import reader_language

# What is typed, the field that it sets, and the value of each choice.
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "language": ("language", {"auto": "", "zh-hans": "zh-Hans", "zh-hant": "zh-Hant", "en": "en"}),
    "teach": ("open_teaching", {"admins": False, "everyone": True}),
    "mode": ("answers_only", {"chat": False, "answers": True}),
    "join": ("join_in", {"never": 0.0, "rarely": 0.05, "sometimes": 0.2, "often": 0.5}),
}


async def settings(call: Call) -> Response:
    if not call.argument:
        return _overview(call)
    if not await call.is_admin():
        return call.say("admins-only")
    name, _, choice = " ".join(call.argument.lower().split()).partition(" ")
    field, values = _CHOICES.get(name, ("", {}))
    if choice not in values:
        return Response(call.text("settings-unknown") + _overview(call).text)
    membership = replace(
        call.membership, settings=replace(call.membership.settings, **{field: values[choice]})
    )
    await call.store.people.configure(call.chat, membership.settings)
    language = reader_language(
        membership, call.message.sender.locale if call.message.sender else ""
    )
    return _overview(replace(call, membership=membership, language=language))


def _overview(call: Call) -> Response:
    """With a button for each setting that moves it on to its next choice."""
    now, buttons = {}, []
    for name, (field, values) in _CHOICES.items():
        choices = list(values)
        place = list(values.values()).index(getattr(call.membership.settings, field))
        now[name], following = choices[place], choices[(place + 1) % len(choices)]
        buttons.append(Button(f"{name} → {following}", f"/settings {name} {following}"))
    if call.message.chat.private:
        return Response(call.text("settings", **now), buttons=tuple(buttons[:1]))
    text = call.text("settings", **now) + call.text("settings-group", **now)
    return Response(text, buttons=tuple(buttons))
