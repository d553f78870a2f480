from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from grader import Bars, GraderError, Table
from grader.render import commands, markdown, maths, moment, number, render


def show(tmp_path, item):
    page = '{% from "macros.html" import exhibit %}{{ exhibit(item) }}'
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    return render("page.html", tmp_path, item=item)


def test_markdown_typesets_mathematics_and_leaves_money_alone():
    html = markdown("From $5 to $9, **so** $x_1 \\le y$:\n\n$$\\frac{1}{2}$$")
    assert "From $5 to $9, <strong>so</strong>" in html
    assert "<mo>≤</mo>" in html
    assert '<math display="block">' in html


@pytest.mark.parametrize("typeset", [markdown, maths])
@pytest.mark.parametrize("text", ["<b>", "$\\text{<b>}$", "$\\text{&lt;b&gt;}$", "$\\frac{<b>$", "$a<b>c$"])
def test_html_stays_text(typeset, text):
    assert "<b>" not in typeset(text)
    assert "lt;" in typeset(text)


def test_maths_typesets_nothing_but_formulas():
    assert maths("$a$ *or* $b$ ![](x)").striptags() == "a *or* b ![](x)"
    assert maths("$a$ or $b$").count("<math") == 2
    assert "href" not in maths("$\\href{x}{y}$")


def test_a_sign_is_not_spaced_as_a_subtraction():
    assert maths("$(1, -2)$").count('form="prefix"') == 1
    assert 'form="prefix"' not in maths("$(1) - 2$")


def test_functions_stand_apart_and_bars_close_up():
    formula = maths("$2 \\ln |A|/m$")
    assert '<mi style="margin-inline:.17em .17em">ln</mi>' in formula
    assert "<msub style=" in maths("$d \\log_2 n$")
    assert formula.count('lspace="0"') == 3


def test_commands_are_set_as_code():
    assert commands("Run `grade <b>` & see.") == "Run <code>grade &lt;b&gt;</code> &amp; see."


def test_an_override_can_extend_the_template_that_it_replaces(tmp_path):
    page = '{% extends "builtin/base.html" %}{% block body %}Grüße, {{ name }}{% endblock %}'
    (tmp_path / "base.html").write_text(page, encoding="utf-8-sig")
    html = render("base.html", tmp_path, name="<i>")
    assert html.startswith("<!doctype html>")
    assert "Grüße, &lt;i&gt;" in html


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n{% if %}", "base.html, line 2"),
        (b"{{ nmae }}", "nmae"),
        (b"\xfc", "utf-8"),
        (b"{{ 1 + none }}", r"\+"),
    ],
)
def test_a_broken_override_is_a_sentence(tmp_path, content, cause):
    (tmp_path / "base.html").write_bytes(content)
    with pytest.raises(GraderError, match=cause):
        render("base.html", tmp_path)


def test_counts_are_shaded_by_their_share_of_the_row(tmp_path):
    html = show(
        tmp_path, Table("T", ["", "a", "b", "recall"], [[7, 3, 1, 0.75], ["b", 0, 0, None]], shaded=True)
    )
    assert html.count("--share") == 2
    assert '--share:75.0">3<' in html


def test_cells_of_several_lines_are_code_side_by_side(tmp_path):
    html = show(tmp_path, Table("T", ["A", "B"], [["if a<b:\n  go()", "stop()"]]))
    assert "<pre>\nif a&lt;b:\n  go()</pre></td><td><pre>\nstop()</pre>" in html


@pytest.mark.parametrize(("values", "widths"), [([1, -4], ["25.0", "100.0"]), ([0, 0], ["0", "0"])])
def test_bars_are_scaled_to_the_longest(tmp_path, values, widths):
    html = show(tmp_path, Bars("T", ["a", "b"], values))
    assert [part.split("%")[0] for part in html.split("width:")[1:]] == widths


def test_numbers_and_moments():
    assert [number(value) for value in (None, 0, 70.0, 1 / 3, 12345.678)] == [
        "–",
        "0",
        "70",
        "0.3333",
        "12346",
    ]
    assert [number(value) for value in (0.0, 112.25, 0.1 + 0.2)] == ["0", "112.25", "0.3"]
    time = datetime(2027, 4, 16, 18, tzinfo=UTC)
    assert moment(time) == "2027-04-16 18:00:00 UTC"
    assert moment(time.astimezone(ZoneInfo("Asia/Kolkata"))) == "2027-04-16 23:30:00 UTC+05:30"
