"""The episode list and its exports. Nothing here is secret: a table's own page authorizes its hidden state."""

from collections.abc import Callable
from typing import Any, override

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from game.admin import monitor
from game.engines.core import tidy_data
from game.models import Episode, User
from game.models.episode import EpisodeQuerySet
from game.services.tables import export

SUMMARY_FIELDS = ("table", "game", "preset_name", "kind", "status", "ending", "host", "created_at")
NOTHING_TO_EXPORT = "None of those can be exported. A game can be once it has ended, with any that share its rule."
ALLOWED_LOOKUPS = {
    "game__exact",
    "kind__exact",
    "status__exact",
    "revision__preset__id__exact",
    "revision__preset__isnull",
    "created_at__gte",
    "created_at__lt",
}
"""The query parameters that the list's own filters use."""


def build_export_action(table: str, file_format: str) -> Callable[..., Any]:
    def export_selected(
        self: EpisodeAdmin, request: HttpRequest, queryset: EpisodeQuerySet
    ) -> StreamingHttpResponse | None:
        revealed_episodes = queryset.filter_revealed()
        if not revealed_episodes.exists():
            self.message_user(request, NOTHING_TO_EXPORT, messages.WARNING)
            return None
        return StreamingHttpResponse(
            export.stream_export(revealed_episodes, table, file_format),
            content_type=f"{'text/csv' if file_format == 'csv' else 'application/jsonl'}; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{table}.{file_format}"'},
        )

    export_selected.__name__ = f"export_{table}_{file_format}"
    label = f"Export finished games: {table}, as {'CSV' if file_format == 'csv' else 'JSON lines'}"
    return admin.action(description=label, permissions=["view"])(export_selected)


class EpisodeAdmin(admin.ModelAdmin[Episode]):
    list_display = SUMMARY_FIELDS
    fields = [*SUMMARY_FIELDS, "config", "gallery", "listed", "turn_seconds", "play_seconds", "rating_note", "fault"]
    list_display_links = None
    list_filter = ["game", "kind", "status", "revision__preset", "created_at"]
    list_select_related = ["host_user"]
    list_per_page = 30
    search_fields = ["code"]
    sortable_by = []
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    actions = [build_export_action(table, form) for form in tidy_data.FORMATS for table in tidy_data.TABLE_NAMES]

    @override
    def get_urls(self) -> list[URLPattern]:
        return [
            path("live/", self.admin_site.admin_view(monitor.show_live_tables), name="monitor"),
            *super().get_urls(),
        ]

    @override
    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        subtitle = "Search for a table or a host. To export games, tick them and choose an action. Times are UTC."
        return super().changelist_view(request, {"title": "Episodes", "subtitle": subtitle})

    @override
    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allow only `ALLOWED_LOOKUPS`. Django allows a filter on any column, which would leak a seed or a rule."""
        return lookup in ALLOWED_LOOKUPS

    @override
    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Find tables by the start of a code, or by their host's name, without reading every row."""
        term = search_term.strip().lower()
        if not term:
            return queryset, False
        if host := User.objects.filter(username__iexact=term).first():
            return queryset.filter(host_user=host), False
        return queryset.filter(code__range=(term, term + 14 * "z")), False

    @admin.display
    def table(self, episode: Episode) -> str:
        return format_html('<a href="{}">{}</a>', reverse("watch", args=[episode.code]), episode.code)

    @admin.display
    def host(self, episode: Episode) -> str:
        """Give the name alone. Django would link it to the page of users, which teachers may not open."""
        return str(episode.host_user or "-")

    @override
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @override
    def has_change_permission(self, request: HttpRequest, obj: Episode | None = None) -> bool:
        return False

    @override
    def has_delete_permission(self, request: HttpRequest, obj: Episode | None = None) -> bool:
        """Django's confirmation page would list a live table's seats, and every event of a finished one."""
        return False
