"""A person's say over their own words."""

from dataclasses import replace

from bot.commands.call import Call
from bot.data_export import export_data
from bot.events import Button, Response
from bot.llm import REFUSED
from storage.copies import PersonalCopy
from storage.values import Level

_LEVELS = {"off": Level.OFF, "here": Level.HERE, "share": Level.SHARE}


def consent_question(call: Call) -> Response:
    buttons = tuple(Button(call.text(f"button-{name}"), f"/learn {name}") for name in _LEVELS)
    return Response(call.text("consent"), buttons=buttons)


async def learn(call: Call) -> Response:
    person, chosen = call.person.id, call.argument.lower()
    if chosen in _LEVELS:
        await call.store.people.set_level(call.chat, person, _LEVELS[chosen])
        return call.say(f"learn-{chosen}")
    await call.store.people.note(call.chat, person, call.membership.language, asked=True)
    question = consent_question(call)
    now = call.text("consent-now", level=call.membership.level.name.lower())
    return replace(question, text=question.text + now)


async def privacy(call: Call) -> Response:
    settings = call.services.settings
    text = call.text(
        "privacy",
        days=f"{settings.storage.keep_days:g}",
        cap=settings.learning.pairs_per_person,
        level=call.membership.level.name.lower(),
    )
    if settings.llm.outside_host:
        text += call.text("privacy-llm", host=settings.llm.outside_host)
    return Response(text)


def llm_question(call: Call) -> Response:
    buttons = tuple(Button(call.text(f"button-llm-{c}"), f"/llm {c}") for c in ("on", "off"))
    host = call.services.settings.llm.outside_host
    return Response(call.text("llm-ask", host=host), buttons=buttons)


async def llm(call: Call) -> Response:
    choice, host = call.argument.lower(), call.services.settings.llm.outside_host
    if choice not in ("on", "off"):
        return llm_question(call) if host else call.say("llm-local")
    await call.store.people.set_llm(call.chat, call.person.id, host if choice == "on" else REFUSED)
    return call.say(f"llm-{choice}")


async def mydata(call: Call) -> Response:
    if not call.message.chat.private:
        return call.say("private-only")
    copy = PersonalCopy(call.store.database, call.person.id)
    messages, learned = await copy.count("messages"), await copy.count("learned")
    file = await export_data(copy, call.services.model_service.threads)
    return Response(call.text("mydata", messages=messages, learned=learned), attachment=file)


async def forget(call: Call) -> Response:
    person = call.person.id
    if call.argument.lower() == "yes":
        await call.store.eraser.forget(person)
        return call.say("forgotten")
    # In a group, a curious bystander's press would erase them without their having asked.
    button = Button(call.text("button-forget"), "/forget yes")
    return Response(call.text("forget-ask"), buttons=(button,) if call.message.chat.private else ())
