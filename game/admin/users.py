"""Django's pages for accounts, with the site's rules for names, and a guard on the last admin."""

from typing import Any, override

from django import forms
from django.contrib.auth import admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.db import models
from django.http import HttpRequest

from game.models import Classroom, User
from game.web.accounts.forms import SignUpForm, validate_username

LAST_ADMIN_MESSAGE = "The site must keep an admin. First make another account active, staff and a superuser."


class AccountChangeForm(UserChangeForm[User]):
    def clean_username(self) -> str:
        name = str(self.cleaned_data["username"])
        if "username" in self.changed_data:
            validate_username(name)
        return name

    @override
    def clean(self) -> None:
        super().clean()
        stays_admin = all(self.cleaned_data.get(flag) for flag in ("is_active", "is_staff", "is_superuser"))
        if not stays_admin and User.objects.contains_all_admins([self.instance.pk]):
            raise forms.ValidationError(LAST_ADMIN_MESSAGE)


class ResetPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    """Always sets a password. Django's also offers to remove it, but an account here has no other way to sign in."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["usable_password"] = forms.CharField(initial="true", disabled=True, widget=forms.HiddenInput)
        self.fields["password1"].help_text += "Saving signs the account out, and revokes its API tokens."


class UserAdmin(admin.UserAdmin[User]):
    """Leaves out the real names and email, which the site never asks for."""

    form = AccountChangeForm
    add_form = SignUpForm
    change_password_form = ResetPasswordForm
    list_display = ("username", "is_staff", "is_superuser", "is_active", "date_joined")
    list_per_page = 30
    show_full_result_count = False
    search_fields = ("username",)
    fieldsets = ((None, {"fields": ("username", "password", "is_active", "is_staff", "is_superuser", "groups")}),)
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2")}),)
    filter_horizontal = ()
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}

    @override
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        protected = [LAST_ADMIN_MESSAGE] if User.objects.contains_all_admins([user.pk for user in objs]) else []
        if class_count := Classroom.objects.filter(teacher__in=objs).count():
            # Django would load every move of a class's games, and list its students' names.
            deleted = [f"User: {user}, with any ratings, policies, and classes and their games" for user in objs]
            return deleted, {"users": len(deleted), "classes": class_count}, set(), protected
        deleted, counts, permissions_needed, also_protected = super().get_deleted_objects(objs, request)
        return deleted, counts, permissions_needed, [*also_protected, *protected]
