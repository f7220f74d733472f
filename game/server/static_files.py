"""Static files, which are compressed and kept by browsers for a year.

`STATIC_URL` holds one hash of them all. Unlike a hash in each name, that needs no step to collect or rewrite them,
and the relative imports of scripts and styles keep working.
"""

from typing import Any, override

from django.conf import settings
from django.http import HttpRequest
from django.middleware.gzip import GZipMiddleware
from whitenoise.middleware import WhiteNoiseMiddleware  # type: ignore[import-untyped]


class StaticFilesMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    FOREVER = 365 * 24 * 3600

    @override
    def immutable_file_test(self, path: str, url: str) -> bool:
        return not settings.DEBUG

    @override
    def serve(self, static_file: Any, request: HttpRequest) -> Any:
        response = super().serve(static_file, request)
        if request.method == "GET" and response.status_code == 200:
            return GZipMiddleware(lambda request: response)(request)
        return response
