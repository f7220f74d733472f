"""The one-time link that creates the first admin. There is no default password."""

from datetime import timedelta

from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from game.models import FirstAdminLink, User
from game.services.tables import clock
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import generate_token, hash_token
from game.web.accounts.forms import SignUpForm
from game.web.accounts.views import claim_guest_games

LIFETIME = timedelta(days=1)


def needs_first_admin() -> bool:
    return not User.objects.filter_admins().exists()


def create_first_admin_link() -> str:
    key = generate_token()
    FirstAdminLink.objects.create(digest=hash_token(key), expires_at=clock.now() + LIFETIME)
    return reverse("first-admin", query={"key": key})


@transaction.atomic
def create_first_admin(request: HttpRequest) -> HttpResponse:
    # The lock serializes concurrent uses.
    links = FirstAdminLink.objects.select_for_update().filter(expires_at__gt=clock.now())
    digests = [link.digest for link in links]
    if not needs_first_admin():
        raise RequestError(
            "has_admin", "This site already has an admin, so the link no longer works. Sign in instead.", 403
        )
    if hash_token(request.GET.get("key", "")) not in digests:
        detail = "This link is cut short, used or over a day old. Restart the site for a new one."
        raise RequestError("bad_link", detail, 403)
    form = SignUpForm(request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if form.is_valid():
        FirstAdminLink.objects.all().delete()
        login(request, form.save())
        claim_guest_games(request)
        return redirect("admin:index")
    return render(request, "account/form.html", {"form": form, "title": "Create the first admin", "action": "Create"})
