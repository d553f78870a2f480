import openpyxl
import pytest

from grader import Course
from grader.course.database import Database
from grader.model.marking import Marking


class Staff:
    """Marks the toy challenge, which has a report of 30 points and code of 10."""

    def __init__(self, classroom, grade):
        self.classroom, self.grade, self.root = classroom, grade, classroom.root
        self.home = self.root / "marking/toy"
        classroom.configure("rubric = { report = 30, code = 10 }")

    def hand_in(self, *names, report="We tried."):
        for name in names:
            number = str(int.from_bytes(name.encode()) % 10**7)
            files = {
                "p.csv": self.classroom.predictions(),
                "team.toml": self.classroom.team(name, number),
                "report.md": report,
                "model.py": "print(1)",
            }
            self.classroom.write({f"{name}/{path}": text for path, text in files.items()})
        self.classroom.grade()

    def run(self, *arguments):
        result = self.grade("marks", "toy", *arguments)
        self.exit_code = result.exit_code
        return result.output

    def give(self, content, *options, name="marks.csv"):
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.run(name, *options)

    def sheet(self, folder):
        return self.home / folder / f"toy-{folder}.xlsx"

    def sheets(self):
        return sorted(self.home.glob("*/*.xlsx"))

    def shares(self):
        """The teams in each folder's sheet."""
        books = {path.parent.name: openpyxl.load_workbook(path) for path in self.sheets()}
        return {folder: [cell.value for cell in book.active["A"][1:]] for folder, book in books.items()}

    def fill(self, folder, **cells):
        book = openpyxl.load_workbook(self.sheet(folder))
        for cell, value in cells.items():
            book.active[cell] = value
        book.save(self.sheet(folder))
        return self.sheet(folder)

    def markings(self):
        with Database.open(Course(self.root).database) as database:
            return database.all(Marking, "toy")

    def marks(self):
        return {team: marking.points for team, marking in self.markings().items()}

    def result(self, key):
        return next(team for team in Course(self.root).results("toy").teams if team.key == key)


@pytest.fixture
def staff(classroom, grade):
    return Staff(classroom, grade)
