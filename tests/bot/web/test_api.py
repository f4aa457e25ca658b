import aiohttp
import openai
import pytest

from bot.settings import Settings
from bot.web.server import serving
from nlp import NlpError

HELLO = [
    {"role": "system", "content": "Be nice."},
    {"role": "user", "content": "my name is Ottoline"},
]


@pytest.fixture
async def call(site):
    async with aiohttp.ClientSession(site.url) as session:

        async def request(method, path, key=site.token, headers=None, **body):
            headers = (headers or {}) | ({"Authorization": f"Bearer {key}"} if key else {})
            async with session.request(method, path, headers=headers, **body) as response:
                return response.status, await response.text()

        yield request


async def test_the_openai_client_gets_the_same_reply_streamed_or_not_and_nothing_is_logged(
    site, world
):
    async with openai.AsyncOpenAI(base_url=f"{site.url}/v1", api_key=site.key) as client:
        assert [model.id async for model in client.models.list()] == ["myna"]
        whole = await client.chat.completions.create(model="myna", messages=HELLO)
        chunks = await client.chat.completions.create(model="myna", messages=HELLO, stream=True)
        streamed = "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
    assert "Ottoline" in streamed == whole.choices[0].message.content
    assert await world.store.log.size() == 0


async def test_sentiment_labels_a_list(call):
    _, text = await call("POST", "/v1/sentiment", json={"texts": ["真讨厌", "I love it"]})
    assert text.index('"label": "negative"') < text.index('"label": "positive"')


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ('{"messages": []}', 400),
        ('{"messages": [{"role": "assistant"}]}', 400),
        (" " * (1 << 20) + "{}", 413),
    ],
    ids=["broken", "empty", "no user", "large"],
)
async def test_a_bad_body_gets_an_error_in_openais_form(call, body, status):
    answer = await call("POST", "/v1/chat/completions", data=body)
    assert (answer[0], '"message"' in answer[1]) == (status, True)


@pytest.mark.parametrize(
    "path", ["/", "/answers/export", "/static/page.css", "/training", "/v1/models"]
)
async def test_every_route_needs_the_token_and_this_site(call, site, path):
    assert (await call("GET", path))[0] == 200
    assert (await call("GET", path, site.key))[0] == (200 if "v1" in path else 401)
    for wrong in (None, "wrong"):
        assert (await call("GET", path, wrong))[0] == 401
    for header in ({"Origin": "https://example.test"}, {"Host": "example.test"}):
        assert (await call("GET", path, headers=header))[0] == 403


async def test_of_a_private_chat_the_page_shows_only_counts(call, world):
    await world.say("5", "what is the airspeed of a canary?")
    assert "canary" not in (await call("GET", "/"))[1]
    assert "1 messages" in (await call("GET", "/overview"))[1]


async def test_mood_shows_only_as_a_total_over_five_people(call, world):
    for who in "23456":
        assert "+0." not in (await call("GET", "/overview"))[1]
        assert "shows once" in await world.ask("9", "/mood", "-1", admin=True)
        await world.say(who, "what a wonderful day", "-1")
    assert "+0." in (await call("GET", "/overview"))[1]
    assert "mostly bright" in await world.ask("9", "/mood", "-1", admin=True)
    await world.say("2", "/forget yes")
    assert "+0." not in (await call("GET", "/overview"))[1]


async def test_a_copied_lesson_answers_there_and_goes_with_its_teacher(call, world):
    await world.say("5", "/teach ping | pong", "-1", admin=True)
    await world.say("6", "hello", "-2")
    source, target = (world.store.database.chat(f"telegram:{n}") for n in (-1, -2))
    await call(
        "POST", f"/answers?group={source}", data={"do": "copy", "lesson": 1, "target": target}
    )
    assert await world.ask("6", "ping", "-2") == "pong"
    await world.say("5", "/forget yes")
    assert await world.ask("6", "ping", "-2") != "pong"


async def test_a_port_in_use_gives_one_line(site):
    with pytest.raises(NlpError, match=r"Cannot listen.*web\.port"):
        async with serving(Settings.load()):
            pass
