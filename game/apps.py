from typing import override

from django.apps import AppConfig
from django.contrib.admin import apps as admin
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import post_delete, post_migrate, pre_delete


class GameConfig(AppConfig):
    name = "game"
    verbose_name = "Eleusis"

    @override
    def ready(self) -> None:
        from game.models import Classroom, User
        from game.models.preset import install_presets
        from game.models.teachers import install_teachers_group
        from game.services.tables.seating.ownership import anonymize_user
        from game.web.classrooms.data_jobs import evict_class_results
        from game.web.puzzle.views import claim_attempts

        pre_delete.connect(anonymize_user, sender=User)
        post_delete.connect(evict_class_results, sender=Classroom)
        user_logged_in.connect(claim_attempts)
        post_migrate.connect(install_presets, sender=self)
        post_migrate.connect(install_teachers_group, sender=self)


class AdminConfig(admin.AdminConfig):
    default_site = "game.web.admin_site.AdminSite"
