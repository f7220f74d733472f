"""Recording whether each model's calls succeed, and probing one that has failed."""

import logging

from game.engines.core.prompt import Prompt
from game.models import LanguageModel
from game.research.llm import retries
from game.research.llm.call import ChatMessage, ModelCall
from game.services.tables import clock
from game.services.tables.storage.transactions import write_transaction

PROBE_TIMEOUT_SECONDS = 60
PROBE_PROMPT = Prompt(system="Answer in a few words.", user="Say that you are ready.")
MAX_ERROR_LENGTH = 500

logger = logging.getLogger(__name__)


@write_transaction()
def record_call(model_id: int, call: ModelCall) -> None:
    """Store a failed call's error for the admins, or clear it after a reply. A `fault` also stops further calls."""
    models, error = LanguageModel.objects.filter(pk=model_id), call.error[:MAX_ERROR_LENGTH]
    if call.failure is None or call.failure.is_model_fault:
        models.exclude(last_failure="").update(last_failure="", last_failure_at=None)
    elif not call.failure.needs_operator:
        models.update(last_failure=error, last_failure_at=clock.now())
    elif models.filter(fault="").update(fault=error):
        logger.warning("The model %s is not being called until it works again. %s", models.first(), error)


def get_faulty_models() -> list[LanguageModel]:
    return list(LanguageModel.objects.exclude(fault=""))


@write_transaction()
def clear_fault(model: LanguageModel) -> None:
    LanguageModel.objects.filter(pk=model.pk).update(fault="", last_failure="", last_failure_at=None)


async def send_probe(model: LanguageModel, prompt: Prompt) -> ModelCall:
    """Make one call that belongs to no game, and is charged to no account."""
    call = ModelCall(system="", sent=[ChatMessage("user", prompt.user)])
    return await retries.call_model(call, model.endpoint, prompt, seconds_left=PROBE_TIMEOUT_SECONDS)
