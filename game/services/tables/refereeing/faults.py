"""Marking a table on which the referee raises, so that it is retried after a delay and admins can see it."""

import logging
from datetime import timedelta

from django.db.models import F

from game.models import Episode
from game.services.tables import clock
from game.services.tables.storage.transactions import write_transaction

RETRY_DELAY = timedelta(seconds=30)

logger = logging.getLogger(__name__)


def mark_table_failed(code: str, error: Exception) -> None:
    logger.error("The referee cannot run /t/%s/", code, exc_info=error)
    with write_transaction():
        Episode.objects.filter(code=code, status=Episode.Status.LIVE).update(
            fault=type(error).__name__, has_jobs=False, due_at=clock.now() + RETRY_DELAY, version=F("version") + 1
        )
