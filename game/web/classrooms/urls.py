from django.urls import include, path

from game.web.classrooms import data_views, roster_views, student_views, views

classroom_patterns = [
    path("", student_views.show_class, name="class"),
    path("seat/", student_views.take_late_seat, name="class-seat"),
    path("invitation.svg", views.show_class_invitation, name="class-invitation"),
    path("teach/", views.show_teacher_page, name="teach"),
    path("teach/<slug:action>/", views.apply_teacher_action, name="class-action"),
    path("roster/", roster_views.edit_roster, name="class-roster"),
    path("roster/preview/", roster_views.preview_roster, name="class-roster-preview"),
    path("roster/<slug:action>/", roster_views.apply_roster_action, name="class-roster-action"),
    path("delete/", views.delete_class, name="delete-class"),
    path("debrief/", data_views.show_debrief, name="debrief"),
    path("debrief/<slug:slug>.svg", data_views.download_chart, name="class-chart"),
    path("data.zip", data_views.download_class_data, name="class-data"),
]
urlpatterns = [
    path("classes/", views.create_class, name="new-class"),
    path("classes/roster/", roster_views.preview_roster, name="roster-preview"),
    path("classes/forecast/<int:number>/", data_views.show_forecast, name="class-forecast"),
    path("c/<slug:code>/", include(classroom_patterns)),
]
