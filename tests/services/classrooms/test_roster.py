import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game.common.spreadsheets import FileFormatError
from game.services.classrooms import labels, roster, roster_sheets
from game.services.classrooms.roster import RosterStudent
from tests.commands import run_command
from tests.workbooks import build_workbook

EXPECTED = ["Inès Moreau", "Sam Lee"]


def preselect_names(content, file_name="roster.csv"):
    """Return the preselected names and the ambiguities."""
    (sheet,) = roster_sheets.read_roster_file(content.encode() if isinstance(content, str) else content, file_name)
    preselection = roster.build_preselection(sheet)
    students = roster.select_students(sheet, preselection.columns, preselection.lines)
    return [student.name for student in students], preselection.ambiguities


@pytest.mark.parametrize(
    "text",
    [
        "Inès Moreau\nSam Lee",
        '\ufeff Inès  Moreau \r\n\r\n"Sam Lee"\r\n',
        "Moreau, Inès\nLee, Sam",
        "Physics 2\n\nStudent\nMoreau, Inès\nLee, Sam",
        "Physics 2;;\n;;\nID;NAME;Mark\n1;Inès Moreau;3,5\n;;\n2;Sam Lee;4\n",
        "Surname\tFirst name\tEmail\nMoreau\tInès\ti@example.org\nLee\tSam\ts@example.org\n",
        "First name, Last name\nInès, Moreau\nSam, Lee",
        "Nom;Prénom\nMoreau;Inès\nLee;Sam",
        "Name;Vorname\nMoreau;Inès\nLee;Sam",
        "Name,Last name\nInès Moreau,Moreau\nSam Lee,Lee",
        "name,label\nA,Inès Moreau\nname,label\nB,Sam Lee\n",
        "i@example.org;Inès Moreau\ns@example.org;Sam Lee",
        "Inès Moreau, i@example.org\nSam Lee, s@example.org",
        "ID,Surname,First name\n7,Inès Moreau,\n8,Sam Lee,",
        "7,Inès Moreau\n8,Sam Lee",
        'Student,ID,Essay\n  Points Possible,,20\n"Moreau, Inès",7,18\n"Lee, Sam",8,\n"Student, Test",9,\n',
        "Name,Username,Section\nInès Moreau,im7,A\nSam Lee,slee,A\nInès Moreau,im7,B",
    ],
)
def test_a_roster_reads_the_same_however_it_is_laid_out(text):
    assert preselect_names(text) == (EXPECTED, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_reads_the_same_in_each_of_excels_encodings(encoding):
    assert preselect_names("Name\r\nInès Moreau\r\nSam Lee\r\n".encode(encoding)) == (EXPECTED, [])


def test_a_workbook_is_read_from_its_sheet_with_headings_whatever_its_name():
    rows = [["Physics 2"], ["Last name", "First name"], ["Moreau", "Inès"], ["Lee", "Sam"]]
    assert preselect_names(build_workbook(Notes=[["Room 4"]], Students=rows), "renamed.csv") == (EXPECTED, [])


def test_name_columns_are_found_beyond_many_columns_of_marks():
    marks = ",".join(map(str, range(300)))
    assert preselect_names(f"{marks},Name\n{marks},Inès Moreau\n{marks},Sam Lee") == (EXPECTED, [])


@pytest.mark.parametrize("text", ["s101\ns102\ns103", "Ana\n\nSam\n\nBen", "Ana\nSam 2\nBen", "Sam Lee, Jr.\nAna"])
def test_every_line_of_a_uniform_list_is_a_student(text):
    assert preselect_names(text) == ([line for line in text.split("\n") if line], [])


@pytest.mark.parametrize(
    ("text", "ambiguity"),
    [
        ("Physics 2\nInès Moreau\nSam Lee", "Row 1 is unlike the others. Is 'Physics 2' a student?"),
        ("Inès Moreau\nSam Lee\nPage 1 of 1", "Row 3 is unlike the others"),
        ("Inès,Moreau\nSam,Lee", "2 columns could hold names"),
        ("Name,Student\nInès Moreau,yes\nSam Lee,yes", "'Name' and 'Student' could each be the name"),
        ("Name,ID\nInès Moreau,7\n,9\nSam Lee,8", "Row 3 has the ID '9' but no name"),
        ("Name,ID\nInès Moreau,7\nSam Lee,8,9", "Row 3 has more cells than there are headings"),
    ],
)
def test_an_ambiguous_roster_has_a_sensible_preselection_and_a_question(text, ambiguity):
    names, ambiguities = preselect_names(text)
    assert names == EXPECTED
    assert ambiguity in "\n".join(ambiguities)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name\n", "no students"),
        (" \n", "is empty"),
        ("x" * 61, "over 60 characters"),
        ('Name,ID\n"Sam,1\nAna,2', "line 2: .*quotation marks"),
        (b"PK\x03\x04", "cannot be read as a workbook"),
        ("\n".join(map(str, range(401))), "401 students. The limit is 400"),
        ("a\n" * 200_000, "over 500 rows"),
        ("Name," * 60_000, "60,001 columns. The limit is 2,000"),
        ("x" * 500_001, "500 kB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_roster_is_refused_with_its_cause(content, message):
    with pytest.raises(FileFormatError, match=message):
        preselect_names(content)


@pytest.mark.parametrize(
    ("identifiers", "expected"),
    [
        (["20260412", "20260977"], ["Chen Jie (…0412)", "Chen Jie (…0977)"]),
        (["cj1@example.org", "cj2@example.org"], ["Chen Jie (cj1)", "Chen Jie (cj2)"]),
        (["", ""], ["Chen Jie (1)", "Chen Jie (2)"]),
    ],
)
def test_equal_names_get_distinct_labels_and_similar_names_stay(identifiers, expected):
    students = [*(RosterStudent("Chen Jie", identifier) for identifier in identifiers), RosterStudent("Jie Chen", "5")]
    assert roster.build_labels(students) == [*expected, "Jie Chen"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(alphabet='ab1 ,;\t"\n\r\0é()@') | st.text().map("Name,ID\n".__add__))
def test_any_text_gives_distinct_printable_labels_or_a_message(text):
    try:
        sheet = roster_sheets.parse_roster_text(text)
        preselection = roster.build_preselection(sheet)
        result = roster.build_labels(roster.select_students(sheet, preselection.columns, preselection.lines))
    except FileFormatError:
        return
    assert len(set(map(labels.get_exact_key, result))) == len(result)
    assert all(label and "\0" not in label and "\n" not in label for label in result)


def test_the_command_prints_a_student_on_each_line(tmp_path):
    (file := tmp_path / "roster.csv").write_text("Name,ID\nChen Jie,1\nChen Jie,2\nSam Lee,3")
    result = run_command("class", "roster", file)
    assert (result.returncode, result.stdout) == (0, "Chen Jie\nChen Jie\nSam Lee\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Ana,Ruiz\nSam,Lee", "2 columns could hold names"),
        (build_workbook(Monday=[["Ana"]], Friday=[["Sam"]]), "'Monday', 'Friday' could each be the roster"),
        (None, "No such file"),
    ],
    ids=["columns", "sheets", "missing"],
)
def test_the_command_exits_1_and_prints_no_student_if_it_cannot_choose(tmp_path, content, message):
    file = tmp_path / "roster"
    if content:
        file.write_bytes(content)
    result = run_command("class", "roster", file)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
