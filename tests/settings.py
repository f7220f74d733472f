import atexit
import os
import shutil
import tempfile

os.environ["ELEUSIS_DATA_DIR"] = tempfile.mkdtemp(prefix="eleusis-tests-")
atexit.register(shutil.rmtree, os.environ["ELEUSIS_DATA_DIR"], ignore_errors=True)
# Playwright keeps an event loop running in the tests' thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# A developer's own site must never be the one under test.
for name in ("DATABASE_URL", "REDIS_URL", "ELEUSIS_URL", "ELEUSIS_LIMITS", "ELEUSIS_DEBUG"):
    os.environ.pop(name, None)

from eleusis_site.settings import *  # noqa: E402, F403
from eleusis_site.settings import DATA_DIR, DATABASES  # noqa: E402
from tests import strict_templates  # noqa: E402

strict_templates.install_strict_lookups()

if url := os.environ.get("TEST_DATABASE_URL"):
    import dj_database_url

    DATABASES["default"] = dj_database_url.parse(url)
else:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # A file, so that threads really race.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
