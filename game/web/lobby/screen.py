"""The lobby's live screen: the house game in miniature, and the lists of tables."""

from dataclasses import dataclass

from game.engines.core.screen import Panel, Screen
from game.services.tables import access, listing
from game.services.tables.context import build_table_context
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import house
from game.services.tables.storage import store
from game.services.tables.table import Table
from game.web.rendering import HtmlFeed


@dataclass(frozen=True)
class Lobby:
    house: Table
    lists: tuple[list[listing.LobbyRow], ...]

    @classmethod
    def load(cls) -> Lobby:
        return cls(
            load_house_table(), (listing.list_open_tables(), listing.list_live_tables(), listing.list_recent_results())
        )

    @property
    def version(self) -> tuple[object, ...]:
        return self.house.version, *map(tuple, self.lists)


def load_house_table() -> Table:
    return store.load_table(house.ensure_house_game())


@dataclass(frozen=True)
class LobbyAudience:
    def create_feed(self) -> HtmlFeed:
        return HtmlFeed(self.build_screen)

    def build_screen(self, lobby: Lobby) -> Screen:
        table = lobby.house
        permissions = access.get_spectator_permissions(table, RequestIdentity())
        assert table.game.pages.build_miniature is not None
        miniature = table.game.pages.build_miniature(
            permissions.build_view(table), build_table_context(table, permissions)
        )
        parts = {"house": Panel(miniature.template, {**miniature.context, "preset": table.episode.preset_name})}
        for name, rows in zip(("open", "watch", "recent"), lobby.lists, strict=True):
            parts[name] = Panel("lobby/rows.html", {"rows": rows, "list": name})
        return Screen("lobby/lists.html", parts)
