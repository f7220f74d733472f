"""Applying a page's frames in order with htmx gives the same DOM as a full render."""

import pytest
from django.contrib.staticfiles import finders

from game.services.tables.refereeing import submissions
from game.services.tables.storage import store
from game.web.rendering import HtmlFeed, render_screen
from game.web.tables.screen import TableAudience
from tests.factories import ADA, BEN, create_table, run_referee, submit_strips_move

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

APPLY_FRAME_SCRIPT = """async ([frame, fresh]) => {
  const live = document.getElementById("live");
  await htmx.swap({text: frame, target: live, swap: "none", sourceElement: live});
  const expected = document.createElement("div");
  expected.innerHTML = fresh;

  // Attributes may be in any order, and htmx leaves some of its own.
  const isOwn = ({name, value}) => name !== "data-htmx-powered" && (name !== "class" || value.trim());
  const describe = ({name, value}) => `${name}=${value.split(/\\s+/).join(" ").trim()}`;
  const outline = (node) => node.tagName
    ? [[node.tagName, ...[...node.attributes].filter(isOwn).map(describe).sort()].join(" "), ...inside(node), "/"]
    : node.textContent.split(/\\s+/).filter(Boolean);
  const inside = (node) => [...node.childNodes].flatMap(outline);
  return [inside(live), inside(expected)];
}"""


def play_strips(code, table):
    submit_strips_move(code, ADA, experiment="RBGY", publish=table.episode.turn % 2 == 0)


def play_cards(code, table):
    submissions.submit_reply(
        code, ADA, table.match.get_seat_turn(0), {"card": table.match.get_seat_view(0).desk.hand[0]}
    )
    run_referee(code)


@pytest.mark.parametrize("viewer", [ADA, BEN], ids=["player", "spectator"])
@pytest.mark.parametrize(
    ("game", "preset", "play"),
    [("strips", "race", play_strips), ("strips", "quick", play_strips), ("cards", "easy", play_cards)],
)
def test_frames_applied_in_order_equal_a_fresh_page(window, clock, game, preset, play, viewer):
    page = window()
    page.set_content('<div id="live"></div>')
    page.add_script_tag(path=finders.find("django_htmx/htmx-4.js"))
    code = create_table(ADA, game=game, preset=preset, gallery="open", seed=7)

    def build_screen(table):
        return TableAudience.from_identity(table, viewer, "http://testserver", watching=False).build_screen(table)

    feed = HtmlFeed(build_screen)
    for _ in range(14):
        table = store.load_table(code)
        patched, rendered = page.evaluate(APPLY_FRAME_SCRIPT, [feed.update(table), render_screen(build_screen(table))])
        assert len(rendered) > 50
        assert patched == rendered
        if table.live:
            play(code, table)
