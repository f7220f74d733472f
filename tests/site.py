"""A real site in its own process, and a client for its API."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
from websockets.sync.client import connect

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
# Benchmarks run outside pytest, and must not measure the overhead of strict templates.
SETTINGS_MODULE = "tests.site_settings" if "PYTEST_VERSION" in os.environ else "eleusis_site.settings"
PASSWORD = "correct horse battery"


def wait_until(predicate, timeout=20):
    """Poll `predicate` and return its first truthy value. Fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        assert time.monotonic() < deadline, "`predicate` stayed false until the timeout."
        time.sleep(0.03)
    return value


class Site:
    def __init__(self, directory, **environment):
        self.directory, self.port = Path(directory), 0
        self.program = MANAGE
        self.environment = os.environ | {"ELEUSIS_DATA_DIR": str(directory), "ELEUSIS_LIMITS": "off"} | environment
        self.environment["DJANGO_SETTINGS_MODULE"] = SETTINGS_MODULE
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.log = self.directory / f"log-{id(self)}.txt"

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()
        self.http.close()

    def start(self, *arguments):
        with self.log.open("w") as log:
            command = [*self.program, "serve", "--port", str(self.port), *arguments]
            self.process = subprocess.Popen(command, cwd=self.directory, env=self.environment, stdout=log, stderr=log)
        has_started = wait_until(lambda: "Eleusis is at" in self.log.read_text() or self.process.poll() is not None, 60)
        assert has_started, self.log.read_text()
        assert self.process.poll() is None, self.log.read_text()
        return (
            self
            if self.port
            else self.connect_to_port(int(re.search(r"http://127.0.0.1:(\d+)", self.log.read_text())[1]))
        )

    def connect_to_port(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=40, trust_env=False, verify=False)
        return self

    def kill(self, signal_number=signal.SIGKILL):
        self.process.send_signal(signal_number)
        return self.process.wait(20)

    def run_management_command(self, *arguments):
        return subprocess.run(
            [*self.program, *arguments], env=self.environment, capture_output=True, text=True, check=False
        )

    def run_shell(self, code):
        """Run code against the site's database, with the models imported, and return what it prints."""
        process = self.run_management_command("shell", "--verbosity", "0", "--command", code)
        assert process.returncode == 0, process.stderr
        return process.stdout.strip()

    def create_account(self, name, *, staff=False):
        """Make an account, and return its API token."""
        self.run_shell(
            "from game.services.tables.request_identity import hash_token\n"
            f"user = User.objects.{'create_superuser' if staff else 'create_user'}({name!r}, password={PASSWORD!r})\n"
            f"user.tokens.create(name='tests', digest=hash_token('token-of-{name}'))"
        )
        return f"token-of-{name}"

    def call_api(self, path, body=None, *, bearer=None, account=None, status=(200, 201)):
        authorization = f"Bearer {bearer}" if bearer else f"Token {account}" if account else None
        headers = {"Authorization": authorization} if authorization else {}
        response = self.http.request("GET" if body is None else "POST", f"/api/v1/{path}", json=body, headers=headers)
        assert response.status_code in ([status] if isinstance(status, int) else status), response.text
        return response.json()

    def create_table(self, seats, *, account=None, **settings):
        """Create a table. Strips defaults to `quick`, which has one machine and no claims."""
        if settings.get("game", "strips") == "strips":
            settings.setdefault("preset", "quick")
        return self.call_api("episodes/", {"seats": seats, **settings}, account=account)

    def join(self, table):
        return Agent(self, self.call_api(f"episodes/{table['id']}/join/", {}))

    def open_socket(self, path, authorization=None, **options):
        headers = options.pop("headers", {}) | ({"Authorization": authorization} if authorization else {})
        return connect(
            f"ws://127.0.0.1:{self.port}{path}", additional_headers=headers, proxy=None, max_size=None, **options
        )


def build_legal_move(observation):
    """Return a legal move in Strips or Cards."""
    if observation["phase"] == "play":
        return {"turn": observation["turn"], "card": observation["desk"]["hand"][0]}
    reply = {"turn": observation["turn"], "publish": True}
    if observation["phase"] == "test":
        return reply | {"answers": ["PASS"] * len(observation["test"]["strips"])}
    return reply | {"experiment": "".join("RBGY"[observation["turn"] >> shift & 3] for shift in (0, 2, 4, 6))}


class Agent:
    def __init__(self, site, seat_response):
        self.site, self.id, self.seat, self.token = (
            site,
            seat_response["id"],
            seat_response["seat"],
            seat_response["token"],
        )

    def call(self, path, body=None, **options):
        return self.site.call_api(f"episodes/{self.id}/{path}", body, bearer=self.token, **options)

    def observe(self, after=-1):
        return self.call(f"observation/?after={after}")

    def choose_move(self, reply):
        """Make a move, unless a teammate has just won."""
        response = self.call("moves/", reply, status=[200, 409])
        assert response.get("code") in (None, "game_over")
        return response

    def open_socket(self):
        return self.site.open_socket(f"/ws/episodes/{self.id}/player/", f"Bearer {self.token}")

    def play_out(self):
        observation = self.observe(0)
        while observation["phase"] != "done":
            if observation["canMove"]:
                self.choose_move(build_legal_move(observation))
            observation = self.observe(observation["turn"])
        return observation

    def play_out_by_socket(self):
        with self.open_socket() as socket:
            while (observation := json.loads(socket.recv(30))).get("phase") != "done":
                assert observation.get("code") in (None, "game_over")
                if observation.get("canMove"):
                    socket.send(json.dumps(build_legal_move(observation)))
        return observation
