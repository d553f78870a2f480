import html
import io
import re
import shutil
import threading
from datetime import UTC, datetime, timedelta

import pytest

from grader import Course, release_challenge
from grader.course.release import Release
from grader.web.app import create_app
from grader.web.server import listen

ROSTER = """name,id,email,team
Mara Lindqvist,1001,mara@example.org,Herons
Tom Weber,1002,tom@example.org,Herons
Ines Okafor,1003,ines@example.org,Owls
Jun Takeda,1004,jun@example.org,
"""
START = datetime(2027, 4, 15, 10, tzinfo=UTC)


@pytest.fixture(scope="session")
def live_original(toy_original, tmp_path_factory):
    root = shutil.copytree(toy_original, tmp_path_factory.mktemp("live") / "course")
    release_challenge(Course(root), "toy", replace=True, live=True)
    return root


@pytest.fixture
def toy(live_original, tmp_path, monkeypatch):
    """The toy course, with 120 of its 400 test rows public."""
    root = shutil.copytree(live_original, tmp_path / "course")
    monkeypatch.chdir(root)
    return Course(root.resolve())


class Visitor:
    """A signed-in browser."""

    def __init__(self, school, token):
        self.school, self.token, self.client = school, token, school.app.test_client()
        self.signed_in = self.post("/sign-in", token=token)

    def post(self, address, **form):
        csrf = re.search(r'name="csrf_token" value="([^"]+)"', self.client.get("/sign-in").text)[1]
        return self.client.post(address, data={"csrf_token": csrf, **form}, follow_redirects=True)

    def upload(self, files):
        chosen = [(io.BytesIO(c.encode() if isinstance(c, str) else c), name) for name, c in files.items()]
        return self.post("/c/toy/", files=chosen)

    def send(self, content, name="predictions.csv"):
        """As `grade submit` does."""
        headers = {"Authorization": f"Bearer {self.token}"}
        address = f"/api/challenges/toy/uploads?file={name}"
        return self.school.app.test_client().post(address, data=content, headers=headers)

    def read(self, address="/c/toy/"):
        return self.school.text(self.client.get(address, follow_redirects=True))


class School:
    """The application on the toy course, with a clock that ticks once per request."""

    def __init__(self, classroom, grade):
        self.classroom, self.grade, self.root, self.time = classroom, grade, classroom.root, START
        self.release = Release.open(Course(self.root), "toy")
        classroom.roster(ROSTER)
        classroom.configure("")
        self.tokens = {}
        self.restart()

    def restart(self, **options):
        self.app = create_app(self.root, clock=self.tick, **options)

    def tick(self):
        self.time += timedelta(microseconds=1)
        return self.time

    def token(self, name):
        if name not in self.tokens:
            self.tokens[name] = re.search(r"(\w{4}-){6}\w{4}", self.grade("tokens", name).output)[0]
        return self.tokens[name]

    def visitor(self, name=None, token=None):
        return Visitor(self, token or self.token(name))

    def predictions(self, public=0, private=0):
        """With so many mistakes among the public rows, and among the others."""
        labels, rows = self.release.truth.copy(), self.release.public_rows
        labels[[*rows.nonzero()[0][:public], *(~rows).nonzero()[0][:private]]] ^= 1
        return "".join(f"{label}\n" for label in labels)

    @staticmethod
    def text(response):
        words = re.sub(r"<style>.*?</style>|<[^>]+>", " ", response.text, flags=re.DOTALL)
        return " ".join(html.unescape(words).split())


@pytest.fixture
def school(classroom, grade):
    return School(classroom, grade)


@pytest.fixture
def serving():
    """Runs an application under waitress on loopback, and gives its address."""
    running = []

    def start(app, **options):
        server, address = listen(app, "127.0.0.1", 0, **options)
        running.append((server, thread := threading.Thread(target=server.run, daemon=True)))
        thread.start()
        return address

    yield start
    for server, thread in running:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda server=server: server.asyncore.close_all(server._map))
        thread.join(10)
