"""Who may ask, whose data a request may see, and what the browser may do with the answer."""

import hashlib
import ipaddress
import re
import secrets
from urllib.parse import urlsplit

import dash
from flask import Flask, Response, g, jsonify, request

from pca_analysis.data.limits import MEGABYTE, limits

from .password import guesser, is_admitted, note_member, note_wrong_guess, seconds_to_wait

MAX_CALLBACK_BYTES = 32 * MEGABYTE
_OWNER_COOKIE = "pca_owner"
_OWNER_SECONDS = 365 * 24 * 3600

_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_POLICY = (
    "default-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "connect-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    # Plotly's WebGL traces compile their drawing code at run time.
    "script-src 'self' 'unsafe-eval'",
)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def owner_key(*scope: str) -> str:
    """A file name that only this browser's requests arrive at, and that reveals nothing."""
    text = "\0".join([_owner(), *scope])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def refusal(sentence: str, status: int) -> Response:
    response = jsonify(error=sentence)
    response.status_code = status
    return response


def guard_requests(server: Flask, host: str) -> None:
    local_only = is_loopback(host)
    server.config["MAX_CONTENT_LENGTH"] = MAX_CALLBACK_BYTES

    @server.before_request
    def check() -> Response | None:
        # A foreign page can point its own name at 127.0.0.1, but cannot change the Host header.
        if local_only and not is_loopback(re.sub(r":\d+$", "", request.host)):
            return refusal("This server answers only to localhost: open it by that name.", 403)
        if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_origin():
            return refusal("This request came from another site: use the page itself.", 403)
        return None if request.endpoint == "health" else _password_refusal()


def guard_responses(app: dash.Dash, prefix: str) -> None:
    @app.server.after_request  # type: ignore[untyped-decorator]
    def protect(response: Response) -> Response:
        policy = "; ".join(_POLICY)
        is_page = response.mimetype == "text/html" and response.status_code == 200
        if is_page:
            policy = " ".join([policy, *app.csp_hashes()])
        response.headers.update({**_HEADERS, "Content-Security-Policy": policy})
        if is_page or "new_owner" in g:
            # Lax, since under Strict a link from another site would replace the cookie.
            response.set_cookie(
                _OWNER_COOKIE,
                _owner(),
                max_age=_OWNER_SECONDS,
                path=prefix,
                httponly=True,
                samesite="Lax",
                secure=request.headers.get("X-Forwarded-Proto") == "https",
            )
        return response


def _owner() -> str:
    cookie = request.cookies.get(_OWNER_COOKIE, "")
    if re.fullmatch(r"[0-9a-f]{64}", cookie):
        return cookie
    return str(g.setdefault("new_owner", secrets.token_hex(32)))


def _is_cross_origin() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    origin = request.headers.get("Origin")
    ours = request.headers.get("X-Forwarded-Host", request.host)
    return origin is not None and urlsplit(origin).netloc.lower() != ours.lower()


def _password_refusal() -> Response | None:
    if not limits().password:
        return None
    header, who = request.headers.get("Authorization"), guesser(_owner(), request.remote_addr or "")
    # The right password must wait as well, or its answer would tell it from a wrong one.
    if header and (seconds := seconds_to_wait(who)):
        response = refusal(f"There were too many wrong passwords: try again in {seconds} s.", 429)
        response.headers["Retry-After"] = str(seconds)
        return response
    if is_admitted(header):
        note_member(_owner())
        return None
    if header:
        note_wrong_guess(who)
    response = refusal("This server needs its password, with any user name.", 401)
    response.headers["WWW-Authenticate"] = 'Basic realm="PCA Workbench", charset="UTF-8"'
    return response
