"""The only time source for tables. Tests replace `now` with a fake clock."""

from collections.abc import Callable
from datetime import datetime

from django.utils import timezone

now: Callable[[], datetime] = timezone.now
