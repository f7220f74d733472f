"""The admin pages for defining and probing language models."""

import asyncio
from typing import Any, override

from django import forms
from django.contrib import admin, messages
from django.db.models import JSONField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from game.engines.core.prompt import Prompt, ToolSpec
from game.engines.core.replies import parse_text_field
from game.models import LanguageModel
from game.research.llm import providers
from game.research.llm.call import ModelCall
from game.research.llm.failures import FailureKind
from game.services.tables.refereeing import model_health

TOOL_PROBE_PROMPT = Prompt(
    system="You are checking that your tools work.",
    user="Call the tool named ready.",
    tools=(ToolSpec(name="ready", description="Say that you are ready.", parameters={"greeting": "A few words."}),),
)


async def run_probe(model: LanguageModel, prompt: Prompt) -> ModelCall:
    try:
        return await model_health.send_probe(model, prompt)
    finally:
        await providers.close_connections()


def try_model(request: HttpRequest, model: LanguageModel) -> None:
    """Make a tool call to a model, report the result to the admin, and set or clear its fault."""
    call = asyncio.run(run_probe(model, TOOL_PROBE_PROMPT))
    if call.reply and call.reply.calls:
        messages.success(request, f"{model} works. It took {call.seconds:.1f} seconds to call a tool.")
    elif call.reply and call.reply.cut_off:
        messages.warning(request, f"{model} answers, but its reply was cut off. Raise its max tokens.")
    elif call.reply:
        reply_text = parse_text_field(call.reply.text, "reply", 200, one_line=True)
        messages.warning(
            request, f"{model} answers, but did not call a tool, as Cards needs it to. It said: {reply_text}"
        )
    elif call.failure is FailureKind.OTHER and asyncio.run(run_probe(model, model_health.PROBE_PROMPT)).reply:
        messages.warning(request, f"{model} answers, but not when given a tool, as Cards does. {call.error}")
    else:
        messages.error(request, f"{model} is saved, but does not work. {call.error}")
        model_health.record_call(model.pk, call)
        return
    model_health.clear_fault(model)


class OptionalJSONField(forms.JSONField):
    @override
    def prepare_value(self, value: Any) -> Any:
        """Show an empty box, where Django would show `null`."""
        return "" if value is None else super().prepare_value(value)


class LanguageModelAdmin(admin.ModelAdmin[LanguageModel]):
    list_display = ["name", "provider", "model", "daily_calls", "get_error"]
    formfield_overrides = {JSONField: {"form_class": OptionalJSONField, "widget": forms.Textarea({"rows": 3})}}
    change_form_template = "admin/model_form.html"

    @admin.display(description="Latest error")
    def get_error(self, model: LanguageModel) -> str:
        return model.fault or model.last_failure

    @override
    def save_model(self, request: HttpRequest, obj: LanguageModel, form: Any, change: bool) -> None:
        if set(form.changed_data) - {"name", "daily_calls"}:  # The errors were those of the previous settings.
            obj.fault, obj.last_failure, obj.last_failure_at = "", "", None
        super().save_model(request, obj, form, change)

    @override
    def response_add(self, request: HttpRequest, obj: LanguageModel, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.schedule_probe(request, obj) or super().response_add(request, obj, *args, **kwargs)

    @override
    def response_change(self, request: HttpRequest, obj: LanguageModel) -> HttpResponse:
        return self.schedule_probe(request, obj) or super().response_change(request, obj)

    @override
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Probe the model after the form's transaction, which on SQLite holds the database's write lock."""
        response = super().changeform_view(request, *args, **kwargs)
        if model := request.META.get("MODEL_TO_TRY"):
            try_model(request, model)
        return response

    def schedule_probe(self, request: HttpRequest, model: LanguageModel) -> HttpResponse | None:
        if "_try" not in request.POST:
            return None
        request.META["MODEL_TO_TRY"] = model
        return redirect("admin:game_languagemodel_change", model.pk)
