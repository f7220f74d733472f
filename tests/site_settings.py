"""Settings of the site processes that tests start."""

from eleusis_site.settings import *  # noqa: F403
from tests import strict_templates

strict_templates.install_strict_lookups()
