"""A NoneBot2 program for QQ with one command of its own, and Myna for everything else.

pip install '.[nonebot]' 'nonebot2[fastapi]' nonebot-adapter-onebot
python examples/nonebot_host.py

Then point a OneBot v11 client's reverse WebSocket at ws://127.0.0.1:8080/onebot/v11/ws.
Do not name your own script bot.py: it would hide Myna's package.
"""

import nonebot
from nonebot.adapters.onebot.v11 import Adapter

nonebot.init()
nonebot.get_driver().register_adapter(Adapter)
nonebot.load_plugin("bot.nonebot")

ping = nonebot.on_command("ping")


@ping.handle()
async def pong() -> None:
    await ping.finish("pong")


nonebot.run()
