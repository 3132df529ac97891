"""Serves the page, and feeds it from a consumer of its own."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
from aiohttp import web

from models import TonfallError
from worker.dashboard.access import guard
from worker.dashboard.window import Filter, Window, card
from worker.posts.post import LONGEST_TEXT, Unreadable, make_post
from worker.settings import Settings
from worker.stream.reading import follow, open_consumer
from worker.stream.topics import ensure_topics

_HERE = Path(__file__).parent
_FILES = {"/": _HERE / "index.html", "/page.css": _HERE.parent / "page.css"}
_FILES |= {f"/{name}": _HERE / name for name in ("dashboard.css", "dashboard.js")}
_HISTORY = 2000
"""How many records before each partition's end the dashboard starts."""


def build_app(settings: Settings, window: Window) -> web.Application:
    app = web.Application(middlewares=[guard(settings)], client_max_size=12 * LONGEST_TEXT + 100)
    pipeline, one_at_a_time = settings.pipeline(), ThreadPoolExecutor(1)

    async def file(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(_FILES[request.path])

    async def state(request: web.Request) -> web.Response:
        asked = request.query
        try:
            score = float(asked.get("score") or 0)
        except ValueError:
            raise web.HTTPBadRequest(text="score must be a number") from None
        wanted = Filter(
            asked.get("category", ""), asked.get("explicitness", ""), score, asked.get("text", "")
        )
        return web.json_response(body=orjson.dumps(window.snapshot(wanted)))

    async def classify(request: web.Request) -> web.Response:
        # Another site's page can send a form here, but not JSON.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        try:
            post = make_post(None, orjson.loads(await request.read())["text"])
        except Unreadable as error:
            raise web.HTTPBadRequest(text=f"Not judged: {error}.") from None
        except ValueError, KeyError, TypeError:
            raise web.HTTPBadRequest(text='Send {"text": "…"}.') from None
        [outcome] = await asyncio.wrap_future(one_at_a_time.submit(pipeline.judge, [[post]], [1]))
        assert isinstance(outcome, list)
        return web.json_response(body=orjson.dumps(card(outcome[0])))

    app.add_routes([web.get(path, file) for path in _FILES])
    app.add_routes([web.get("/api/state", state), web.post("/api/classify", classify)])
    return app


def _consume(settings: Settings, window: Window) -> None:
    output, dead = settings.output_topic, settings.dead_letter_topic
    while True:
        try:
            with open_consumer(settings) as consumer:
                for records in follow(consumer, [output, dead], _HISTORY):
                    window.fault = None
                    window.add(
                        (r for r in records if r.topic == output),
                        (r for r in records if r.topic == dead),
                    )
        except TonfallError as error:
            window.fault = str(error)
            time.sleep(2)


async def listen(app: web.Application, host: str, port: int) -> str:
    """Start serving on the running loop, and return the address."""
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise TonfallError(f"Cannot listen on {host}:{port}: give --port a free one.") from error
    return f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/"


def start_dashboard(settings: Settings) -> str:
    """Serve on background threads, and return the address."""
    window = Window()
    app = build_app(settings, window)
    ensure_topics(settings, [settings.output_topic, settings.dead_letter_topic])
    loop = asyncio.new_event_loop()
    address = loop.run_until_complete(listen(app, settings.http_host, settings.port(6067)))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    threading.Thread(target=_consume, args=(settings, window), daemon=True).start()
    return address
