"""Checking a challenge, freezing it, and writing its handout."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from . import data_files, storage
from .baseline import encode, inputs
from .checks import check_draft
from .course import Course
from .draft import Draft, blame, prepare
from .problems import GraderError, Problem
from .registry import Registry
from .release import RECORD, Record, Release
from .reports import warm_up


@dataclass(frozen=True)
class Released:
    release: Release
    new: bool
    problems: tuple[Problem, ...] = ()


def release_challenge(
    course: Course,
    name: str,
    *,
    replace: bool = False,
    redraw: bool = False,
    data: Path | None = None,
    live: bool = False,
    registry: Registry | None = None,
) -> Released:
    """Releasing again changes nothing, but restores the handout. `replace` keeps the old release."""
    registry = registry or Registry(course.root)
    with course.lock():
        old = Release.open(course, name) if name in course.released() else None
        if old and not replace:
            if data or redraw or (live and not old.handout.manifest.live):
                raise GraderError(f"{name} is already released. Add --replace to release it differently.")
            _write_handout(course, old)
            return Released(old, new=False)
        draw = (old.record.draw if old else 0) + redraw
        challenge, seeds = registry.challenge(name), course.seeds.child(name).child(f"draw {draw}")
        draft = prepare(
            challenge,
            seeds,
            registry,
            rules=course.rules(name),
            data=data,
            live=live or bool(old and old.handout.manifest.live),
            templates=course.root / "templates",
        )
        problems = check_draft(draft, seeds, registry, data)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise GraderError("\n".join([f"{name} was not released:", *(f"- {error}" for error in errors)]))
        release = _freeze(course, draft, next(registry.origins(name)), draw)
        _write_handout(course, release, old)
        warm_up(course, release.record.bound)
    if old and old.test_checksum != release.test_checksum:
        message = "The test data has changed. Hand-ins that are already stored will be held."
        problems.append(Problem("warning", message, "Give the teams the new handout."))
    return Released(release, new=True, problems=tuple(problems))


def _freeze(course: Course, draft: Draft, origin: str, draw: int) -> Release:
    """The release exists from the moment that `current` names its folder."""
    challenge = draft.challenge
    files = {f"handout/{name}": content for name, content in draft.files.items()} | _private_files(draft)
    with blame(challenge, "the bound"):
        bound = (
            challenge.bound(draft.dataset, draft.schema.written(draft.baseline_predictions))
            if challenge.bound
            else None
        )
    record = storage.to_json(
        Record(
            origin=origin,
            draw=draw,
            margin=draft.margin,
            needs_plugin=bool(challenge.diagnostics or challenge.draw_row),
            bound=bound,
            files={name: storage.checksum(content) for name, content in files.items()},
        )
    )
    home, version = course.private / "releases" / challenge.name, storage.checksum(record)[:12]
    for name, content in (files | {RECORD: record}).items():
        storage.write(home / version / name, content)
    storage.write(home / "current", version + "\n")
    return Release.open(course, challenge.name)


def _private_files(draft: Draft) -> dict[str, bytes]:
    dataset, schema, layout = draft.dataset, draft.schema, draft.manifest.layout
    arrays = {
        "truth": draft.truth,
        "baseline": draft.baseline_predictions,
        "scored_rows": draft.scorer.rows,
        "public_rows": draft.public_rows,
    }
    files = {}
    with blame(draft.challenge, "storing the data"):
        if dataset.y_ideal is not None:
            arrays["ideal"] = encode(dataset.y_ideal, schema, "y_ideal")
        if dataset.X_spare is not None:
            arrays["spare/truth"] = encode(dataset.y_spare, schema, "y_spare", truth=True)
            spare = dataset.X_spare
            if dataset.id_column:
                # The same ids, so that one schema reads the predictions for both samples.
                spare = spare.assign(**{dataset.id_column: list(dataset.X_test[dataset.id_column])})
            files[f"spare/inputs/{layout.test}"] = data_files.test_file(spare, dataset, layout)
        if draft.challenge.draw_row and not layout.test.endswith(".npy"):
            arrays["test_inputs"] = inputs(dataset.X_test, dataset)
        files |= {f"{name}.npy": data_files.npy(array) for name, array in arrays.items() if array is not None}
    if draft.quiz:
        files["quiz_keys.json"] = json.dumps(draft.quiz.keys).encode()
    return files


def _write_handout(course: Course, release: Release, old: Release | None = None) -> None:
    folder, packed = course.handout(release.name), io.BytesIO()
    wanted = {name: release.read(name) for name in release.record.files if name.startswith("handout/")}
    files = {}
    with zipfile.ZipFile(packed, "w") as archive:
        for stored, content in sorted(wanted.items()):
            name = stored.removeprefix("handout/")
            # A bare ZipInfo has a fixed date, so the same release gives the same zip.
            entry = zipfile.ZipInfo(f"{release.name}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
            files[folder / name] = content
    files[folder.with_name(f"{release.name}.zip")] = packed.getvalue()
    for path, content in files.items():
        if not path.is_file() or path.read_bytes() != content:
            storage.write(path, content)
    for name in old.handout.manifest.files if old else ():
        if folder / name not in files:
            (folder / name).unlink(missing_ok=True)
