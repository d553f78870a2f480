"""Does the handout hold what it should, and nothing private?"""

import base64
import html
import inspect
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ...course.folder import Course
from ...model.data_folder import INDEX
from ...model.handout import MANIFEST
from ...quiz import check_keys
from ...util.problems import GraderError, Problem
from ..baseline_source import why_source_is_hidden
from ..prediction_file import PredictionFile
from .context import BEYOND_CHANCE, CheckContext, arrangements

MIN_LENGTH = 60
"""A shorter text can be the same by chance."""
MAX_STRIDE = 4
"""The labels are also looked for as one column of a table this wide."""
NUMERAL = re.compile(r"-?\d+\.?\d*(?:e[+-]?\d+)?")
MAX_SEARCHED = 1_000_000
"""So much is searched of the labels, and of a file that only lists the ids."""
LISTS_IDS = MANIFEST, "sample_predictions.csv"
REMOVE = "Remove that from the task text, the pictures or the notebook."


def private_in_handout(context: CheckContext) -> Iterator[Problem]:
    draft, layout = context.draft, context.draft.manifest.layout
    secrets = _encodings(context.seeds.secret)
    with suppress(GraderError):
        secrets += _encodings(Course(context.course_root).seeds.secret) if context.course_root else []
    texts = {"the source of the data's generator": _source(draft.challenge.load)}
    for name, keys in draft.quiz.keys["questions"].items() if draft.quiz else ():
        texts[f"the key to quiz question {name}"] = json.dumps(keys[0])
        texts[f"the worked solution of quiz question {name}"] = _without_tags(keys[0]["solution_html"])
    texts = {
        what: packed for what, text in texts.items() if len(packed := _without_spaces(text)) >= MIN_LENGTH
    }
    for file, content in draft.files.items():
        text = (
            ""
            if file in (*layout.files, INDEX)
            else _text(file, content[: MAX_SEARCHED if file in LISTS_IDS else None])
        )
        packed = _without_spaces(text)
        found = [what for what, private in texts.items() if private in packed]
        if any(form in content or form in text.encode() for form in secrets):
            found.append("the secret")
        if _lists_labels(context, text):
            found.append("the hidden labels")
        yield from (Problem("error", f"The handout's {file} contains {what}.", REMOVE) for what in found)


def baseline_is_shown(context: CheckContext) -> Iterator[Problem]:
    challenge = context.draft.challenge
    if not isinstance(challenge.reference, PredictionFile) and (reason := why_source_is_hidden(challenge)):
        message = f"baseline.ipynb leaves out the baseline's code, because {reason}."
        yield Problem("warning", message, "Make it stand alone, or give the Challenge a `notebook`.")


def quiz_keys(context: CheckContext) -> list[Problem]:
    return check_keys(context.draft.quiz) if context.draft.quiz else []


def _encodings(secret: bytes) -> list[bytes]:
    """Return the ways to write the secret, but no short or plain one: that turns up anywhere by chance."""
    forms = [secret.hex().encode(), base64.b64encode(secret), repr(secret)[2:-1].encode(), secret]
    return [form for form in forms if len(secret) >= 16 and len(set(form)) > 1]


def _source(function: Any) -> str:
    try:
        return inspect.getsource(getattr(function, "func", function))
    except (OSError, TypeError):
        return ""


def _text(file: str, content: bytes) -> str:
    """Return the text that a reader of the file sees."""
    text = content.decode(errors="replace")
    if file.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return _without_tags(text) if file.endswith(".html") else text


def _without_tags(markup: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", " ", markup))


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _lists_labels(context: CheckContext, text: str) -> bool:
    """Whether the labels, or the first 500, stand there in the order of the test rows."""
    draft = context.draft
    if not text or arrangements(draft.truth.ravel()[:MAX_SEARCHED]) < 3 * BEYOND_CHANCE:
        return False
    written = [str(label).strip() for label in np.ravel(draft.dataset.y_test)[:500].tolist()]
    # Each label is one word, also `<=50K` and `not spam`, or their common parts would be found everywhere.
    names = sorted(
        {label for label in written if label and not NUMERAL.fullmatch(label)}, key=len, reverse=True
    )
    word = re.compile(
        "|".join([*(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names), NUMERAL.pattern, r"\w+"])
    )
    labels, words = _values(filter(None, written)), _values(word.findall(text))
    rounding = 0 if context.discrete else 0.01 * labels.std()
    for stride in range(1, MAX_STRIDE + 1):
        starts = np.arange(len(words) - stride * (len(labels) - 1))
        for place, label in enumerate(labels):
            if not len(starts := starts[np.abs(words[starts + place * stride] - label) <= rounding]):
                break
        else:
            return len(np.unique(labels)) > 1
    return False


def _values(words: Iterable[str]) -> np.ndarray:
    """Turn numerals into their values, so that 1 equals 1.0, and other words into their hashes."""
    return np.array([float(word) if NUMERAL.fullmatch(word) else hash(word) for word in words], float)
