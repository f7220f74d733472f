"""Each documented way to start the site."""

import subprocess
import sys

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.cluster.servers import ServerProcess, find_free_port
from tests.site import MANAGE, Site, build_legal_move

pytestmark = pytest.mark.slow
COMMANDS = {
    "daphne": [sys.executable, "-m", "daphne", "eleusis_site.asgi:application", "--port"],
    "runserver": [*MANAGE, "runserver", "--noreload"],
}
LIFESPAN_PROGRAM = """
import asyncio
from asgiref.testing import ApplicationCommunicator
from eleusis_site.asgi import application

async def main():
    server = ApplicationCommunicator(application, {"type": "lifespan"})
    for event in ("startup", "shutdown"):
        await server.send_input({"type": f"lifespan.{event}"})
        print((await server.receive_output(30))["type"])

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def migrated_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    assert site.run_management_command("migrate").returncode == 0
    return site


@pytest.mark.parametrize("name", COMMANDS)
def test_command_runs_the_referee_and_the_site_server(migrated_site, name):
    site = migrated_site.connect_to_port(find_free_port())
    with site.http, ServerProcess([*COMMANDS[name], str(site.port)], site.log, site.port, env=site.environment):
        agent = site.join(site.create_table(["open", *["openbook"] * 4]))
        agent.choose_move(build_legal_move(agent.observe(0)))
        assert agent.observe(1)["turn"] == 2
        with site.open_socket(f"/ws/episodes/{agent.id}/global/") as spectator:
            spectator.recv(10)
            spectator.send("Only SiteServer can abort the connection.")
            with pytest.raises(ConnectionClosedError):
                spectator.recv(10)


def test_other_server_warns_that_the_referee_needs_runworker(migrated_site):
    command = [sys.executable, "-c", LIFESPAN_PROGRAM]
    result = subprocess.run(command, env=migrated_site.environment, capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["lifespan.startup.complete", "lifespan.shutdown.complete"]
    assert "eleusis runworker" in result.stderr
