"""PostgreSQL, Redis, nginx and a cluster of the site's processes, each started by a test on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.site import MANAGE, Site, wait_until


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def find_executable(name):
    search_paths = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    path = shutil.which(name, path=os.pathsep.join(search_paths))
    assert path, f"These tests need {name}. On Debian: apt-get install postgresql redis-server nginx-light"
    return path


class ServerProcess:
    """A process that can be killed and started again."""

    stop_signal = signal.SIGKILL

    def __init__(self, command, log, port=None, **options):
        self.command, self.log, self.port, self.options = command, Path(log), port, options

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)
        wait_until(lambda: self.is_server_ready() or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def is_server_ready(self):
        return is_listening(self.port) if self.port else self.log.read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)


class Postgres(ServerProcess):
    stop_signal = signal.SIGQUIT  # Like a crash: it recovers from its log at the next start.

    def __init__(self):
        self.directory, port = Path(tempfile.mkdtemp(prefix="eleusis-postgres-")), find_free_port()
        owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if owner:
            shutil.chown(self.directory, "nobody")
        data, options = self.directory / "data", {"cwd": self.directory, **owner}
        initdb = [
            find_executable("initdb"),
            "-D",
            data,
            "-U",
            "eleusis",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [find_executable("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        super().__init__(command, self.directory / "log", port, **options)
        self.url = f"postgres://eleusis@127.0.0.1:{port}/postgres"

    def is_server_ready(self):
        return subprocess.call([find_executable("pg_isready"), "-q", "-d", self.url]) == 0

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.directory)


def create_redis_server(directory):
    command = [
        find_executable("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port := find_free_port()),
        "--save",
        "",
    ]
    return ServerProcess(command, directory / "redis.log", port, cwd=directory)


def create_nginx_server(directory, port, site_port):
    """Run the configuration that the docs give, with its ports, name and paths changed."""
    key = ["-newkey", "rsa:2048", "-nodes", "-keyout", directory / "privkey.pem", "-out", directory / "fullchain.pem"]
    subprocess.run(["openssl", "req", "-x509", "-subj", "/CN=localhost", *key], check=True, capture_output=True)
    text = (Path(MANAGE[1]).parent / "deploy/nginx.conf").read_text()
    for old, new in {
        "listen 80;": f"listen 127.0.0.1:{find_free_port()};",
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{site_port}",
        "/etc/eleusis": directory,
        "/var/log/nginx": directory,
    }.items():
        text = text.replace(old, str(new))
    temp_paths = "".join(
        f"{kind}_temp_path {directory};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main_directives = (
        f"daemon off; master_process off; pid {directory}/nginx.pid; events {{ worker_connections 4096; }}"
    )
    (directory / "nginx.conf").write_text(f"{main_directives} http {{ access_log off; {temp_paths}\n{text} }}")
    return ServerProcess(
        [find_executable("nginx"), "-e", "stderr", "-c", directory / "nginx.conf"], directory / "nginx.log", port
    )


class Cluster(ExitStack):
    """Two Daphnes and two referees, on PostgreSQL and Redis. `sites` has a client for each Daphne."""

    def __init__(self, directory):
        super().__init__()
        self.directory = Path(directory)

    def __enter__(self):
        with ExitStack() as stack:
            self.postgres, self.redis = (
                stack.enter_context(Postgres()),
                stack.enter_context(create_redis_server(self.directory)),
            )
            settings = {"DATABASE_URL": self.postgres.url, "REDIS_URL": f"redis://127.0.0.1:{self.redis.port}/0"}
            self.sites = [Site(self.directory, **settings).connect_to_port(find_free_port()) for _ in range(2)]
            assert self.sites[0].run_management_command("migrate").returncode == 0
            daphne = [Path(sys.executable).with_name("daphne"), "--verbosity", "0", "eleusis_site.asgi:application"]
            self.daphnes = [
                stack.enter_context(ServerProcess([*daphne, "--port", str(s.port)], s.log, s.port, env=s.environment))
                for s in self.sites
            ]
            self.referees = [
                stack.enter_context(
                    ServerProcess([*MANAGE, "runworker"], self.directory / f"referee{n}.log", env=s.environment)
                )
                for n, s in enumerate(self.sites)
            ]
            self.push(stack.pop_all())
        return self
