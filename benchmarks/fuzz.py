"""Give the readers damaged and oversized hand-ins, under a cap on memory and processor time.

    python benchmarks/fuzz.py [--inputs 3000] [--seed 0] [--only NAME]

Every input must get a result or a refusal. Linux only. Exits 1 on a failure.
"""

import argparse
import gzip
import io
import os
import random
import re
import resource
import shutil
import signal
import sys
import tarfile
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

import grader
from grader import Course, release_challenge
from grader.files import File
from grader.quiz import answers_text, mark_quiz, solutions
from grader.registry import Registry
from grader.schema import Schema
from grader.validation import validate

Files = dict[str, bytes]
PLUGIN = """
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(600, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:], y[200:])

@hookimpl
def grader_challenges():
    return [Challenge("toy", load, lambda X, y, test: (test[:, 0] > 0).astype(int), metrics.accuracy, QUIZ)]
"""
ROWS = 12
SCHEMAS = [
    replace(schema, test_columns=("id", "x"), id_column="id", ids=ids) if ids else schema
    for schema in (
        Schema("labels", ROWS, classes=(0, 1), class_names=("sad", "happy"), placeholder=-1),
        Schema("labels", ROWS, classes=("a b", "c", "NA")),
        Schema("labels", ROWS, classes=(False, True)),
        Schema("probabilities", ROWS, classes=(0, 1)),
        Schema("probabilities", ROWS, classes=("a", "b", "c")),
        Schema("values", ROWS, low=0, high=9, test_columns=("x", "target"), placeholder=0),
        Schema("values", ROWS, width=3),
        Schema("groups", ROWS),
    )
    for ids in (None, tuple(map(str, range(7, 7 + ROWS))), tuple(f"r{row}" for row in range(ROWS)))
]
TOKENS = [
    *(bytes([byte]) for byte in b",;\t\n\r\"' []{}()=#\\.-:/^*!$<|%\0\x1b\xff"),
    *(text.encode() for text in "²½٣１ßİ\u2028\u202e\ufeff\u0301\U0001f600“√π−"),
    *b"nan inf -0 1e999 1e-999 1e308 0x10 1_0 9^9^9 1/0 sqrt(-1) 999! True None id target ''' .. ../".split(),
    *(b"\\ud800", b"\xed\xa0\x80", b"\xff\xfe", b"\r\n", b"sep=", b"9" * 20, b"9" * 5000, b"\xff" * 4),
    *(b"XFD1048576", b"[[members]]\n", b"2027-01-01", b"1e" + b"9" * 30),
]
NAMES = [
    *(
        "",
        ".",
        "..",
        "/",
        "C:",
        "a",
        "A",
        "con",
        "NUL.txt",
        " ",
        "a\n",
        "\x1b[2J",
        "[bold]",
        "<b>",
        "=1+1",
        "*",
    ),
    *(
        "é",
        "e\u0301",
        "\udcff",
        "\\",
        "x" * 240,
        "__MACOSX",
        "pyvenv.cfg",
        ".zip",
        ".gz",
        "a.zip",
        "a.tar.gz",
    ),
    *("predictions.csv", "predictions.csv.gz", "team.toml", "manifest.json", "test.csv", "a.mbox", "a.eml"),
    *("Ada_12_assignsubmission_file", "ada_LATE_1_2_a.csv", "index", "answers.txt", "a.ipynb", "method.md"),
]
TEAMS = (
    b'name = "Herons"\nmembers = [\n{ name = "Ada L", id = "0123" },\n{ name = "Bo", email = "b@x.test" }]',
    b"[team]\nname = 'Owls'\n[[members]]\nname = \"Cy\"\nid = 77\n[[members]]\nfirst_name = '''Di'''\n",
    b'name: Gulls\nmembers = ["Ed Fox (01234567)", "Gil Ho, 7654321"] # us\n',
)


def mutated(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3, 8])):
        start = rng.randint(0, len(data))
        end, token = start + rng.choice([0, 1, 1, 4, 30]), rng.choice(TOKENS)
        if rng.random() < 0.4 and (words := list(re.finditer(rb"[\w.]+", data[:20_000]))):
            start, end = rng.choice(words).span()
        piece = data[start:end]
        ways = b"", token, token, token * rng.choice([2, 100, 3000]), piece * 2, rng.randbytes(len(piece))
        data = data[:start] + rng.choice(ways)[:50_000] + (data[end:] if rng.random() < 0.97 else b"")
    return data


def flipped(data: bytes, rng: random.Random) -> bytes:
    """Damage that keeps every offset, and so gets past a format's first checks."""
    changed = bytearray(data)
    for _ in range(rng.choice([1, 2, 6])):
        changed[rng.randrange(len(data))] = rng.choice([0, 1, 12, 14, 127, 255, rng.randrange(256)])
    return bytes(changed)


def zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with io.BytesIO() as packed:
        with zipfile.ZipFile(packed, "w") as archive, warnings.catch_warnings(action="ignore"):
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name.encode(errors="replace").decode()), content, method, 1)
        return packed.getvalue()


def tarred(files: Files, form: int = tarfile.PAX_FORMAT) -> bytes:
    with io.BytesIO() as packed:
        with tarfile.open(fileobj=packed, mode="w", format=form) as archive:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        return packed.getvalue()


def workbook(rows: Sequence[Sequence[Any]]) -> Files:
    def cell(value: Any, place: str) -> str:
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value + 0}</v></c>'

    sheet = "".join(
        f'<row r="{n}">{"".join(cell(v, f"{c}{n}") for c, v in zip("ABCDE", row, strict=False))}</row>'
        for n, row in enumerate(rows, 1)
    )
    link = '<Relationships><Relationship Id="r1" Type="{}/relationships/{}" Target="{}"/></Relationships>'
    office = "http://schemas.openxmlformats.org/officeDocument/2006"
    parts = {
        "_rels/.rels": link.format(office, "officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format(office, "worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{office}/relationships"><sheets>'
        '<sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/sharedStrings.xml": '<sst count="1" uniqueCount="1"><si><t>a</t></si></sst>',
        "xl/worksheets/sheet1.xml": '<worksheet><dimension ref="A1:E13"/>'
        f"<sheetData>{sheet}</sheetData></worksheet>",
    }
    return {name: text.encode() for name, text in parts.items()}


def prediction_file(schema: Schema, form: str, rng: random.Random) -> bytes:
    def row() -> list[Any]:
        if schema.kind == "probabilities":
            return rng.sample([0.2, 0.3, 0.5], 3 if len(schema.classes) == 3 else 1)
        if schema.kind == "values":
            return [round(rng.uniform(1, 9), 3) for _ in range(schema.width)]
        return [rng.choice(schema.classes or (1, 2, 3))]

    rows = [row() for _ in range(schema.rows)]
    if form == "npy":
        array, saved = np.array(rows), io.BytesIO()
        with suppress(ValueError):
            array = array.astype(
                rng.choice([array.dtype] * 6 + [*"?efgDOSUV", ">i2", "u8", "m8[s]", "f8,f8"])
            )
        np.save(saved, rng.choice([array, array.T, array.ravel(), array[None], array[:0], array[0, 0]]))
        return rng.choice([mutated, flipped])(saved.getvalue(), rng)
    header = ["target"] if len(rows[0]) == 1 else list(schema.classes or "uvw")
    if rng.random() < 0.6:
        header, ids = ["id", *header], schema.ids or range(schema.rows)
        rows = [[key, *values] for key, values in zip(ids, rows, strict=True)]
    rows = rng.choice([rows, [header, *rows], [header, *rows], list(zip(*rows, strict=True))])
    if form == "xlsx":
        parts = workbook(rows)
        name = rng.choice([*parts, *["xl/worksheets/sheet1.xml"] * 5])
        packed = zipped(parts | {name: mutated(parts[name], rng)})
        return flipped(packed, rng) if rng.random() < 0.2 else packed
    text = "\n".join(map(rng.choice([",", ",", ";", "\t", " ", "|"]).join, ([*map(str, r)] for r in rows)))
    return mutated(text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "utf-8-sig"])), rng)


class Bench:
    """A released course. Each target makes one input from its generator, and says what became of it."""

    def __init__(self, folder: Path, quiz: Sequence[str] | None = None) -> None:
        self.course = Course.init(folder)
        (self.course.private / "secret").write_text("5e" * 32, encoding="ascii")
        plugin = f"QUIZ = {list(quiz or Registry(None).questions())}\n{PLUGIN}"
        (folder / "challenges" / "toy.py").write_text(plugin, encoding="utf-8")
        self.release = release_challenge(self.course, "toy").release
        self.handout, self.right = self.release.handout, "\n".join(map(str, self.release.truth)).encode()
        self.solved = solutions(1, self.handout.quiz, self.release.quiz_keys)
        self.targets: dict[str, Callable[[random.Random], str]] = {
            **{form: partial(self.predictions, form) for form in ("csv", "npy", "xlsx")},
            **{target.__name__: target for target in (self.team, self.answers, self.archive, self.classes)},
        }

    def read(self, files: Files, schema: Schema | None = None) -> Any:
        manifest = self.handout.manifest
        handout = replace(self.handout, manifest=replace(manifest, schema=schema or manifest.schema))
        vars(handout)["quiz"] = self.handout.quiz
        with validate([File.of(name, content) for name, content in files.items()], handout) as checked:
            for problem in checked.problems:
                said = f"{problem.message} {problem.hint}"
                assert problem.message and len(said.encode()) < 8000, f"No sentence: {said:.200}"
            assert checked.reading.predictions.value is not None or checked.reading.predictions.problems
            return checked.reading

    def predictions(self, form: str, rng: random.Random) -> str:
        schema = rng.choice(SCHEMAS)
        values = self.read(
            {f"predictions.{form}": prediction_file(schema, form, rng)}, schema
        ).predictions.value
        if values is None:
            return "refused"
        assert len(values) == schema.rows and np.isfinite(values).all(), values
        top = {"labels": len(schema.classes) - 1, "probabilities": 1, "groups": ROWS}.get(
            schema.kind, schema.high
        )
        assert top is None or 0 <= values.min() <= values.max() <= top, values
        return "read"

    def team(self, rng: random.Random) -> str:
        return "read" if self.read({"team.toml": mutated(rng.choice(TEAMS), rng)}).team.value else "refused"

    def answers_file(self, rng: random.Random) -> bytes:
        asked = rng.sample(self.solved, min(8, len(self.solved)))
        given = {q.name: mutated(q.answer.encode(), rng)[:900].decode(errors="replace") for q in asked}
        return mutated(answers_text(1, self.handout.quiz, given).encode(), rng)

    def answers(self, rng: random.Random) -> str:
        answers = self.read({"answers.txt": self.answers_file(rng)}).quiz.value
        marked = mark_quiz(answers, self.handout.quiz, self.release.quiz_keys)
        assert 0 <= marked.points <= marked.max
        return "read" if answers.sheet else "refused"

    def hand_in(self, rng: random.Random) -> Files:
        files = {"predictions.csv": self.right, "team.toml": mutated(rng.choice(TEAMS), rng)}
        if rng.random() < 0.3:
            files |= {
                "answers.txt": self.answers_file(rng),
                "method.md": mutated(b"# We *used* $x^2_i$.", rng),
            }
            files["manifest.json"] = mutated(
                b'{"challenge": "toy", "release": "1", "files": {"a": "b"}}', rng
            )
        for _ in range(rng.choice([0, 0, 1, 2])):
            name = "/".join(rng.choices(NAMES, k=rng.randint(1, 3)))
            files[name] = rng.choice([b"", self.right, zipped({"a.py": b""}), mutated(b"From a\n\n", rng)])
        return files

    def packed(self, rng: random.Random) -> tuple[str, bytes]:
        files = self.hand_in(rng)
        if rng.random() < 0.2:
            suffix, inner = self.packed(rng)
            files = {rng.choice(NAMES) + suffix: inner}
        damage = rng.choice([mutated, flipped, flipped, lambda data, _: data])
        suffix = rng.choice([".zip", ".zip", ".zip", ".tar", ".tgz", ".csv.gz"])
        if suffix == ".zip":
            return suffix, damage(zipped(files, rng.choice([0, 8, 8, 12, 14])), rng)
        if suffix == ".csv.gz":
            return suffix, damage(gzip.compress(self.right, mtime=0), rng)
        tar = damage(tarred(files, rng.choice([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])).rstrip(b"\0"), rng)
        return suffix, tar + bytes(2048) if suffix == ".tar" else gzip.compress(tar + bytes(2048), mtime=0)

    def archive(self, rng: random.Random) -> str:
        suffix, content = self.packed(rng)
        return "refused" if self.read({"a" + suffix: content}).predictions.value is None else "read"

    def classes(self, rng: random.Random) -> str:
        """Ten odd hand-ins, from the disk to the pages."""
        files = {}
        for number in range(10):
            name, (suffix, content) = rng.choice(NAMES).strip("/.") + str(number), self.packed(rng)
            loose = {f"{name}/{path}": data for path, data in self.hand_in(rng).items()}
            files |= rng.choice([{name + suffix: content}, loose])
        self.grade(files)
        return "graded"

    def grade(self, files: Files) -> tuple[str, float]:
        """The statuses of these hand-ins, and the seconds of processor time. A sound one lies beside them."""
        root = self.course.root
        for folder in root / "submissions", root / "reports", self.course.private / "attempts":
            shutil.rmtree(folder, ignore_errors=True)
        for name, content in (files | {"sound/predictions.csv": self.right}).items():
            path = root / "submissions" / name.replace("..", "_")
            with suppress(OSError):  # Not every name can be a file.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        files.clear()
        start = time.process_time()
        teams = {
            team.key: team for team in grader.grade(self.course, "toy", [root / "submissions"]).results.teams
        }
        assert teams.pop("sound").status == "passed"
        assert not (failed := [team.attention for team in teams.values() if team.status == "error"]), failed
        return ", ".join(sorted({team.status for team in teams.values()})), time.process_time() - start

    def extremes(self) -> dict[str, tuple[int, Callable[[int], Files]]]:
        """By name: the largest size, and the hand-in of a given size."""

        def many(name: str, content: bytes, n: int) -> Files:
            return {name.format(i): content.replace(b"@", b"%d" % i) for i in range(n)}

        def archive(name: str, content: bytes) -> Callable[[int], Files]:
            return lambda n: {"a.zip": zipped(many(name, content, n) | {"p.csv": self.right})}

        def one(name: str, unit: bytes, head: bytes = b"") -> Callable[[int], Files]:
            return lambda n: {"a/predictions.csv": self.right, f"a/{name}": head + unit * (n // len(unit))}

        def members(n: int) -> Files:
            lines = (b'[[members]]\nname="S"\nid="%d"\n' % i for i in range(n))
            return {"a/predictions.csv": self.right, "a/team.toml": b"".join(lines)}

        def tables(n: int) -> Files:
            return {"a.zip": zipped(dict.fromkeys(many("{}.csv", b"", n), b"1,0\n" * 1_999_000))}

        def long_name(megabytes: int) -> Files:
            name = tarfile.TarInfo("a")
            name.type, name.size = tarfile.GNUTYPE_LONGNAME, megabytes * 10**6
            return {"a.tgz": gzip.compress(name.tobuf()) + gzip.compress(b"a" * 10**6) * megabytes}

        entries, size, header = 49_990, 99_999_000, tarfile.TarInfo("a")
        header.type = tarfile.DIRTYPE
        folder = header.tobuf()
        return {
            "entries": (entries, archive("{}.py", b"@")),
            "entries, too many": (4 * entries, archive("{}.py", b"")),
            "entries in a folder": (entries, lambda n: many("a/{}.py", b"@", n) | {"a/p.csv": self.right}),
            "entries in a tar": (
                entries,
                lambda n: {"a.tgz": gzip.compress(tarred(many("{}.py", b"@", n)), 1)},
            ),
            "entries, tables": (entries, archive("{}.csv", b"@")),
            "entries, texts": (entries, archive("{}.txt", b"@")),
            "entries, settings": (entries, archive("{}.toml", b"@")),
            "entries, manifests": (entries, archive("{}/manifest.json", b"@")),
            "entries, archives": (entries // 2, archive("{}.zip", zipped({"a.py": b""}))),
            "entries, deep": (entries, archive("a/" * 480 + "{}.py", b"")),
            "folders in a tar": (2_000_000, lambda n: {"a.tgz": gzip.compress(folder * 1000) * (n // 1000)}),
            "bzip2 in a zip": (size, lambda n: {"a.zip": zipped({"a": bytes(n)}, zipfile.ZIP_BZIP2)}),
            "deep folders": (900, lambda n: {"a/" * n + "predictions.csv": self.right}),
            "deep paths in a zip": (32_000, lambda n: {"a.zip": zipped(many("a/" * n + "{}", b"", 100))}),
            "long name in a tar": (1900, long_name),
            "zeros in a zip": (
                19,
                lambda n: {"a.zip": zipped(dict.fromkeys(map(str, range(n)), bytes(size)))},
            ),
            "large tables in a zip": (240, tables),
            "large predictions": (size, one("predictions.csv", b"1\n")),
            "large test table": (size, one("predictions.csv", b"1,2,3,1\n", b"x1,x2,x3,target\n")),
            "large line": (size, one("predictions.csv", b"1,", b"x1,x2,x3,target\n")),
            "large cell": (size, one("predictions.csv", b"1", b'x1,x2,x3,target\n"')),
            "large blank": (size, one("predictions.csv", b"\n", b"x1,x2,x3,target\n")),
            "large undecodable": (size, one("predictions.csv", b"\xe4\x81\xf0 ", b"x1,x2,x3,target\n")),
            "large workbook": (1_000_000, lambda n: {"a.xlsx": zipped(workbook([[1]] * n))}),
            "large manifest": (size, one("manifest.json", b"{},", b"[")),
            "large method": (size, one("method.md", b"[*$")),
            "large answers": (size, one("answers.txt", b"q1: 1\n")),
            "blank text": (49_000, one("notes.txt", b"\n")),
            "long answer": (99_000, one("answers.txt", b"(", b"sheet: 1\nq1: ")),
            "members": (600, members),
            "members, too many": (100_000, members),
            "nested team.toml": (19_000, one("team.toml", b"[", b"members = ")),
        }


class OutOfTime(BaseException):
    pass


def capped(
    jobs: Sequence[Callable[[], Any]], seconds: float, megabytes: int
) -> Iterator[tuple[Any, str | None]]:
    """Each job's result and fault, from a child process. One that dies is replaced."""

    def expire(*_: object) -> None:
        raise OutOfTime

    def work(first: int, pipe: Connection) -> None:
        in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + megabytes * 10**6,) * 2)
        signal.signal(signal.SIGVTALRM, expire)
        for job in jobs[first:]:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            signal.setitimer(signal.ITIMER_PROF, 2 * seconds)  # Fatal, for code that Python cannot interrupt.
            try:
                pipe.send((job(), None))
            except BaseException as error:
                frames = traceback.extract_tb(error.__traceback__)[-4:]
                pipe.send(
                    (None, f"{error!r:.300} at {[f'{Path(f.filename).name}:{f.lineno}' for f in frames]}")
                )

    context, done = get_context("fork"), 0
    while done < len(jobs):
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=work, args=(done, theirs))
        child.start()
        theirs.close()
        with suppress(EOFError):
            while True:
                yield ours.recv()
                done += 1
        child.join()
        if done < len(jobs):
            yield None, f"The process ended with {child.exitcode}."
            done += 1


def fuzz(bench: Bench, name: str, inputs: int, seed: int) -> tuple[Counter, list[str]]:
    def job(number: int) -> str:
        return bench.targets[name](random.Random(f"{seed} {name} {number}"))

    ends = list(capped([partial(job, number) for number in range(inputs)], seconds=5, megabytes=500))
    failures = [f"input {number}: {fault}" for number, (_, fault) in enumerate(ends) if fault]
    return Counter(outcome for outcome, fault in ends if not fault), failures


def stretch(bench: Bench, name: str) -> tuple[str, list[str]]:
    """Four times the size may take eight times as long: linear growth gives four, and quadratic sixteen."""
    largest, make = bench.extremes()[name]
    jobs = [lambda n=n: bench.grade(make(n)) for n in (largest // 4, largest)]
    ends = list(capped(jobs, seconds=60, megabytes=1500))
    if failures := [fault for _, fault in ends if fault]:
        return "failed", failures
    (_, short), (status, long) = (result for result, _ in ends)
    growth = ["Time grows faster than the size."] if long > max(1, 8 * short) else []
    return f"{status} at {largest:,} in {long:.1f} s, and a quarter in {short:.1f} s", growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=3000, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a regular expression for the names of the checks")
    options, failed = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for name in filter(re.compile(options.only).search, [*bench.targets, *bench.extremes()]):
            if name in bench.targets:
                inputs = options.inputs // 30 if name == "classes" else options.inputs
                outcomes, failures = fuzz(bench, name, inputs, options.seed)
                summary = f"{inputs} inputs, {len(failures)} failed; {dict(outcomes)}"
            else:
                summary, failures = stretch(bench, name)
            print(f"{name}: {summary}", *failures[:20], sep="\n  ", flush=True)
            failed += len(failures)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
