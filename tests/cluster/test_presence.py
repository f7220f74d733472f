import pytest

from tests.cluster.servers import create_redis_server
from tests.site import Agent, Site, wait_until

pytestmark = pytest.mark.slow


def test_presence_merges_processes_and_expires_for_a_killed_process(tmp_path):
    with create_redis_server(tmp_path) as server:
        environment = {"REDIS_URL": f"redis://127.0.0.1:{server.port}/0"}
        with Site(tmp_path, **environment) as first_site, Site(tmp_path, **environment) as second_site:
            table = first_site.create_table(["open", "open"], game="cards")
            first_agent = first_site.join(table)
            second_agent = Agent(second_site, second_site.call_api(f"episodes/{table['id']}/join/", {}))
            spectator_path = f"/ws/episodes/{table['id']}/global/"

            def wait_for_presence(seats, spectator_count):
                code = f"from game.realtime import presence; print(presence.get_merged_presence().get({table['id']!r}))"
                wait_until(lambda: first_site.run_shell(code) == str((seats, spectator_count)), 40)

            with (
                first_agent.open_socket(),
                second_agent.open_socket(),
                first_site.open_socket(spectator_path),
                second_site.open_socket(spectator_path),
            ):
                wait_for_presence({0, 1}, 2)
                second_site.kill()
                wait_for_presence({first_agent.seat}, 1)
