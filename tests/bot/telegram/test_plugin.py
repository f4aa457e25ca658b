from contextlib import asynccontextmanager

import pytest
from telegram import Update
from telegram.ext import (
    Application,
    ApplicationHandlerStop,
    CommandHandler,
    ConversationHandler,
    Defaults,
    MessageHandler,
    TypeHandler,
    filters,
)

import bot
from tests.fake_telegram import ALICE, BOB, TOKEN


@pytest.fixture
def host(telegram, core):
    builder = Application.builder().token(TOKEN).base_url(telegram.base_url)
    return builder.defaults(Defaults(parse_mode="HTML")).build()


@asynccontextmanager
async def running(host):
    async with host:
        await host.start()
        await host.updater.start_polling(timeout=1)
        try:
            yield
        finally:
            await host.updater.stop()
            await host.stop()


def saying(text, state=None):
    async def callback(update, context):
        await update.message.reply_text(text)
        return state

    return callback


async def test_the_host_wins_and_myna_takes_the_rest(host, telegram, core):
    async def guard(update, context):
        if update.effective_user.id == BOB:
            raise ApplicationHandlerStop

    bot.attach(host, without=["/sentiment"])
    host.add_handler(TypeHandler(Update, guard), group=-1)
    host.add_handler(CommandHandler("help", saying("host help")), group=3)
    name = MessageHandler(filters.TEXT, saying("host thanks", ConversationHandler.END))
    entry = CommandHandler("order", saying("host asks", 1))
    host.add_handler(ConversationHandler([entry], {1: [name]}, []))
    async with running(host):
        telegram.say("hi", BOB)
        for text in ("/help", "/order", "tea", "/sentiment x", "<hi>"):
            telegram.say(text, ALICE)
        await telegram.until(lambda: len(telegram.sent) == 4)
    said = [reply["text"] for reply in telegram.sent]
    assert said == ["host help", "host asks", "host thanks", "echo <hi>"]
    assert "parse_mode" not in telegram.sent[-1]
    assert not core.is_open


async def test_myna_opens_and_closes_after_the_hosts_own_hooks(host, core):
    seen = []

    async def hook(application):
        seen.append(core.is_open)

    host.post_init = host.post_stop = hook
    bot.attach(host)
    async with host:
        await host.post_init(host)
        await host.post_stop(host)
    assert (seen, core.is_open) == ([False, True], False)


def test_a_plug_in_leaves_the_hosts_config_file_alone(host, tmp_path):
    (tmp_path / "config.toml").write_text("[theirs]\nanswer = 42")
    bot.attach(host)
    assert len(host.handlers) == 2
