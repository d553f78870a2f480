import importlib
import re
from itertools import combinations

import numpy as np
import pytest

from grader import Construction, Number, Seeds
from grader.quiz import check_keys, freeze_quiz
from grader.quiz.terminal import as_text
from grader.registry import Registry

REGISTRY = Registry()
BANK = REGISTRY.questions()


@pytest.mark.parametrize("name", BANK)
def test_keys_get_full_marks_and_mistakes_do_not(name):
    quiz = freeze_quiz([name], Seeds(b"bank"), REGISTRY)
    variants, keys = quiz.public["questions"][0]["variants"], quiz.keys["questions"]["q1"]
    assert check_keys(quiz) == []
    assert len(variants) >= 10 and len({key["answer"] for key in keys}) >= 4
    named = getattr(BANK[name].draw(np.random.default_rng(0)), "mistakes", ())
    for variant, key in zip(variants, keys, strict=True):
        assert key["wrong"] and key["solution"]
        # A mistake that the tolerance lets through would be missing here.
        assert [slip["name"] for slip in key.get("slips", ())] == list(named)
        # Rounding noise must not stand for an answer of 0, nor reach the text.
        assert not (variant.get("relative") and 0 < abs(key["value"]) < 1e-12)
        text = re.sub(r"<[^>]*>", "", (key["prompt_html"] + key["solution_html"]).replace("</m", " </m"))
        assert not re.search(r"[$\\]|np\.|\.\d{12}|\de-\d", text)
    assert not re.search(r"[$\\]", as_text(variants[0]["prompt"] + " " + keys[0]["solution"]))


def test_the_bank_is_large_and_the_quizzes_cover_its_topics():
    drawn = [source.draw(np.random.default_rng(0)) for source in BANK.values()]
    assert len(BANK) >= 40 and sum(isinstance(question, Construction) for question in drawn) >= 8
    quizzes = [importlib.import_module(f"grader.challenges.challenge{n}.quiz").QUIZ for n in range(6)]
    assert [len(set(quiz)) for quiz in quizzes] == [8] * 6
    assert {BANK[name].topic for quiz in quizzes for name in quiz} == {each.topic for each in BANK.values()}


def test_support_vectors_are_the_same_under_either_definition():
    # Four points on the margin have many sets of multipliers, some with a 0.
    drawn = (BANK["support-vectors"].draw(np.random.default_rng(seed)) for seed in range(150))
    assert {len(question.data["subset"]) for question in drawn} == {2, 3}


def fourth_merges(clusters, distance):
    """The distance at the fourth merge of six points, under every way of breaking ties."""
    gaps = {pair: distance(np.abs(np.subtract.outer(*pair))) for pair in combinations(clusters, 2)}
    least = min(gaps.values())
    if len(clusters) == 3:
        return {round(least, 6)}
    merged = (
        [a + b, *(c for c in clusters if c not in (a, b))]
        for (a, b), gap in gaps.items()
        if gap < least + 1e-9
    )
    return set().union(*(fourth_merges(each, distance) for each in merged))


def test_linkage_questions_do_not_turn_on_ties():
    for seed in range(200):
        question = BANK["linkage-height"].draw(np.random.default_rng(seed))
        assert isinstance(question, Number)
        points, linkage = re.search(r"\$(.*?)\$ of the line by (\w+)", question.prompt).groups()
        distance = {"single": np.min, "average": np.mean, "maximum": np.max}[linkage]
        (height,) = fourth_merges([(int(x),) for x in points.split(",")], distance)
        assert question.right == pytest.approx(height, abs=1e-5)
