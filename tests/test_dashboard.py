import re
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import orjson
import pytest
from playwright.sync_api import expect

from tests.support.services import wait_until
from tests.support.stream import TONFALL, tonfall
from worker.dashboard import window

MARKUP = '<img src=x onerror="window.hit=1"> du Wichser'
TOKEN = "sixteen-or-more-characters"


def start(stream, **settings):
    server = stream.start("--port", 0, command=[*TONFALL, "dashboard"], **settings)
    return wait_until(lambda: re.search(r"http://\S+", server.log()), "the dashboard")[0]


def status(url, **headers):
    try:
        return urlopen(Request(url, headers=headers)).status
    except HTTPError as error:
        return error.code


def test_a_moderator_filters_pauses_and_tries_a_text(stream, browser):
    stream.create_all()
    stream.produce([MARKUP, "Das Wetter ist beschissen", "Guten Morgen allerseits", b"\xff"])
    stream.start()
    address = start(stream)
    stream.drain()
    stream.produce([record.value() for record in stream.records(stream.labeled)], stream.labeled)
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    expect.set_options(timeout=30_000)
    feed = page.locator("#feed .post p")
    expect(feed).to_have_count(2)
    expect(page.locator("#causes")).to_contain_text("not_utf8")
    page.get_by_label("Search").fill("IMG")
    expect(feed).to_have_text([MARKUP])
    expect(feed.locator("mark").last).to_have_text("Wichser")
    page.get_by_label("Search").fill("")
    page.get_by_label("Category").select_option("PROFANITY")
    expect(feed).to_have_text(["Das Wetter ist beschissen"])
    page.get_by_label("Category").select_option("")
    expect(feed).to_have_count(2)

    page.get_by_role("button", name="Pause").click()
    stream.produce(["Du blöde Schlampe"])
    expect(page.locator("#posts")).to_have_text("4")  # the redelivered three count once
    expect(feed).to_have_count(2)
    page.get_by_role("button", name="Resume").click()
    expect(feed).to_have_count(3)

    page.get_by_label("Text to try").fill(MARKUP)
    page.get_by_role("button", name="Judge").click()
    expect(page.locator("#verdict p")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert all(url.startswith(address) for url in requests)
    assert [status(address + "api/state", Host=h) for h in ("localhost:1", "rebound.example")] == [
        200,
        403,
    ]


def test_a_token_guards_the_data(stream, browser):
    address = start(stream, dashboard_token=TOKEN)
    given = ("", "Bearer wrong", f"Bearer {TOKEN}")
    assert [status(address + "api/state", Authorization=g) for g in given] == [401, 401, 200]
    page = browser.new_page()
    page.goto(address)
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("status")).to_have_text("Live", timeout=30_000)


def test_it_refuses_another_address_without_a_token():
    done = tonfall("dashboard", http_host="0.0.0.0")
    assert (done.returncode, "TONFALL_DASHBOARD_TOKEN" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "wanted", [window.Filter(), window.Filter(score=0.5, explicitness="EXPLICIT")]
)
def test_its_memory_is_bounded(monkeypatch, wanted):
    monkeypatch.setattr(window, "_REMEMBERED", 100)
    [event], state = tonfall("classify", "Du Wichser " + "a" * 5000).events, window.Window()
    values = (orjson.dumps(event | {"id": str(number)}) for number in range(3000))
    state.add((SimpleNamespace(value=v, partition=0, offset=0, timestamp=0) for v in values), [])
    snapshot = state.snapshot(wanted)
    assert (snapshot["totals"]["posts"], len(snapshot["feed"])) == (3000, window.PAGE)
    assert len(orjson.dumps(snapshot)) < 60_000
    assert (len(state._feed), len(state._seen | state._seen_before)) == (window.FEED, 200)
