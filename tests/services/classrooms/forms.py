"""Posting the form that sets up a class, as a teacher's browser does."""

from game.models import Classroom, Preset
from game.services.classrooms import dataset, stored_data
from tests.factories import create_client


def get_revision_id(preset_name):
    return Preset.objects.get(name=preset_name).current_id


def post_class_form(address="/classes/", **changes):
    fields = {
        "title": "Incentives",
        "games": 2,
        "rotate": "no",
        "regroup": "yes",
        "bot": "openbook",
        "late_seats": "on",
    }
    fields |= {"turn_seconds": 60, "t1-revision": get_revision_id("closed-shop"), "t1-rounds": 3, "t1-name": "Stingy"}
    return create_client("teacher").post(address, fields | changes)


def get_preview_fields(response):
    """Return the fields that a browser would send for the roster preview in `response`, left as it is."""
    form = response.context["picker"].selection
    values = {field.html_name: field.value() for field in form if field.value() is not None}
    return values | {"roster-sheets": form.signed_sheets, "roster-previewed_sheet": form.sheet_index}


def open_class(**changes):
    """Open a class, accepting any roster's preselection, and return the students' link."""
    response = post_class_form(**changes)
    if changes.keys() & {"roster", "roster_file"}:
        others = {name: value for name, value in changes.items() if not name.startswith("roster")}
        response = post_class_form(**others, **get_preview_fields(response))
    return response.url.removesuffix("teach/")


def get_class_tables():
    """Return the exported rows of the only class, by file name."""
    classroom = Classroom.objects.get()
    return dataset.merge_table_rows(stored_data.get_participant_rows(classroom), stored_data.iter_table_rows(classroom))
