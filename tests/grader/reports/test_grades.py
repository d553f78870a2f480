import csv
import io
from dataclasses import replace

import pytest

from grader import Member
from grader.reports import grades_csv, spreadsheet_text


def rows(results):
    return list(csv.DictReader(io.StringIO(grades_csv(results).decode("utf-8-sig"))))


def test_a_row_per_student_and_one_for_a_team_without_members(results):
    table = rows(results)
    assert [row["team"] for row in table].count("Herons") == 2
    assert [row["student_id"] for row in table[:2]] == ["01234567", "0765"]
    first, last = table[0], table[-1]
    assert (first["points"], first["score"], first["quiz:q1"], first["quiz:q2"]) == ("80", "0.9312", "1", "0")
    assert (last["team"], last["name"], last["points"], last["score"]) == ("Larks", "", "0", "")


@pytest.mark.parametrize("status", ["held", "error"])
def test_no_points_without_a_decision(results, make_team, status):
    row = rows(replace(results, teams=(make_team("A", status),)))[0]
    assert [row[name] for name in ("status", "points", "quiz_points", "quiz:q1")] == [status, "", "", ""]


def test_text_stays_text_and_numbers_stay_numbers(results, make_team):
    team = make_team("=1+1", score=-0.25, members=(Member('Müller-李, "M"', "@7"),), comment="a\n=2")
    odd = replace(results, teams=(team,))
    row = rows(odd)[0]
    assert (row["team"], row["student_id"], row["name"]) == ("'=1+1", "'@7", 'Müller-李, "M"')
    assert (row["score"], row["comment"]) == ("-0.25", "a =2")
    assert grades_csv(odd).startswith(b"\xef\xbb\xbfstudent_id,")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "\r\n =1", "＝1", "a;=1+1"])
def test_formulas_are_neutralised_once(text):
    safe = spreadsheet_text(text)
    assert safe.replace("'", "") == text
    assert safe.split(";")[-1].startswith("'")
    assert spreadsheet_text(safe) == safe


@pytest.mark.parametrize("text", ["", "Müller-李", "a = b; c", "mara@example.org", "01234567"])
def test_other_text_is_unchanged(text):
    assert spreadsheet_text(text) == text
