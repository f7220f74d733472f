"""Views for editing policies and reading their model calls."""

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from game.models import Policy
from game.research.llm.call import ModelCall
from game.server.identity import get_identity
from game.services.tables import access
from game.services.tables.storage import store
from game.web.accounts.forms import PolicyForm
from game.web.accounts.views import get_account


@login_required
def edit_policy(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    user = get_account(request)
    policy = get_object_or_404(user.policies, pk=pk) if pk else Policy(owner=user)
    if pk and "delete" in request.GET:
        return _delete_policy(request, policy)
    form = PolicyForm(request.POST or None, instance=policy)
    if form.is_valid():
        messages.success(request, f"The policy {form.save()} is saved. Tables that exist keep their own copy.")
        return redirect("account")
    context = {"form": form, "title": "Policy", "action": "Save", "other": ("account", "Cancel"), "deletable": pk}
    return render(request, "account/form.html", context)


def _delete_policy(request: HttpRequest, policy: Policy) -> HttpResponse:
    if request.method != "POST":
        return render(request, "account/delete_policy.html", {"policy": policy})
    policy.delete()
    messages.success(request, f"The policy {policy} is deleted.")
    return redirect("account")


@require_safe
def show_model_calls(request: HttpRequest, code: str) -> HttpResponse:
    identity = get_identity(request)
    table = access.get_visible_table(store.load_table(code), identity)
    access.require_gallery(table, identity)
    page = Paginator(table.episode.calls.order_by("-pk"), 10).get_page(request.GET.get("page"))
    rows = [
        (row, table.match.aliases[row.seat], table.seats[row.seat], msgspec.json.decode(row.data, type=ModelCall))
        for row in page
    ]
    context = {"episode": table.episode, "seats": table.seats, "page": page, "rows": rows}
    return render(request, "table/calls.html", context)
