import re
from datetime import timedelta
from functools import wraps
from typing import Any, override

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from game.services.tables import clock

FAILURE_BANNER_DURATION = timedelta(days=1)


class AdminSite(admin.AdminSite):
    site_header = site_title = "Eleusis"
    index_title = "Admin"
    enable_nav_sidebar = False
    index_template = "admin/home.html"

    @override
    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Redirect to the site's sign-in page, which the admin shares."""
        if request.user.is_authenticated and not request.user.is_staff:
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))

    @override
    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @wraps(view)
        def validate_and_dispatch(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            """Django passes the selected rows' primary keys to the database unvalidated.

            All of them are integers here.
            """
            if not all(re.fullmatch("[0-9]{1,18}", key) for key in request.POST.getlist(ACTION_CHECKBOX_NAME)):
                raise BadRequest
            return view(request, *args, **kwargs)

        return super().admin_view(validate_and_dispatch, cacheable)

    @override
    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        from game.models import Episode, LanguageModel  # This module is loaded before the models are.

        return super().each_context(request) | {
            "faulty_tables": Episode.objects.filter(status=Episode.Status.LIVE).exclude(fault="").count,
            "faulty_models": LanguageModel.objects.exclude(fault=""),
            "failing_models": LanguageModel.objects.filter(
                fault="", last_failure_at__gte=clock.now() - FAILURE_BANNER_DURATION
            ),
        }
