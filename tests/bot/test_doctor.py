import asyncio

import pytest
import typer

from bot.cli import doctor
from bot.settings import Settings
from storage.store import open_store
from tests.fake_telegram import TOKEN, FakeTelegram


@pytest.fixture
def examine(capsys, monkeypatch):
    monkeypatch.setattr(doctor, "_models", lambda settings: iter(()))

    async def run():
        try:
            await asyncio.to_thread(doctor.doctor)
        except typer.Exit as exit_:
            return exit_.exit_code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run


@pytest.fixture
async def database(home):
    async with open_store(home, Settings.load().storage, str):
        pass
    return home / "myna.db"


async def test_a_new_install_is_well_and_stays_untouched(examine, home, tmp_path):
    code, report = await examine()
    assert (code, list(tmp_path.iterdir())) == (0, [])
    assert str(home) in report


async def test_a_lost_key_and_a_script_named_bot_are_both_reported(examine, database, tmp_path):
    assert "is whole" in (await examine())[1]
    (tmp_path / "keys" / "key").unlink()
    (tmp_path / "bot.py").touch()
    code, report = await examine()
    assert code == 1
    assert "is missing" in report
    assert "bot.py hides" in report


async def test_a_damaged_database_is_reported(examine, database):
    database.write_bytes(database.read_bytes()[:-4096] + b"\xff" * 4096)
    code, report = await examine()
    assert code == 1
    assert "myna restore" in report


async def test_token_privacy_mode_and_webhook_are_told_without_the_token(examine, monkeypatch):
    async with FakeTelegram(privacy_mode=True) as telegram:
        for name, value in telegram.environment.items():
            monkeypatch.setenv(name, value)
        telegram.webhook = {"url": f"https://old.example/{TOKEN}"}
        code, report = await examine()
        assert code == 1
        assert all(sign in report for sign in ("@myna_test_bot", "/setprivacy", "old.example"))
        assert TOKEN not in report
        monkeypatch.setenv("MYNA_TELEGRAM__TOKEN", "1:wrong")
        assert "rejected the token" in (await examine())[1]
