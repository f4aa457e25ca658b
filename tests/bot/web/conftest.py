from types import SimpleNamespace

import pytest
from aiohttp.test_utils import unused_port

from bot.settings import Settings
from bot.web.server import serving


@pytest.fixture
async def site(world, monkeypatch):
    """myna web, with a connection to the database of its own, beside the bot that world is."""
    monkeypatch.setenv("MYNA_WEB__PORT", str(port := unused_port()))
    async with serving(Settings.load()) as access:
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{port}", token=access.token, key=access.api_key
        )
