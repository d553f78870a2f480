import openpyxl
import pytest

from grader import GraderError, Member
from grader.course.roster import read_roster
from grader.model.people import Student

CLASS = (
    Student(Member("Mara Öz", "00123", "m@example.org"), "Herons"),
    Student(Member("Li Wei", "456", "l@example.org")),
)
CLEAN = "name,id,email,team\nMara Öz,00123,m@example.org,Herons\nLi Wei,456,l@example.org,\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Class list\n\n" + CLEAN.replace(",", "\t") + "\t\t\t\nTotal\t2",
        CLEAN + "mara öz,123,M@example.org,herons",
        CLEAN.replace("00123", '="00123"').replace("456", "456.0"),
        "Nr.;Name;Vorname;Matr.-Nr.;E-Mail-Adresse;Gruppe\r\n1;Öz;Mara;00123;m@example.org;Herons\r\n"
        "2;Wei;Li;456;l@example.org;-\r\n",
        "First name,Last name,ID number,Email address,Groups\nMara,Öz,00123,m@example.org,Herons\n"
        "Li,Wei,456,l@example.org,No groups",
    ],
)
def test_as_spreadsheets_save_it(read, text, encoding):
    assert read(text, encoding) == CLASS


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "Remarks"
    sheet = workbook.create_sheet("Class")
    sheet.append(["Student ID", "Full name", "E-mail", "Team"])
    sheet.append(["00123", "Mara Öz", "m@example.org", "Herons"])
    sheet.append([456, "Li Wei", "l@example.org"])
    workbook.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == CLASS


@pytest.mark.parametrize(
    ("text", "id"),
    [
        (
            'Student,ID,SIS User ID,SIS Login ID\n  Points Possible,,,\n"Öz, M",7,001,m\n'
            '"Student, Test",8,,x',
            "001",
        ),
        ('Student,ID,SIS Login ID\n"Öz, M",7,m', None),
        ('ID,Vollständiger Name,Bestwertung\nTeilnehmer/in7,"Öz, M","100,00"', None),
    ],
)
def test_the_number_of_a_platform_is_no_student_id(read, text, id):
    assert read(text) == (Student(Member("Öz, M", id)),)


def test_two_students_may_share_a_name(read):
    assert [student.member.id for student in read("name,id\nLi Wei,1\nLi Wei,2")] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Mara Öz,123,m@example.org,Owls", ":4: This row differs from line 2, and has the same id"),
        (CLEAN + "Tom,9,m@example.org,", ":4: .* the same e-mail address"),
        ("name,team\nLi Wei,A\nWei Li,B", ":3: .* the same name"),
        (CLEAN + "Neil, Tom,9,t@example.org,Owls", ":4: The row has 5 cells"),
        (CLEAN + "Neil, Tom,9,t@example.org", ":4: '9' is not an e-mail address"),
        (CLEAN + '"Tom,9,t@example.org,\nAda,8,,', ":4: A quotation mark is never closed"),
        (CLEAN + 'Tom,"1,23E+11",,', ":4: .* rounded by a spreadsheet"),
        (CLEAN + ",,,Owls", ":4: The row has no name"),
        (CLEAN + "Printed on Monday", ":4: .* only one cell"),
        ("Mara,123\nLi,456", ":1: The roster has no heading"),
        ("name,id,ID\nMara,1,2", ":1: Two columns"),
        ("name,id\n", ":1: The roster lists nobody"),
    ],
)
def test_errors_name_the_line(read, text, message):
    with pytest.raises(GraderError, match=f"^roster.csv{message}"):
        read(text)


def test_a_file_that_cannot_be_opened(tmp_path):
    with pytest.raises(GraderError, match="cannot be opened"):
        read_roster(tmp_path / "roster.csv")
