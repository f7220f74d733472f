"""Accounts, and their API tokens."""

from collections.abc import Collection
from typing import Any, override

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models.functions import Lower


class Users(UserManager["User"]):
    @override
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username__iexact=username)

    def filter_admins(self) -> models.QuerySet[User]:
        """Return the active superusers who are staff."""
        return self.filter(is_active=True, is_staff=True, is_superuser=True)

    def contains_all_admins(self, user_ids: Collection[int]) -> bool:
        """Return whether deleting or demoting `user_ids` would remove the site's last admin."""
        admin_ids = set(self.filter_admins().values_list("pk", flat=True))
        return bool(admin_ids) and admin_ids <= set(user_ids)


class User(AbstractUser):
    """An account. Usernames are case-insensitive."""

    objects = Users()  # type: ignore[misc]

    _password: str | None
    """Django keeps a new password here until it is saved. Rehashing an old one leaves it empty."""

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("username"), name="one_name", violation_error_message="That name is taken.")
        ]

    @override
    def save(self, *args: Any, **kwargs: Any) -> None:
        """A new password revokes the API tokens, since whoever knew the old one could have made some."""
        if self.pk and self._password is not None:
            self.tokens.all().delete()
        # Without force_update, Django would insert the row again if the account had been deleted meanwhile.
        kwargs.setdefault("force_update", not self._state.adding)
        super().save(*args, **kwargs)


class ApiToken(models.Model):
    """Lets a program act for an account. Only its digest is stored, so it is shown once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField("What is it for?", max_length=40)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class FirstAdminLink(models.Model):
    """A link that `serve` has printed. Using any of them deletes them all."""

    digest = models.CharField(max_length=64, primary_key=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"link until {self.expires_at}"
