from django.contrib.auth.views import LogoutView
from django.urls import include, path

from game.web.accounts import first_admin, policy_views, views

account_patterns = [
    path("", views.show_account, name="account"),
    path("password/", views.ChangePasswordView.as_view(), name="password"),
    path("delete/", views.delete_account, name="delete-account"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("policies/new/", policy_views.edit_policy, name="policy"),
    path("policies/<int:pk>/", policy_views.edit_policy, name="policy"),
]
urlpatterns = [
    path("first-admin/", first_admin.create_first_admin, name="first-admin"),
    path("account/", include(account_patterns)),
    path("sign-up/", views.SignUpView.as_view(), name="sign-up"),
    path("sign-in/", views.SignInView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
]
