"""Views for playing with friends: creating a table, finding it by short code, and handling disconnected players."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from game.engines.registry import MAIN_GAME
from game.server import identity
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.classrooms import classrooms
from game.services.tables import access, listing
from game.services.tables.seating import attendance, creation, devices
from game.services.tables.storage import store
from game.web.shortcuts import parse_posted_int, persist_identity, redirect_with_htmx, render_qr_code
from game.web.tables.views import persist_joining_identity


@require_POST
def create_friends_table(request: HtmxRequest) -> HttpResponse:
    return redirect_with_htmx(
        request,
        creation.create_friends_table(
            persist_identity(request), creation.find_preset(MAIN_GAME.key)
        ).get_absolute_url(),
    )


@require_safe
def find_by_code(request: HtmxRequest) -> HttpResponse:
    short_code, request_identity = request.GET.get("code", ""), get_identity(request)
    target = classrooms.find_by_short_code(short_code, request_identity) or listing.find_by_short_code(
        short_code, request_identity
    )
    return redirect_with_htmx(request, target.get_absolute_url())


@require_POST
def assign_seat_to_bot(request: HttpRequest, code: str) -> HttpResponse:
    attendance.mark_player_away(code, get_identity(request), parse_posted_int(request, "seat"))
    return HttpResponse(status=204)


@require_POST
def request_seat(request: HttpRequest, code: str) -> HttpResponse:
    devices.request_seat(code, persist_joining_identity(request), parse_posted_int(request, "seat"))
    return HttpResponse(status=204)


@require_POST
def answer_seat_request(request: HttpRequest, code: str) -> HttpResponse:
    devices.resolve_seat_request(
        code, get_identity(request), parse_posted_int(request, "seat"), granted="grant" in request.POST
    )
    return HttpResponse(status=204)


@require_safe
def show_device_link(request: HttpRequest, code: str) -> HttpResponse:
    """Give a guest the link that moves their seat. It has a page of its own, as the table's may be on show."""
    table = store.load_table(code)
    seat = access.require_seat(table, get_identity(request))
    if not devices.is_movable(table, seat):
        return redirect(table.episode)
    link = identity.get_origin(request) + reverse(
        "take-seat", args=[code, devices.derive_transfer_key(table.episode, seat)]
    )
    if "svg" in request.GET:
        return render_qr_code(link)
    return render(request, "table/device.html", {"code": code, "link": link})


@require_http_methods(["GET", "HEAD", "POST"])
def transfer_seat(request: HttpRequest, code: str, key: str) -> HttpResponse:
    """Ask before moving the seat, since a chat app fetches a link in order to preview it."""
    if request.method == "POST":
        devices.transfer_seat_by_key(code, persist_joining_identity(request), key)
    table = store.load_table(code)
    if access.find_seat(table, get_identity(request)):
        return redirect(table.episode)
    return render(request, "table/take_seat.html", {"seat": devices.find_seat_by_key(table, key)})
