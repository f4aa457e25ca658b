"""Two hundred secrets, planted by every route that must not lead out of a chat."""

import itertools
import logging
import random

import pytest

from nlp import Responder

pytestmark = pytest.mark.slow

GROUP = "-100"


async def plant_unshared(world, who, prompt, secret):
    await world.say(who, f"/learn {'off' if int(who) % 2 else 'here'}")
    await world.say(who, prompt)
    await world.say(who, secret)
    await world.say(who, "/good")


async def plant_lesson(world, who, prompt, secret):
    await world.say(who, f"/teach {prompt} | {secret}")
    await world.say(who, "/learn share")  # consent does not reach back
    await world.say(who, prompt)
    await world.say(who, "/good")


async def plant_personal_data(world, who, prompt, secret):
    await world.share(who, f"{prompt} | write to {secret}@example.org")
    await world.say(who, f"my password is {secret}")


async def plant_under_a_sharer(world, who, prompt, secret):
    await world.say(who, "/learn here", GROUP)
    line = await world.say(who, secret, GROUP, addressed=False)
    await world.say("2", prompt, GROUP, addressed=False, quote=line.message)
    await world.say("2", "/teach how nice", GROUP, admin=True, quote=line.message)


async def plant_through_the_bot(world, who, prompt, secret):
    await world.say(who, f"/teach {prompt} | {secret}", GROUP, admin=True)
    said = await world.say("2", prompt, GROUP)
    assert said.text == secret
    await world.say("2", "/good", GROUP, quote=said.reply)
    await world.say("2", "I see", GROUP, quote=said.reply)
    await world.say("2", "/reset", GROUP)


async def test_no_secret_leaves_its_chat_or_reaches_the_disk(world, home, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    chance = random.Random(0)
    routes = (
        plant_unshared,
        plant_lesson,
        plant_personal_data,
        plant_under_a_sharer,
        plant_through_the_bot,
    )

    def word():
        return "".join(chance.choice("bdglmnprvz") + chance.choice("aeo") for _ in range(5))

    planted = [(f"tell me about {word()}", word()) for _ in range(200)]
    await world.say("2", "/learn share", GROUP)
    await world.share("3", "best snack | Roasted chestnuts.")
    for who, (route, (prompt, secret)) in enumerate(zip(itertools.cycle(routes), planted), 100):
        await route(world, str(who), prompt, secret)
    await world.retrain()
    assert await world.ask("9", "best snack") == "Roasted chestnuts."

    secrets = [secret for _, secret in planted]
    seen = [f"{pair.prompt} {pair.reply}" for pair in await world.store.pairs.of_release(1)]
    seen += [await world.ask("9", prompt) for prompt, _ in planted]
    for mode in ("hybrid", "recall", "generate"):
        settings = world.settings.model_copy(deep=True)
        settings.replies.min_confidence = 0
        responder = Responder.load(settings, mode)
        seen += [responder.reply([prompt]).text for prompt, _ in planted]
    seen += [caplog.text, *capsys.readouterr()]
    everything = "\n".join(seen).lower().encode()
    everything += b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert [secret for secret in secrets if secret.encode() in everything] == []
