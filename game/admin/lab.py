"""The economy lab beside a preset's form. The page polls after each batch, so closing it stops the work."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from game.common.chart import build_line_chart
from game.common.formatting import format_money
from game.engines.core.constants import ConstantError, apply_config_changes, get_constant_specs
from game.engines.core.contract import GameDefinition
from game.engines.strips.config import Config
from game.research.simulation import lab
from game.server import jobs, workers


def list_axes(game: GameDefinition) -> list[str]:
    """List the constants that the lab can vary: none, for any game but Strips."""
    return list(lab.AXIS_VALUES) if game.rules.config_type is Config else []


def show_lab_results(request: HttpRequest) -> HttpResponse:
    axis = request.GET.get("axis", "")
    submitted_values = {name: request.GET[name] for name in get_constant_specs(Config) if name in request.GET}
    try:
        config = apply_config_changes(Config(), submitted_values)
    except ConstantError as error:
        return render(request, "admin/lab.html", {"error": error})
    forecast = _extend_forecast(
        request, lab.EconomyForecast(config, axis if axis in lab.AXIS_VALUES else next(iter(lab.AXIS_VALUES)))
    )
    scores = forecast.scores[forecast.configured_value]
    means = [score.mean for score in scores]
    series = [[forecast.scores[value][bot].mean for value in forecast.values] for bot in range(len(scores))]
    title = f"Each bot's score as {forecast.axis} varies"
    context = {
        "forecast": forecast,
        "goal": lab.TARGET_EPISODE_COUNT,
        "bots": list(zip(forecast.bots, scores, strict=True)),
        "most": max(1, *means),
        "least": min(0, *means),
        "chart": build_line_chart(title, series, forecast.values, partial(format_money, decimals=0)),
    }
    return render(request, "admin/lab.html", context)


def _extend_forecast(request: HttpRequest, empty_forecast: lab.EconomyForecast) -> lab.EconomyForecast:
    """Add one batch of episodes to the cached forecast for the same config and axis."""
    key = jobs.build_key("lab", empty_forecast.config, empty_forecast.axis)
    forecast: lab.EconomyForecast = jobs.get_latest_result(key) or empty_forecast
    if forecast.is_complete:
        return forecast
    job = jobs.WorkerJob(
        function=partial(lab.extend_forecast, forecast),
        key=key,
        version=jobs.hash_values(forecast.episodes),
        cost_seconds=lab.BATCH_SECONDS,
        worker=workers.SIMULATIONS,
    )
    return jobs.get_result(request, job)
