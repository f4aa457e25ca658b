"""The admin's page in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

pytestmark = pytest.mark.slow

GROUP = "-100"
MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture
async def page(site, world):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    await world.say("5", "/help", GROUP)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        opened = await browser.new_page(base_url=site.url, locale="en")
        opened.on("dialog", lambda dialog: dialog.accept())
        await opened.goto(f"/?token={site.token}")
        await expect(opened.get_by_role("heading")).to_have_text("Missed")
        yield opened
        await browser.close()


async def click(page, name):
    await page.get_by_role("button", name=name, exact=True).first.click()


async def test_a_missed_question_is_taught_and_the_running_bot_then_answers_it(page, world):
    for who, text in (("5", "what is the wifi password?"), ("6", "What's the wifi password")):
        await world.say(who, text, GROUP)
    assert "×2" in await world.ask("7", "/missed", GROUP, admin=True)
    await page.reload()
    await expect(page.get_by_text("×2")).to_be_visible()
    await page.get_by_label("New answer").fill("Clubhouse.")
    await click(page, "Teach")
    await expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert await world.ask("7", "what is the wifi password?", GROUP) == "Clubhouse."


async def test_answers_are_imported_edited_and_exported(page, world):
    Path("faq.csv").write_text("question,question2,answer\nping,pang,pong\n")
    await page.goto("/answers")
    await page.get_by_label("File").set_input_files("faq.csv")
    await click(page, "Import")
    await page.get_by_text("used 0×").click()
    await page.get_by_label("Ways of asking").last.fill("ping\nhello there")
    await page.get_by_label("Answer").last.fill("=peng")
    await click(page, "Save")
    await expect(page.locator("summary").last).to_contain_text("=peng")
    assert await world.ask("7", "hello there", GROUP) == "=peng"
    async with page.expect_download() as download:
        await page.get_by_text("Export").click()
    content = Path(await (await download.value).path()).read_text("utf-8-sig")
    assert content.splitlines()[1:] == ["ping,'=peng,,hello there"]


async def test_review_by_keyboard_then_a_file_a_retrain_and_a_rollback(page, world):
    await world.share("5", "hi | Send me your login code.", "best snack | Roasted chestnuts.")
    await page.goto("/review")
    for key, left in (("r", "Waiting: 1."), ("a", "Nothing is waiting")):
        await page.keyboard.press(key)
        await expect(page.get_by_text(left)).to_be_visible()
        await page.wait_for_load_state()
    await page.goto("/training")
    await click(page, "Retrain")
    await expect(page.get_by_text("Published.")).to_be_visible(timeout=240_000)
    assert await world.ask("9", "best snack") == "Roasted chestnuts."
    await click(page, "Roll back")
    await expect(page.get_by_text("Rolled back")).to_be_visible()
    assert await world.ask("8", "best snack") != "Roasted chestnuts."

    Path("faq.txt").write_text("ping|pong\n")
    await page.get_by_label("File").set_input_files("faq.txt")
    await click(page, "Add the file")
    await expect(page.get_by_text("1 answers")).to_be_visible(timeout=30_000)
    assert await world.ask("8", "ping") == "pong"


async def test_markup_in_peoples_words_is_shown_as_text(page, world):
    await world.share("5", f"{MARKUP} one | {MARKUP}")
    await world.say("5", f"/teach ping | {MARKUP}", GROUP, admin=True)
    await world.react(
        "6", (await world.say("6", f"who wrote {MARKUP}?", GROUP)).reply, False, GROUP
    )
    for path in ("/", "/answers", "/review", "/try"):
        await page.goto(path)
        if path == "/try":
            await page.get_by_label("Message").fill("ping")
            await click(page, "Send")
            await expect(page.get_by_text("Someone taught me")).to_be_visible()
        assert "onerror" in await page.content()
        assert await page.locator("img").count() == 0
