import json

import pytest
from grader.challenges.challenge5.neighbours import kept_neighbours


def notebook(cell):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell}]}).encode()


@pytest.mark.parametrize(
    "code",
    [
        "from grader.challenges.challenge2.flat import load",
        "import numpy as np, grader.challenges.challenge2.flat as flat",
        "from grader import Seeds, challenges as c",
        "from grader import (\n    Seeds,  # for the draw\n    challenges,\n)",
        "from grader.challenges \\\n    import *",
        "def more():\n    from challenges.challenge3 import faces",
        "try: import grader.challenges",
        "x = 1; from grader.registry import Registry",
        "from grader.challenges.bank import pac",
        "flat = importlib.import_module('grader.challenges.challenge2.flat')",
        "from grader.challenges.challenge5 import kept_neighbours, load",
    ],
)
def test_an_import_is_shown(flags_of, code):
    teams = {"script": (None, code), "notebook": (None, {"a.ipynb": notebook(code)}), "none": (None, None)}
    flags = flags_of(teams, metric=kept_neighbours)
    assert set(flags) == {"script", "notebook"}
    (flag,) = flags["script"]
    assert flag.kind == "generator-import"
    assert flag.evidence[0].rows[0][0].strip() in code


@pytest.mark.parametrize(
    "code",
    [
        "from grader.reference import KMeans",
        "from grader import metrics as challenges",
        "# import grader.challenges",
        '"""We did not\nimport grader.challenges\n"""',
        "print(\"import_module('grader.challenges')\")",
        "import challenges, my.grader.challenges",
        "from .challenges.challenge2 import our_model",
        "from grader.challenges.challenge5.neighbours import kept_neighbours",
        "from grader.challenges.challenge5 import kept_neighbours, neighbours",
    ],
)
def test_the_library_the_metric_and_mere_words_are_not(flags_of, code):
    assert flags_of({"a": (None, code)}, metric=kept_neighbours) == {}


def test_the_starter_may_import_what_it_likes(flags_of):
    code = "from grader.challenges.challenge3.pictures import draw_face"
    assert flags_of({"a": (None, code)}, starter=notebook(code)) == {}
