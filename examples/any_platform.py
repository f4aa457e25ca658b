"""Myna on a platform of your own, here the terminal, with one command and one skill added.

python examples/any_platform.py

Do not name your own script bot.py: it would hide Myna's package.
"""

import asyncio
import random
import sys
import time

from bot import Chat, Message, Myna, Person, Response

myna = Myna()


@myna.command("roll", "Roll a die")
async def roll(message: Message, argument: str) -> str:
    return f"You rolled {random.randint(1, 6)}."


@myna.skill
async def clock(message: Message) -> str | None:
    return time.strftime("It is %H:%M.") if "time is it" in message.text.lower() else None


async def show(response: Response) -> None:
    print(response.text, flush=True)


async def main() -> None:
    chat, person = Chat("example:lobby", private=True), Person("example:you", locale="en")
    async with myna:
        await myna.teach(chat, "When do you open?", "At nine.")
        while line := await asyncio.to_thread(sys.stdin.readline):
            await myna.answer(Message(str(time.time_ns()), chat, person, line.strip()), show)


asyncio.run(main())
