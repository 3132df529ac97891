"""Who may see the dashboard."""

import hmac
import ipaddress
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from models import TonfallError
from worker.settings import Settings

_SHORTEST_TOKEN = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guard(settings: Settings) -> Any:
    """Middleware. The page itself holds no data; with a token, its calls to `/api` need it."""
    token = settings.dashboard_token.get_secret_value() if settings.dashboard_token else ""
    if not _is_loopback(settings.http_host) and len(token) < _SHORTEST_TOKEN:
        raise TonfallError(
            f"The dashboard shows posts, and {settings.http_host} is not loopback: set "
            f"TONFALL_DASHBOARD_TOKEN to a secret of at least {_SHORTEST_TOKEN} characters."
        )

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not token:
            # A site can point its own name at 127.0.0.1, but the browser then sends that name.
            host = request.host if request.host.endswith("]") else request.host.rsplit(":", 1)[0]
            if not _is_loopback(host.strip("[]").lower()):
                raise web.HTTPForbidden(text="Open the dashboard as localhost, or set a token.")
        elif request.path.startswith("/api"):
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, f"Bearer {token}".encode()):
                raise web.HTTPUnauthorized(text="The token is missing or wrong.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return check
