"""Django's admin: presets and their lab, tables, models and accounts."""

from django.contrib import admin

from game.admin import banks, episodes, language_models, policies, presets, users
from game.models import Bank, Episode, LanguageModel, Policy, Preset, User

admin.site.register(Episode, episodes.EpisodeAdmin)
admin.site.register(Bank, banks.BankAdmin)
admin.site.register(LanguageModel, language_models.LanguageModelAdmin)
admin.site.register(Policy, policies.PolicyAdmin)
admin.site.register(Preset, presets.PresetAdmin)
admin.site.register(User, users.UserAdmin)
