"""Accounts, and their API tokens."""

from contextlib import suppress
from typing import Any, override

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, login, logout, views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST
from django.views.generic import FormView

from game.models import ApiToken, Episode, LanguageModel, User
from game.server.identity import get_identity
from game.services.classrooms import classrooms
from game.services.tables import limits
from game.services.tables.errors import RequestError
from game.services.tables.request_identity import generate_token, hash_token
from game.services.tables.seating import allowance, ownership
from game.services.tables.storage.transactions import write_transaction
from game.web.accounts.forms import ConfirmPasswordForm, SignInForm, SignUpForm, TokenForm

NEW_TOKEN_COOKIE = "eleusis_new_token"


def get_account(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def claim_guest_games(request: HttpRequest) -> None:
    browser, account = get_identity(request).browser, get_account(request)
    ownership.claim_guest_seats(browser, account)
    classrooms.claim_guest_classrooms(browser, account)


class SignUpView(views.RedirectURLMixin, FormView[SignUpForm]):
    form_class = SignUpForm
    template_name = "account/form.html"
    next_page = "front"
    extra_context = {
        "title": "Sign up",
        "lead": "An account keeps your games, and adds rated play. We ask for no email, so keep your password safe.",
        "other": ("sign-in", "I have an account"),
    }

    @override
    def form_valid(self, form: SignUpForm) -> HttpResponse:
        limits.SIGN_UPS.increment(self.request.META["REMOTE_ADDR"])
        user = form.save(commit=False)
        with suppress(IntegrityError), transaction.atomic():  # The first half of a double click may have made it.
            user.save()
        name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
        if not (account := user if user.pk else authenticate(self.request, username=name, password=password)):
            form.add_error("username", "That name is taken.")
            return self.form_invalid(form)
        login(self.request, account)
        claim_guest_games(self.request)
        return super().form_valid(form)


class SignInView(views.LoginView):
    form_class = SignInForm
    template_name = "account/form.html"
    extra_context = {"title": "Sign in", "other": ("sign-up", "I need an account")}

    @override
    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        claim_guest_games(self.request)
        return response


class ChangePasswordView(SuccessMessageMixin[Any], views.PasswordChangeView):
    template_name = "account/form.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed. Your other browsers are signed out, and any API tokens are revoked."
    extra_context = {
        "title": "Change password",
        "lead": "This signs out your other browsers, and revokes your API tokens.",
        "other": ("account", "Cancel"),
    }


@login_required
def show_account(request: HttpRequest) -> HttpResponse:
    user, token = get_account(request), generate_token()
    form = TokenForm(request.POST or None, instance=ApiToken(user=user, digest=hash_token(token)))
    if form.is_valid():
        form.save()
        # Redirecting means that a reload makes no second token. A cookie carries this one, which is never stored.
        redirection = redirect("account")
        redirection.set_cookie(
            NEW_TOKEN_COOKIE, token, max_age=60, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Strict"
        )
        return redirection
    created_token = request.COOKIES.get(NEW_TOKEN_COOKIE, "")
    context = {
        "form": form,
        "token": created_token if user.tokens.filter(digest=hash_token(created_token)).exists() else "",
        "models": LanguageModel.objects.filter_available_to(user).exists(),
        "allowances": allowance.describe_remaining_calls(user),
    }
    response = render(request, "account/account.html", context)
    response.delete_cookie(NEW_TOKEN_COOKIE)
    return response


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_account(request).tokens.filter(pk=pk).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    user, form = get_account(request), ConfirmPasswordForm(request.POST or None)
    if User.objects.contains_all_admins([user.pk]):
        raise RequestError("last_admin", "You are this site's only admin. Make someone else a superuser first.", 403)
    if form.is_valid():
        if authenticate(request, username=user.username, password=form.cleaned_data["password"]):
            _delete_user(user)
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("front")
        form.add_error("password", "That is not your password.")
    return render(request, "account/delete.html", {"form": form, "classrooms": user.classes.order_by("-pk")})


def _delete_user(user: User) -> None:
    """Delete the largest parts in transactions of their own, so that the final one blocks other writers briefly."""
    for code in user.classes.values_list("code", flat=True):
        classrooms.delete_classroom(code)
    ownership.erase_strategies(user.seats.filter(episode__status=Episode.Status.DONE))
    with write_transaction():
        # The lock stops another request from adding a row between the collection of related rows and their deletion.
        User.objects.select_for_update().filter(pk=user.pk).exists()
        user.delete()
