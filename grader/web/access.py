"""Signing in, by cookie for the pages and by header for `grade submit`."""

import threading
import time
from collections import deque

from flask import Blueprint, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from ..teams.tokens import Token, Tokens, id_of
from ..util.problems import Problem
from .context import page, register, service
from .receiving import Declined

MAX_FAILURES, WINDOW = 10, 60
routes = Blueprint("access", __name__)


class Gate:
    """Failures count per address and token tried, so that a class behind one address cannot be locked out."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, tuple[str | None, str | None]]] = deque(maxlen=10_000)
        self._lock = threading.Lock()

    def admit(self, typed: str, address: str | None, tokens: Tokens) -> Token:
        token = tokens.valid(id_of(typed))
        key, now = (address, token.id if token else None), time.monotonic()
        with self._lock:
            while self._failures and self._failures[0][0] < now - WINDOW:
                self._failures.popleft()
            if sum(other == key for _, other in self._failures) >= MAX_FAILURES:
                raise Declined.because(
                    429, "Too many wrong tokens were tried.", "Check yours, and wait a minute."
                )
            if token and token.accepts(typed):
                return token
            self._failures.append((now, key))
        raise Declined.because(
            401, "This token is not valid.", "Check it, or ask your instructor for a new one."
        )


def identify() -> ResponseReturnValue | None:
    """Find who is asking, before every request, so that a route is closed unless it is named here."""
    tokens = Tokens(register().database)
    if request.blueprint == "api":
        typed = request.authorization.token if request.authorization else None
        g.account = service().gate.admit(typed or "", request.remote_addr, tokens).account
    elif token := tokens.of_session(session.get("secret", "")):
        g.account = token.account
    elif request.endpoint and request.endpoint != "access.sign_in":
        if request.method != "POST" or request.endpoint == "access.sign_out":
            return redirect(url_for("access.sign_in"))
        lost = Problem("error", "You are signed out, so nothing was stored.", "Sign in and send it again.")
        return page("sign_in", problems=[lost]), 401
    return None


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return page("sign_in", problems=[])
    tokens = Tokens(register().database)
    try:
        token = service().gate.admit(request.form.get("token", ""), request.remote_addr, tokens)
    except Declined as declined:
        return page("sign_in", problems=declined.problems), declined.status
    _end_session()
    session["secret"] = tokens.begin_session(token)
    return redirect(url_for("pages.home"), 303)


@routes.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_session()
    return redirect(url_for("access.sign_in"), 303)


def _end_session() -> None:
    """End it on the server too, so that a copy of the cookie is of no use."""
    if secret := session.get("secret"):
        Tokens(register().database).end_session(secret)
    session.clear()
