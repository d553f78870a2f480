import json
import random

import pytest

from grader.cli.demo.cast import ANALYSIS, CLASS, DISGUISED_ANALYSIS
from grader.flags.statements import MAX_CHARACTERS, Sources
from grader.util.files import File


def notebook(*cells):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [*listed, {"cell_type": "markdown", "source": "Hello"}]}).encode()


def shapes(content, path="a.py"):
    return list(Sources(bytes).of([File.of(path, content)]).statements)


@pytest.mark.parametrize(
    "copy",
    [
        {"b.ipynb": notebook("%matplotlib inline", *reversed(DISGUISED_ANALYSIS.splitlines()))},
        {"b.py": DISGUISED_ANALYSIS.replace("\n", "\r\n").encode("utf-16")},
        {"a.py": ANALYSIS[:195].encode(), "lib/b.py": ANALYSIS.partition("+= 1\n")[2].encode()},
    ],
)
def test_a_disguised_copy_is_shown_side_by_side(flags_of, copy):
    flags = flags_of({"a": (None, ANALYSIS), "b": (None, copy), "c": (None, "print(1)")})
    assert set(flags) == {"a", "b"}
    (table,) = flags["a"][0].evidence
    assert table.columns == ["a", "b"]
    assert all("diagonal" in one and "diagonal" in other for one, other in [table.rows[-3]])


def test_layout_names_numbers_and_comments_leave_a_shape_alone():
    plain = b"a = np.clip(b, 0.5, high=f('x'))"
    dressed = b'"""Doc\n(string."""\nimport os\nnew=xp.clip(  # (why\n  old,\n  1e-3,\n  high = g(r"#"),\n)\n'
    assert shapes(plain) == shapes(dressed) == ['$0 = $1 .clip ( $2 , 0 , high = $3 ( " ) )']
    assert shapes(b"a = a + b") != shapes(b"a = b + b")


def test_the_starter_and_what_the_class_shares_are_discounted(flags_of):
    pair = {"a": (None, ANALYSIS), "b": (None, ANALYSIS)}
    assert flags_of(pair)
    assert not flags_of(pair, starter=notebook(ANALYSIS))
    assert not flags_of({f"t{n}": (None, ANALYSIS) for n in range(10)})


def test_of_the_demos_scripts_only_the_planted_pair_is_alike(flags_of):
    assert set(flags_of({team.name: (None, team.script) for team in CLASS})) == {"Kernel Panic", "Deep Roots"}


def test_a_ring_carries_little_evidence(flags_of):
    long = ANALYSIS + "".join(f"x = a.step{n}(b, c)[0] + 1\n" for n in range(40))
    ring = {f"t{n:02}": (None, long) for n in range(30)}
    flags = flags_of(ring | {f"u{n}": (None, f"a.b{n}()") for n in range(170)})
    assert set(flags) == set(ring)
    assert [len(flag.evidence[0].rows) for (flag,) in flags.values() if flag.evidence] == [25] * 4


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"cells": [1]}', b"[" * 100_000, b"\xff\x00", b'{"cells": 1}']
)
def test_a_broken_notebook_has_no_statements(content):
    assert shapes(content, "a.ipynb") == []


@pytest.mark.parametrize("piece", ["(", '"', "'''x", "\\\n", "a.b\n", "(\n", "9"])
def test_huge_code_is_cut_off(piece):
    assert "last" not in "".join(shapes((piece * MAX_CHARACTERS + "\nx.last()").encode()))


def test_reading_recovers_after_any_broken_cell():
    chance = random.Random(0)
    for _ in range(200):
        junk = "".join(chance.choices("\"'\\#()[]\n\r\0 a.1=,\ud800é", k=40))
        assert "$0 .last ( )" in shapes(notebook(junk, "x.last()"), "a.ipynb")
