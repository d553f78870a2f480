"""The grading worksheet: a row for each participant of one assignment, in the downloader's language."""

import re
from dataclasses import dataclass
from datetime import timedelta

from grader import File, GraderError, Member, clean, fold, read_table

from ..common.places import head
from ..common.sheet import Sheet, is_found
from .names import account, as_in_file_names

# English, German, French and Spanish.
HEADINGS = {
    "identifier": ("Identifier", "ID", "Identifiant", "Identificador"),
    "name": ("Full name", "Vollständiger Name", "Nom complet", "Nombre completo"),
    "id": (
        "ID number",
        "ID-Nummer",
        "Matrikelnummer",
        "Numéro d'identification",
        "Matricule",
        "Número de ID",
    ),
    "email": ("Email address", "E-Mail-Adresse", "Adresse de courriel", "Dirección de correo"),
    "status": ("Status", "Statut", "Estado"),
    "group": ("Group", "Gruppe", "Groupe", "Grupo"),
    "grade": ("Grade", "Bewertung", "Note", "Calificación"),
    "maximum": ("Maximum grade", "Bestwertung", "Note maximale", "Calificación máxima"),
    "scale": ("Scale", "Skala", "Barème", "Escala"),
    "changeable": (
        "Grade can be changed",
        "Bewertung kann geändert werden",
        "La note peut être modifiée",
        "La calificación puede ser cambiada",
    ),
}
_IDENTIFIER = re.compile(r"(\D+?) ?(\d+)")
_BETWEEN_PHRASES = re.compile(" [-–—] ")
_SUBMITTED = re.compile(r"submitted for grading|zur bewertung abgegeben|remis pour évaluation|enviado para")
_DRAFT = re.compile(r"draft|entwurf|brouillon|borrador")
_LATE = re.compile(r"\blate\b|spät|retard|tarde|después|retras")
_UNITS = {
    "days": "day|tag|jour|día",
    "hours": "hour|stunde|heure|hora",
    "minutes": "min",
    "seconds": "se[ckg]",
}
_EXTENSION = re.compile(r"extension|verlänger|prolongation|prórroga|ampliación")


@dataclass(frozen=True)
class Participant:
    row: int
    number: str
    title: str
    """"Participant", translated. Anonymous marking puts it in place of the name."""
    name: str
    id: str
    email: str
    group: str
    status: str

    @property
    def account(self) -> str:
        return account(self.number, self.name or self.title)

    @property
    def member(self) -> Member:
        accounts = (self.account, f"mail:{self.email}") if self.email else (self.account,)
        name = self.name or f"{self.title} {self.number}"
        return Member(name, self.id or None, self.email or None, accounts)

    def fits(self, label: str) -> bool:
        """Whether a download's name can be this person's. Sites and groups put more in front of it."""
        label = as_in_file_names(label)
        return not self.name or label.endswith((as_in_file_names(self.name), as_in_file_names(self.title)))

    @property
    def draft(self) -> bool:
        return bool(_DRAFT.match(self.status))

    @property
    def late(self) -> bool | None:
        """Moodle's verdict, or None where the status does not show it."""
        first, *remarks = _BETWEEN_PHRASES.split(self.status)
        timed = [remark for remark in remarks if re.search(r"\d", remark) and not _EXTENSION.search(remark)]
        if any(map(_LATE.search, (first, *timed))):
            return True
        return False if _SUBMITTED.match(first) and not timed else None

    @property
    def late_by(self) -> timedelta | None:
        """Moodle gives the two largest units, so the work may be a little later still."""
        remark = next(filter(_LATE.search, _BETWEEN_PHRASES.split(self.status)), "")
        found = {unit: re.search(rf"\b(\d{{1,4}}) (?:{words})", remark) for unit, words in _UNITS.items()}
        return timedelta(**{unit: int(number[1]) for unit, number in found.items() if number}) or None


@dataclass(frozen=True)
class Worksheet:
    sheet: Sheet
    participants: tuple[Participant, ...]

    def column(self, meaning: str) -> int | None:
        return self.sheet.column(*HEADINGS[meaning])


def is_worksheet(file: File) -> bool:
    """Quick for the many tables that are not one."""
    if file.suffix not in (".csv", ".xlsx") or file.size > 20_000_000:
        return False
    if file.suffix == ".csv" and not re.search(
        rb"\(|grade|bewertung", head(file).replace(b"\0", b"").lower()
    ):
        return False
    if file.suffix == ".xlsx" and not re.search(r"(?i)grad|bewert|note|calific|worksheet|moodle", file.name):
        return False
    return is_found(_find_sheet, file)


def read_worksheet(file: File) -> Worksheet:
    if not (sheet := _find_sheet(file)):
        raise GraderError(
            f"{file.path} is not a Moodle grading worksheet, whose rows start like 'Participant 4711'. "
            "In the assignment, choose 'Download grading worksheet'."
        )
    columns = {meaning: sheet.column(*headings) for meaning, headings in HEADINGS.items()}
    if columns["identifier"] is None:
        columns |= _columns_by_content(sheet)
    participants: dict[str, Participant] = {}
    for row in sheet.body:
        cells = {meaning: clean(sheet.cell(row, column)) for meaning, column in columns.items()}
        if not (found := _IDENTIFIER.fullmatch(cells["identifier"])):
            continue
        sheet.check_width(row)
        if found[2] in participants:
            raise GraderError(
                f"{sheet.grid.location(row)}: {found[0]} has two rows. Give the file as it was downloaded."
            )
        details = cells["name"], cells["id"], fold(cells["email"]), cells["group"], fold(cells["status"])
        participants[found[2]] = Participant(row, found[2], found[1], *details)
    return Worksheet(sheet, tuple(participants.values()))


def _find_sheet(file: File) -> Sheet | None:
    grid = read_table(file)
    for header in range(min(10, len(grid.rows) - 1)):
        sheet = Sheet(file, grid, header)
        identifier, grade, maximum, scale = (
            sheet.column(*HEADINGS[meaning]) for meaning in ("identifier", "grade", "maximum", "scale")
        )
        known = None not in (identifier, grade) and (maximum, scale) != (None, None)
        # "Last modified (submission)" and "Last modified (grade)" keep their form in any language.
        stems = [heading.partition("(")[0] for heading in sheet.headings if heading.endswith(")")]
        dated = any(stems.count(stem) == 2 for stem in stems[-2:]) and len(sheet.headings) >= 6
        if (known or dated) and _IDENTIFIER.fullmatch(clean(sheet.cell(header + 1, identifier or 0))):
            return sheet
    return None


def _columns_by_content(sheet: Sheet) -> dict[str, int | None]:
    """In other languages. Names follow the identifier, unless they are hidden, as the addresses then are."""
    first = sheet.grid.rows[sheet.header + 1]
    email = next((i for i, cell in enumerate(first[:6]) if "@" in cell), None)
    return {"identifier": 0, "name": 1 if email else None, "email": email}
