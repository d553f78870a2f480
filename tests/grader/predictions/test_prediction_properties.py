"""Seeded properties of the prediction reader, over all kinds of schema and all the ways to save a table."""

import csv
import io
import os
import random
from dataclasses import replace

import numpy as np
import pytest

from grader import File, Refusal, Schema
from grader.predictions import reader as predictions
from grader.predictions.fast_path import plain_frame
from grader.predictions.kinds import kind_of
from grader.predictions.words import Vocabulary

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "300"))
ROWS = 30
SCHEMAS = [
    Schema("labels", ROWS, "Survived", (0, 1)),
    Schema("labels", ROWS, "mood", (0, 1, 2), ("happy", "sad", "angry")),
    Schema("labels", ROWS, "kind", ("iris setosa", "other")),
    Schema("values", ROWS, "Temperature Bed"),
    Schema("values", ROWS, "z", width=2),
    Schema("probabilities", ROWS, "ill", (0, 1)),
    Schema("probabilities", ROWS, "pet", ("cat", "dog", "eel")),
    Schema("groups", ROWS, "cluster"),
]
IDS = [
    None,
    [str(892 + row) for row in range(ROWS)],
    [str(1 + row) for row in range(ROWS)],
    [f"r{row:03}" for row in range(ROWS)],
]
SCRAPS = [
    *'\n\r,;\t "#0.-e[]%\0é|',
    "\n\n",
    "nan",
    "1e999",
    "0\n",
    "id,",
    "Total",
    "# ",
    "\ufeff",
    "sep=;\n",
    "```\n",
]


def draw(rng):
    """A schema, predictions for it, and their cells."""
    schema, ids = rng.choice(SCHEMAS), rng.choice(IDS)
    if ids:
        schema = replace(schema, id_column="key", ids=tuple(ids))
    generator = np.random.default_rng(rng.getrandbits(32))
    if schema.kind == "values":
        values = generator.normal(19, 8, (ROWS, schema.width)).round(rng.choice([2, 6])).squeeze()
    elif schema.kind == "probabilities":
        values = generator.dirichlet([1] * len(schema.classes), ROWS)
        values = values[:, 1] if len(schema.classes) == 2 else values
    else:
        count = len(schema.classes) or 3
        values = np.r_[:count, generator.integers(count, size=ROWS - count)]
        values = generator.permutation(values) if schema.kind == "labels" else values
    written = kind_of(schema).written(values).reshape(ROWS, -1).tolist()
    form = rng.choice(["{}", "{:.18e}"])
    return schema, values, [[v if isinstance(v, str) else form.format(v) for v in row] for row in written]


def save(rng, schema, cells, headed=False):
    """As one of many people would. With `headed`, the header is never one that passes for data."""
    rows = [list(row) for row in cells]
    width = len(rows[0])
    names = {
        1: [rng.choice([schema.target, "prediction", "x", "Ergebnis"])],
        2: ["u", "v"],
        3: list(schema.classes),
    }[width]
    has_ids = schema.ids and rng.random() < 0.7
    if has_ids:
        at = rng.choice([0, width])
        for row, id in zip(rows, schema.ids, strict=False):
            row.insert(at, id)
        names.insert(at, rng.choice(["key", "ID", "who"]))
    header = rng.choice([names, names, None] + [list(map(str, range(len(names))))] * (not headed))
    if header is names and rng.random() < 0.3:
        first = rng.choice([0, 1])
        header, rows = ["", *names], [[str(first + i), *row] for i, row in enumerate(rows)]
    if has_ids:
        rng.shuffle(rows)
    delimiter = rng.choice(",,;\t")
    if delimiter == ";":
        rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    title = [["Our best attempt"], []] * (rng.random() < 0.2)
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=delimiter,
        quoting=quoting,
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    )
    writer.writerows(title + [header] * bool(header) + rows + [[]] * rng.randrange(3))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def save_plainly(rng, schema, cells):
    rows = [[id, *row] for id, row in zip(schema.ids, cells, strict=True)] if schema.ids else cells
    names = ["key"] * bool(schema.ids) + [rng.choice([schema.target, "my predictions"]), "b", "c"][
        : len(cells[0])
    ]
    delimiter, header = rng.choice([(",", [names]), (",", []), (" ", [])])
    end = rng.choice(["\n", "\r\n"])
    return "".join(delimiter.join(row) + end for row in header + rows).encode()


def damage(rng, data):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.choice([0, len(data), rng.randrange(min(40, len(data)) + 1), rng.randrange(len(data) + 1)])
        data = (
            data[:at] + rng.choice([*SCRAPS, ""]).encode() + data[at + rng.choice([0, 0, 1, 3, 30, 3000]) :]
        )
    return data


def outcome(data, schema):
    try:
        values, problems = predictions.read_predictions(File.of("p.csv", data), schema)
    except Refusal as refusal:
        return None, [refusal.problem]
    return values.tolist(), problems


def test_every_way_to_save_gives_the_same_predictions():
    for seed in range(ROUNDS):
        schema, values, cells = draw(rng := random.Random(seed))
        result, problems = outcome(data := save(rng, schema, cells), schema)
        assert result == values.tolist(), (seed, problems, data[:200])


@pytest.mark.parametrize("fault", ["missing", "extra", "", "nan", "inf"])
def test_one_faulty_row_is_always_refused(fault):
    for seed in range(ROUNDS // 3):
        schema, _, cells = draw(rng := random.Random(seed))
        row = rng.randrange(1, ROWS)
        if fault == "missing":
            del cells[row]
        elif fault == "extra":
            schema = replace(schema, rows=ROWS - 1, ids=schema.ids and schema.ids[:-1])
            if schema.ids or cells[0] in (["0"], ["iris setosa"]) or schema.kind == "groups":
                continue  # A first line 0 with a row too many is pandas' header.
        else:
            cells[row][-1] = fault
        assert outcome(data := save(rng, schema, cells, headed=True), schema)[0] is None, (seed, data[:200])


def test_the_shortcut_changes_nothing(monkeypatch):
    cases = []
    for seed in range(2 * ROUNDS):
        schema, _, cells = draw(rng := random.Random(seed))
        data = save_plainly(rng, schema, cells)
        data = damage(rng, data) if seed % 2 else data
        if plain_frame("p.csv", data, Vocabulary(kind_of(schema))):
            cases.append((data, schema, outcome(data, schema)))
    assert len(cases) > ROUNDS / 3
    monkeypatch.setattr(predictions, "plain_frame", lambda *_: None)
    for data, schema, fast in cases:
        assert outcome(data, schema) == fast, data[:200]


def test_any_input_gets_a_result_or_a_refusal():
    for seed in range(4 * ROUNDS):
        schema, values, cells = draw(rng := random.Random(seed))
        np.save(array := io.BytesIO(), values)
        across = rng.choice(", ").join(row[0] for row in cells).encode()
        scraps = "".join(rng.choices(SCRAPS, k=rng.randrange(12))).encode()
        data = damage(rng, rng.choice([save(rng, schema, cells)] * 3 + [array.getvalue(), across, scraps]))
        result, problems = outcome(data, schema)
        assert all(problem.location and str(problem).isprintable() for problem in problems), seed
        if result is not None:
            assert np.shape(result) == values.shape and np.isfinite(result).all(), seed


def test_any_small_table_gets_a_result_or_a_refusal():
    """With few rows, headers, ids, row numbers and labels are hardest to tell apart."""
    cells = [
        "0",
        "1",
        "2",
        "3",
        "0.5",
        "",
        "",
        "key",
        "x",
        "sad",
        "cat",
        "V2",
        "#",
        "# a",
        "[1]",
        "]",
        "a b",
        "Sum",
    ]
    for seed in range(10 * ROUNDS):
        rng = random.Random(seed)
        rows, width = rng.randrange(1, 5), rng.randrange(1, 6)
        schema = rng.choice(SCHEMAS)
        ids = rng.choice([None, tuple(rng.sample("0123", rows))])
        columns = rng.choice([(), (schema.target, "x", "b", "c", "d")])
        schema = replace(schema, rows=rows, ids=ids, id_column=ids and "key", test_columns=columns)
        pool, delimiter = rng.choice([cells, cells[:5], rng.sample(cells, 4)]), rng.choice(",,; ")
        lines = [
            rng.choices(pool, k=width + (rng.random() < 0.1)) for _ in range(rows + rng.randrange(-1, 3))
        ]
        result, _ = outcome("\n".join(map(delimiter.join, lines)).encode(), schema)
        assert result is None or len(result) == rows, seed
