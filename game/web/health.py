"""The health check endpoint, for monitors and load balancers."""

from collections.abc import Callable
from contextlib import suppress

from django.core.cache import cache
from django.http import HttpRequest, JsonResponse

from game.models import Preset
from game.realtime.referee import HEARTBEAT_KEY
from game.server import host_faults


def check_health(request: HttpRequest) -> JsonResponse:
    """A database that can be read may still refuse writes, so a recent failure counts too."""
    report: dict[str, object] = {
        "database": _run_check(Preset.objects.exists),
        "referee": _run_check(_is_referee_alive),
    }
    if all(report.values()) and not _run_check(host_faults.is_failing):
        return JsonResponse(report)
    with suppress(Exception):  # Redis may be down.
        if cause := host_faults.get_latest_cause():
            report["fault"] = cause
    return JsonResponse(report, status=503)


def _is_referee_alive() -> bool:
    return bool(cache.get(HEARTBEAT_KEY))


def _run_check(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except Exception as error:
        if host_faults.get_fault_cause(error):
            host_faults.report_fault(error)
        return False
