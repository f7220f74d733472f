import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from game.models import Classroom, Participant, Seat
from game.services.classrooms import enrolment
from tests.factories import create_client, create_guest, get_page_text, play_to_end, submit_strips_move
from tests.services.classrooms.forms import get_class_tables, get_preview_fields, open_class, post_class_form
from tests.workbooks import build_workbook

pytestmark = pytest.mark.django_db


def get_labels():
    return list(Participant.objects.values_list("label", flat=True))


def join_class(link, browser, label, **fields):
    return create_client(browser).post(link, {"label": label} | fields, follow=True)


def edit_student(link, action, current_label, **fields):
    student = Participant.objects.get(label=current_label)
    fields = {"student": student.pk, "word": enrolment.derive_confirmation_code(student.browser)} | fields
    return create_client("teacher").post(f"{link}roster/{action}/", fields)


def add_students(link, text):
    teacher = create_client("teacher")
    fields = get_preview_fields(teacher.post(f"{link}roster/", {"roster": text}))
    return teacher.post(f"{link}roster/", fields, follow=True)


def start_game(link, browser):
    create_client("teacher").post(f"{link}teach/start/", {"game": 1})
    return Seat.objects.get(browser=create_guest(browser).browser).episode.code


def test_a_class_opens_only_after_its_roster_has_been_previewed():
    preview = post_class_form(roster="Ana,Ruiz,x\nSam,Lee,y\nDr,Who,z")
    assert "Check the roster" in get_page_text(preview)
    assert not Classroom.objects.exists()
    post_class_form(**get_preview_fields(preview) | {"roster-name": 1, "roster-last_name": 0, "roster-lines": [1, 2]})
    assert get_labels() == ["Ruiz Ana", "Lee Sam"]


def test_a_roster_file_and_its_selection_survive_other_errors_in_the_form():
    first = post_class_form(games=0, roster_file=SimpleUploadedFile("a.csv", b"Name\nAna\nSam\nTutor"))
    second = post_class_form(games=99, **get_preview_fields(first) | {"roster-lines": [2, 3]})
    post_class_form(**get_preview_fields(second))
    assert (get_labels(), Classroom.objects.get().has_roster) == (["Ana", "Sam"], True)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04"])
def test_an_unreadable_file_is_not_forgotten_when_the_form_is_sent_again(content):
    assert 'name="roster_required"' in post_class_form(roster_file=SimpleUploadedFile("a.csv", content)).text
    assert "The roster was not read" in get_page_text(post_class_form(roster_required="on"))
    assert not Classroom.objects.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"roster-lines": []}, "The roster has no students"),
        ({"roster-name": 7}, "The preview was out of date"),
        ({"roster-sheets": "altered"}, "The roster was not read"),
    ],
)
def test_a_bad_selection_opens_no_class(changes, message):
    assert message in get_page_text(post_class_form(**get_preview_fields(post_class_form(roster="Ana")) | changes))
    assert not Classroom.objects.exists()


def test_a_pasted_roster_of_200_kb_is_read():
    rows = [f"Pupil {number},{'10,' * 170}" for number in range(400)]
    open_class(roster="\n".join(["Name," + "Quiz," * 170, *rows]))
    assert Participant.objects.count() == 400


def test_choosing_another_sheet_previews_it_first():
    file = SimpleUploadedFile("a.xlsx", build_workbook(Monday=[["Ana"]], Friday=[["Sam"], ["Ben"]]))
    friday = post_class_form(**get_preview_fields(post_class_form(roster_file=file)) | {"roster-sheet": 1})
    post_class_form(**get_preview_fields(friday))
    assert get_labels() == ["Sam", "Ben"]


def test_students_of_one_name_choose_which_they_are_and_can_change_device():
    link = open_class(roster="Name,ID\nChen Jie,20260412\nChen Jie,20260977")
    choice_page = join_class(link, "one", "chen jie")
    assert choice_page.context["matches"] == ["Chen Jie (…0412)", "Chen Jie (…0977)"]
    assert "20260412" not in choice_page.text
    assert "You are in, as Chen Jie (…0977)" in get_page_text(
        join_class(link, "one", "chen jie", choice="Chen Jie (…0977)")
    )
    assert join_class(link, "laptop", "chen jie", choice="Chen Jie (…0977)").status_code == 409
    join_class(link, "laptop", "chen jie", resume="Chen Jie (…0977)")
    assert Participant.objects.get(requesting_browser=create_guest("laptop").browser).number == 2


def test_without_a_roster_a_similar_name_is_kept_as_it_was_typed():
    link = open_class()
    join_class(link, "one", "Mei Wang")
    assert join_class(link, "two", "Wang Mei").status_code == 409
    join_class(link, "two", "Wang Mei", namesake="")
    assert get_labels() == ["Mei Wang", "Wang Mei"]


def test_adding_an_updated_roster_adds_only_the_new_students():
    link = open_class(roster="Ana\nSam")
    assert "Added 1 student. Already in the class: 2." in get_page_text(add_students(link, "ana\nSam\nSøren"))
    assert "You are in, as Søren" in get_page_text(join_class(link, "soren", "Soren"))
    assert get_labels() == ["Ana", "Sam", "Søren"]


def test_adding_past_the_limit_adds_nobody_and_keeps_the_preview():
    link = open_class(roster="\n".join(f"s{number}" for number in range(399)))
    response = add_students(link, "Ana\nSam")
    assert "The limit is 400 students" in get_page_text(response)
    assert (get_preview_fields(response)["roster-lines"], Participant.objects.count()) == (["1", "2"], 399)


def test_the_teacher_decides_whether_other_names_may_join():
    link = open_class(roster="Ana")
    create_client("teacher").post(f"{link}roster/unrestrict/")
    assert join_class(link, "sam", "Sam").status_code == 200
    create_client("teacher").post(f"{link}roster/restrict/")
    assert join_class(link, "ben", "Ben").status_code == 403


def test_only_a_student_who_has_not_joined_can_be_deleted():
    link = open_class(roster="Ana\nSam")
    join_class(link, "ana", "Ana")
    assert [edit_student(link, "delete", label).status_code for label in ("Ana", "Sam")] == [409, 302]
    assert get_labels() == ["Ana"]


def test_renaming_to_an_unclaimed_name_frees_the_one_that_was_taken_by_mistake():
    link = open_class(roster="Ana\nSam")
    join_class(link, "sam", "Ana")
    for _ in range(2):
        create_client("teacher").post(
            f"{link}roster/rename/", {"student": Participant.objects.first().pk, "label": "sam"}
        )
    assert "You are in, as sam" in get_page_text(create_client("sam").get(link))
    assert "You are in, as Ana" in get_page_text(join_class(link, "ana", "Ana"))
    assert edit_student(link, "rename", "Ana", label="Sam").status_code == 409
    assert edit_student(link, "rename", "Ana", label=" ").status_code == 400


def test_a_released_name_can_be_taken_and_a_stale_release_does_not_release_it_again():
    link = open_class(roster="Ana\nSam")
    join_class(link, "sam", "Ana")
    edit_student(link, "release", "Ana")
    join_class(link, "ana", "Ana")
    edit_student(link, "release", "Ana", word=enrolment.derive_confirmation_code(create_guest("sam").browser))
    assert "You are in, as Ana" in get_page_text(create_client("ana").get(link))
    assert "You are in, as Sam" in get_page_text(join_class(link, "sam", "Sam"))


@pytest.mark.parametrize("other_students", [[], ["ben"]])
def test_moves_made_under_a_released_name_are_not_credited_to_its_owner(other_students):
    link = open_class(roster="Ana\nSam\nben")
    for browser, label in [("sam", "Ana"), *zip(other_students, other_students, strict=True)]:
        join_class(link, browser, label)
    code = start_game(link, "sam")
    for browser in ("sam", *other_students):
        submit_strips_move(code, create_guest(browser))
    edit_student(link, "release", "Ana")
    assert not Seat.objects.filter(browser=create_guest("sam").browser).exists()
    if other_students:
        play_to_end(code, create_guest("ben"))
    assert "You are in, as Ana" in get_page_text(join_class(link, "ana", "Ana"))
    tables = get_class_tables()
    labels = {row["participant"]: row["label"] for row in tables["participants"]}
    assert {labels[row["participant"]] for row in tables["moves"] if row["participant"]} == {
        "Ana [released]",
        *other_students,
    }


@pytest.mark.parametrize("is_finished", [False, True])
def test_only_a_released_student_is_linked_from_their_table_to_the_class(is_finished):
    link = open_class(roster="Ana\nben")
    join_class(link, "sam", "Ana")
    join_class(link, "ben", "ben")
    code = start_game(link, "sam")
    if is_finished:
        create_client("teacher").post(f"{link}teach/end/", {"game": 1})
    edit_student(link, "release", "Ana")
    page = create_client("sam").get(f"/t/{code}/")
    assert "The teacher released your name" in get_page_text(page)
    assert f'href="{link}"' in page.text
    assert ("Every table has finished" in get_page_text(page)) == is_finished
    assert "this page goes to it" not in get_page_text(page)
    assert "Watch another game" not in get_page_text(page)
    assert link not in create_client("stranger").get(f"/t/{code}/").text


def test_only_the_teacher_sees_or_edits_the_roster():
    link, student = open_class(roster="Ana"), create_client("ana")
    paths = ["", "preview/", "rename/", "release/", "delete/", "unrestrict/"]
    responses = [student.get(f"{link}roster/"), *(student.post(f"{link}roster/{path}") for path in paths)]
    assert {response.status_code for response in responses} == {403}


def test_a_latecomer_is_shown_the_terms_on_their_own_first_turn():
    link = open_class()
    join_class(link, "ana", "Ana")
    code = start_game(link, "ana")
    submit_strips_move(code, create_guest("ana"))
    assert "Your table's terms" in get_page_text(join_class(link, "sam", "Sam"))
    for browser in ("ana", "sam"):
        submit_strips_move(code, create_guest(browser))
    assert "Your table's terms" not in get_page_text(create_client("sam").get(f"/t/{code}/"))
