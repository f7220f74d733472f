"""A class's forecasts, debrief and data downloads."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.utils.text import slugify
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from game.engines.registry import MAIN_GAME
from game.models import Classroom
from game.server import jobs
from game.server.htmx import HtmxRequest
from game.server.identity import get_identity
from game.services.classrooms import classrooms, outputs
from game.services.classrooms.debrief import TreatmentForecast
from game.services.classrooms.design import MAX_STUDENTS, MAX_TREATMENTS
from game.services.classrooms.studies import STUDIES
from game.services.classrooms.studies.base import Study
from game.services.tables.errors import RequestError
from game.web.classrooms import data_jobs
from game.web.classrooms.forms import TreatmentForm


@require_safe
def show_forecast(request: HttpRequest, number: int) -> HttpResponse:
    """Render the treatment in the form's current values, with the lab's forecast for it."""
    if not 1 <= number <= MAX_TREATMENTS:
        raise Http404
    study = get_study(request)
    form = TreatmentForm(study, number, request.GET)
    context: dict[str, object] = {"form": form, "game": study.game}
    if form.is_valid() and form.config and study.describe_forecast:
        context["verdict"] = jobs.get_result(request, data_jobs.build_verdict_job(study.describe_forecast, form.config))
    return render(request, "classes/forecast.html", context)


@require_safe
@vary_on_headers("HX-Request")
def show_debrief(request: HtmxRequest, code: str) -> HttpResponse:
    """A real debrief whose forecasts are not cached is served without them. The page then asks for `?forecast`."""
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    design, rehearsal_size = classrooms.decode_design(classroom), _get_rehearsal_size(request)
    summary, has_forecast = _get_debrief(request, classroom)
    query = f"?rehearse={rehearsal_size}" if rehearsal_size else ""
    context = {
        "classroom": classroom,
        "code": code,
        "rehearsal": rehearsal_size,
        "query": query,
        "chart_query": query or ("?forecast=1" if has_forecast else ""),
        "has_forecast": has_forecast,
        "design": design,
        "forecaster": STUDIES[design.game_key].forecast_bot,
        "treatments": [(treatment, summary.table_counts[treatment.name]) for treatment in design.treatments],
        "charts": [(chart, mark_safe(chart.svg)) for chart in summary.charts],  # ElementTree has escaped its text.
        "rules_differ": summary.rules_differ,
        "ranking": summary.ranking,
        "playing": 0 if rehearsal_size else classroom.episodes.filter_unfinished().count(),
    }
    return render(request, "classes/debrief.html#update" if request.htmx else "classes/debrief.html", context)


@require_safe
def download_chart(request: HttpRequest, code: str, slug: str) -> HttpResponse:
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    summary, _ = _get_debrief(request, classroom)
    for chart in summary.charts:
        if chart.slug == slug:
            return _build_download(request, classroom, f"{slugify(chart.title)}.svg", chart.svg, "image/svg+xml")
    raise Http404


@require_safe
def download_class_data(request: HttpRequest, code: str) -> HttpResponse:
    classroom = classrooms.find_own_classroom(code, get_identity(request))
    job = data_jobs.build_output_job(outputs.build_zip, classroom, _get_rehearsal_size(request))
    return _build_download(request, classroom, "data.zip", jobs.get_result(request, job), "application/zip")


def get_study(request: HttpRequest) -> Study:
    if study := STUDIES.get(request.GET.get("game", MAIN_GAME.key)):
        return study
    raise Http404


def _get_rehearsal_size(request: HttpRequest) -> int | None:
    if (value := request.GET.get("rehearse")) is None:
        return None
    if not (value.isdecimal() and 1 <= int(value[:9]) <= MAX_STUDENTS):
        raise RequestError("bad_request", f"A rehearsal has from 1 to {MAX_STUDENTS} students.", 400)
    return int(value[:9])


def _get_debrief(request: HttpRequest, classroom: Classroom) -> tuple[outputs.DebriefSummary, bool]:
    """Return the debrief, and whether it includes the forecasts."""
    design, rehearsal_size = classrooms.decode_design(classroom), _get_rehearsal_size(request)
    forecast_jobs = data_jobs.build_forecast_jobs(design)
    forecasts: list[TreatmentForecast] | None = None
    if rehearsal_size:
        data_jobs.check_rehearsal_size(design, rehearsal_size)
    if rehearsal_size or "forecast" in request.GET:
        forecasts = [jobs.get_result(request, job) for job in forecast_jobs]
    elif all(cached := [jobs.get_cached_result(job) for job in forecast_jobs]):
        forecasts = list(filter(None, cached))
    job = data_jobs.build_output_job(outputs.build_debrief, classroom, rehearsal_size, forecasts)
    return jobs.get_result(request, job), forecasts is not None


def _build_download(
    request: HttpRequest, classroom: Classroom, name: str, content: str | bytes, content_type: str
) -> HttpResponse:
    prefix = "rehearsal" if _get_rehearsal_size(request) else slugify(classroom.title) or "class"
    disposition = content_disposition_header(as_attachment=True, filename=f"{prefix}-{name}")
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})
