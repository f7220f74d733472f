import json

import pytest

from tests.server.instrumented_site import build_site
from tests.site import build_legal_move, wait_until

pytestmark = pytest.mark.slow
ERROR_MESSAGE = "will be retried"


def test_room_sends_a_new_snapshot_after_a_render_error(tmp_path):
    with build_site(tmp_path) as site:
        agent = site.join(site.create_table(["open", *["openbook"] * 4]))
        with site.open_socket(f"/ws/episodes/{agent.id}/global/") as spectator:
            initial_frame = json.loads(spectator.recv(10))
            (tmp_path / "fail-rendering").touch()
            agent.choose_move(build_legal_move(agent.observe(0)))
            wait_until(lambda: ERROR_MESSAGE in site.log.read_text())
            (tmp_path / "fail-rendering").unlink()

            recovery_frame = json.loads(spectator.recv(10))
            assert recovery_frame["type"] == "snapshot"
            assert recovery_frame["episode"] != initial_frame["episode"]
            agent.choose_move(build_legal_move(agent.observe(1)))
            assert json.loads(spectator.recv(10))["type"] == "patch"
        assert site.log.read_text().count(ERROR_MESSAGE) == 1
