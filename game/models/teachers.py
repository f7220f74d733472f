from django.contrib.auth.models import Group, Permission

TEACHER_PERMISSIONS = ("view_preset", "add_preset", "change_preset", "view_revision", "view_episode", "change_episode")


def install_teachers_group(**signal_kwargs: object) -> None:
    """If no group exists, create Teachers, which can edit presets, moderate live tables and export games."""
    if not Group.objects.exists():
        permissions = Permission.objects.filter(content_type__app_label="game", codename__in=TEACHER_PERMISSIONS)
        Group.objects.create(name="Teachers").permissions.set(permissions)
