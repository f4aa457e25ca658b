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
        await host.updater.start_polling(timeout=1, allowed_updates=Update.ALL_TYPES)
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


async def test_a_first_thumb_is_not_lost(host, telegram, core):
    bot.attach(host)
    async with running(host):
        telegram.react("👍", (await telegram.ask("hi"))["message"])
        await telegram.until(lambda: core.reactions)
    assert core.reactions[0][2] is True


@pytest.mark.parametrize("is_named", [True, False])
async def test_a_handler_that_only_looks_is_named_or_warned_of(host, telegram, caplog, is_named):
    async def count(update, context):
        seen.append(update)

    seen, counter = [], MessageHandler(filters.ALL, count)
    host.add_handler(counter)
    bot.attach(host, passive=[counter] if is_named else [])
    async with running(host):
        telegram.say("hi")
        await telegram.until(lambda: seen and (telegram.sent or not is_named))
    assert (bool(telegram.sent), "passive=" in caplog.text) == (is_named, not is_named)
