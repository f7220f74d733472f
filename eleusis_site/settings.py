"""Settings. An operator changes them through the environment: see docs/running.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import platformdirs
from django.http.request import split_domain_port
from django.utils.csp import CSP

from eleusis_site import environment

django_stubs_ext.monkeypatch()

DATA_DIR = Path(os.environ.get("ELEUSIS_DATA_DIR") or platformdirs.user_data_dir("eleusis")).expanduser().resolve()
DEBUG = environment.read_bool("ELEUSIS_DEBUG", default=False)
LIMITS = environment.read_bool("ELEUSIS_LIMITS", default=True)
MODEL_DAILY_CALLS = environment.read_int("ELEUSIS_MODEL_DAILY_CALLS", default=2000)
PUBLIC_URL = environment.read_public_url()
LAN_URL = ""  # `serve` sets this when it listens beyond this machine.
SECRET_KEY = os.environ.get("ELEUSIS_SECRET_KEY") or environment.load_secret_key(DATA_DIR)

# With no public address, the site answers to whatever name a LAN knows it by. It sends no mail.
ALLOWED_HOSTS = (
    [split_domain_port(urlsplit(PUBLIC_URL).netloc)[0], "localhost", "127.0.0.1", "[::1]"] if PUBLIC_URL else ["*"]
)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# The proxy has the plain port, so the site itself sees every request as https: see game/server/request_limits.py.
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SESSION_COOKIE_SECURE
SECURE_HSTS_SECONDS = 31_536_000 if SESSION_COOKIE_SECURE else 0
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Joining browsers' preload lists is for the domain's owner to decide.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
    "object-src": [CSP.NONE],
}
CSRF_FAILURE_VIEW = "game.web.errors.handle_csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = 1_000_000  # A pasted roster. game/server/request_limits.py has the limit of each path.

INSTALLED_APPS = [
    "django.contrib.auth",  # First, so that permissions exist when the Teachers group is made.
    "game.apps.GameConfig",
    "game.apps.AdminConfig",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "game.server.static_files.StaticFilesMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "game.web.middleware.SiteMiddleware",
]
ROOT_URLCONF = "eleusis_site.urls"
ASGI_APPLICATION = "eleusis_site.asgi.application"

DATABASES = {"default": environment.build_database_config(DATA_DIR)}
CACHES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}
}
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}},
    "hubs": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}},
}
REFEREE_IN_DAPHNE = True
if REDIS_URL := environment.read_redis_url():
    REFEREE_IN_DAPHNE = False
    # The layer blocks for five seconds at a time, which is also redis-py's default timeout.
    host = {"address": REDIS_URL, "socket_timeout": 15, "max_connections": 1000}
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        "CONFIG": {"hosts": [host], "capacity": 10_000, "expiry": 10},
    }
    # This layer needs one round trip where the other needs eight. It cannot give a message to just one referee.
    CHANNEL_LAYERS["hubs"] = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [host]}}
    CACHES["default"] = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}

AUTH_USER_MODEL = "game.User"
AUTHENTICATION_BACKENDS = ["game.web.auth_backends.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "front"

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "builtins": ["game.templatetags.filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "loaders": [
                (
                    "django.template.loaders.cached.Loader",
                    ["game.web.template_loader.UnindentingLoader", "django.template.loaders.app_directories.Loader"],
                )
            ],
        },
    }
]
STATICFILES_DIRS = [ASSETS / "static"]
STATIC_URL = "/static/" if DEBUG else f"/static/{environment.hash_static_files(ASSETS / 'static')}/"
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],  # A view that needs a caller sets `authentication_classes`.
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "game.api.protocol.JsonOnlyNegotiation",
    "DEFAULT_PARSER_CLASSES": ["game.api.protocol.MsgspecParser"],
    "DEFAULT_RENDERER_CLASSES": ["game.api.protocol.MsgspecRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "game.api.protocol.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Eleusis",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["game.api.schema.add_struct_schemas"],
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "bearerToken": {"type": "http", "scheme": "bearer", "description": "A seat's or a host's token."},
            "accountToken": {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token …"},
        }
    },
}

USE_I18N = False
TIME_ZONE = "UTC"

FORMATTER = "logging.Formatter" if DEBUG else "eleusis_site.logs.RedactingFormatter"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"class": FORMATTER, "format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # While Redis is down this would log a traceback each second. The site's own tasks log the outage once.
        "channels_redis.pubsub": {"level": "CRITICAL"},
    },
}
