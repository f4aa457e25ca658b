"""A python-telegram-bot program with one command of its own, and Myna for everything else.

MYNA_TELEGRAM__TOKEN=... python examples/telegram_host.py

Do not name your own script bot.py: it would hide Myna's package.
"""

import os

from telegram import Update
from telegram.ext import Application, CommandHandler, ContextTypes

import bot


async def ping(update: Update, context: ContextTypes.DEFAULT_TYPE) -> None:
    if update.effective_message:
        await update.effective_message.reply_text("pong")


builder = Application.builder().token(os.environ["MYNA_TELEGRAM__TOKEN"])
if base_url := os.environ.get("MYNA_TELEGRAM__BASE_URL"):
    builder.base_url(base_url)
application = builder.build()
application.add_handler(CommandHandler("ping", ping))

bot.attach(application, without=["retrain"])

application.run_polling(allowed_updates=Update.ALL_TYPES)
