"""Who may use the page and the API."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.settings import WebSettings
from bot.web.api import api_error
from storage.keys import Cipher

_MONTH = 30 * 86400
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # people's words must not stay on the disk of a browser
}


@dataclass(frozen=True, slots=True)
class Access:
    settings: WebSettings
    token: str
    api_key: str

    @classmethod
    def of(cls, settings: WebSettings, cipher: Cipher) -> "Access":
        """What is not set is made from the storage key, and so stays the same without a file."""
        token, api_key = (
            (given and given.get_secret_value()) or cipher.secret(purpose)
            for given, purpose in ((settings.token, "web token"), (settings.api_key, "API key"))
        )
        return cls(settings, token, api_key)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        is_api = request.path.startswith("/v1/")
        if not self._is_own_name(request.host):
            return web.Response(status=403, text="Add this host name to web.names.")
        if request.method == "GET" and not is_api and _same(request.query.get("token"), self.token):
            return self._signed_in()
        if _is_from_another_site(request):
            return web.Response(status=403, text="Requests from other sites are refused.")
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        keys = (self.token, self.api_key) if is_api else (self.token,)
        has_key = scheme.lower() == "bearer" and any(_same(bearer, key) for key in keys)
        if has_key or (not is_api and _same(request.cookies.get(self._cookie), self._session)):
            return await handler(request)
        if is_api:
            return api_error(401, "Send the header Authorization: Bearer KEY.", "invalid_api_key")
        return web.Response(status=401, text="Open the link that myna web printed.")

    @property
    def _cookie(self) -> str:
        return f"myna-{self.settings.port}"  # cookies ignore ports

    @property
    def _session(self) -> str:
        return hmac.new(self.token.encode(), b"session", "sha256").hexdigest()

    def _signed_in(self) -> web.Response:
        """Not by a redirect: after a link from another site, that would count as that site's."""
        page = '<!doctype html><meta http-equiv="refresh" content="0; url=/"><a href="/">Myna</a>'
        response = web.Response(text=page, content_type="text/html")
        response.set_cookie(
            self._cookie, self._session, max_age=_MONTH, httponly=True, samesite="Strict"
        )
        return response

    def _is_own_name(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            known = {
                each.lower() for each in ("localhost", self.settings.host, *self.settings.names)
            }
            return name in known or ipaddress.ip_address(name) is not None
        except ValueError:
            return False


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def _is_from_another_site(request: web.Request) -> bool:
    origin = request.headers.get("Origin")
    is_foreign = origin is not None and origin.partition("://")[2] != request.host
    return is_foreign or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")


def _same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())
