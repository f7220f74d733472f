import asyncio

import pytest

from game.models import LanguageModel
from game.realtime import model_seats
from game.research.llm import providers
from tests.research.llm.provider import MockProvider, build_valid_strips_reply


@pytest.mark.django_db(transaction=True)
def test_models_are_made_ready_before_any_is_called_though_one_has_no_key():
    async def prepare_and_get_readiness():
        await model_seats.prepare_models()
        ready = [opening.done() for opening in providers.connections[asyncio.get_running_loop()].values()]
        await providers.close_connections()
        return ready

    with MockProvider(build_valid_strips_reply) as provider:
        fields = {"provider": "compatible", "model": "m", "base_url": provider.url}
        LanguageModel.objects.create(name="keyless", key_variable="UNSET_API_KEY", **fields)
        LanguageModel.objects.create(name="local", **fields)
        assert (asyncio.run(prepare_and_get_readiness()), provider.recorded_requests) == ([True], [])
