"""The policies that players have written. An admin may read or delete one, and only its owner may change it."""

from typing import override

from django.contrib import admin
from django.http import HttpRequest

from game.models import Policy


class PolicyAdmin(admin.ModelAdmin[Policy]):
    list_display = ["name", "owner", "model"]
    list_filter = ["model"]
    list_select_related = ["owner", "model"]
    search_fields = ["name", "owner__username"]

    @override
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @override
    def has_change_permission(self, request: HttpRequest, obj: Policy | None = None) -> bool:
        return False
