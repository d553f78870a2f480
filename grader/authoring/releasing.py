"""Checking a challenge, freezing it, and writing its handout."""

import io
import json
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..course import data_files
from ..course.folder import Course
from ..course.release import RECORD, Record, Release
from ..model.handout import MANIFEST
from ..registry import Registry
from ..reports.caching import warm_up
from ..teams.register import current_register
from ..util import storage
from ..util.problems import GraderError, Problem, errors
from ..util.staging import NOTICE, Staging
from .baseline import encode, inputs
from .draft import Draft, blame, next_draft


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
            _put_in_force(course, old)
            return Released(old, new=False, problems=tuple(_record_teams(course, name)))
        from .checks import check_draft  # It loads pandas.

        draft, seeds, draw = next_draft(course, name, registry, redraw=redraw, data=data, live=live)
        problems = check_draft(draft, seeds, registry, data)
        if faults := errors(problems):
            raise GraderError("\n".join([f"{name} was not released:", *(f"- {fault}" for fault in faults)]))
        release = _freeze(course, draft, next(registry.origins(name)), draw)
        warm_up(course, release.record.bound)
        _put_in_force(course, release)
        problems += _record_teams(course, name)
    if old and old.test_checksum != release.test_checksum:
        message = "The test data has changed. Hand-ins that are already stored will be held."
        problems.append(Problem("warning", message, "Give the teams the new handout."))
    return Released(release, new=True, problems=tuple(problems))


def _record_teams(course: Course, name: str) -> list[Problem]:
    """Give the challenge today's teams, and return the questions that they raise for the other challenges."""
    try:
        with current_register(course) as register:
            return register.questions()
    except (GraderError, OSError, sqlite3.Error) as error:
        hint = f"Fix that, and run `grade release {name}` again."
        return [Problem("warning", f"The teams of {name} are not recorded: {str(error).rstrip('.')}.", hint)]


def _freeze(course: Course, draft: Draft, origin: str, draw: int) -> Release:
    """The folder appears whole, and does not count until `current` names it."""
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
    files[RECORD] = record
    with Staging(home) as staged:
        for name, content in files.items():
            staged.add(f"{version}/{name}", content, last=True, durable=True)
        for name in [f"{version}/{name}" for name in files] if (home / version).exists() else [version]:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            staged.put(name)
    return Release(home / version, storage.from_json(Record, home / version / RECORD))


def _private_files(draft: Draft) -> dict[str, bytes]:
    dataset, schema, layout = draft.dataset, draft.schema, draft.manifest.layout
    arrays = {
        "truth": draft.truth,
        "baseline": draft.baseline_predictions,
        "baselines": list(draft.named_predictions.values()) or None,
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


def _put_in_force(course: Course, release: Release) -> None:
    """Name the release in `current`, and write its handout.

    The zip and the manifest are away while anything else changes: where they exist, they are current.
    """
    name, files = release.name, _handout_files(release)
    seals, notice = (f"{name}/{MANIFEST}", f"{name}.zip"), f"{name}/{NOTICE}"
    with Staging(course.handout(name).parent) as handouts, Staging(release.folder.parent) as home:
        home.add("current", release.folder.name + "\n", last=True, durable=True)
        for path in *seals, *_outdated(handouts.folder, release):
            handouts.remove(path)
        for path, content in files.items():
            if path in seals or _checksum(handouts.folder / path) != storage.checksum(content):
                handouts.add(path, content, last=path in seals, durable=True)
        with ExitStack() as undo:
            handouts.move_in(undo, notice, f"grade release {name}")
            try:
                home.put("current")
            finally:
                if not home.is_waiting("current"):
                    undo.pop_all()
        for path in seals:
            handouts.put(path)
        (handouts.folder / notice).unlink()


def _handout_files(release: Release) -> dict[str, bytes]:
    """By their paths in `handouts/`."""
    stored = sorted(name for name in release.record.files if name.startswith("handout/"))
    files = {release.name + name.removeprefix("handout"): release.read(name) for name in stored}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in files.items():
            # A bare ZipInfo has a fixed date, so the same release gives the same zip.
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return files | {f"{release.name}.zip": packed.getvalue()}


def _outdated(handouts: Path, release: Release) -> Iterator[str]:
    """The files that only other releases have, unless the instructor has changed them."""
    for other in release.folder.parent.glob("*/handout"):
        for file in other.rglob("*"):
            name = file.relative_to(other).as_posix()
            if file.is_file() and f"handout/{name}" not in release.record.files:
                path = f"{release.name}/{name}"
                if _checksum(handouts / path) == _checksum(file):
                    yield path


def _checksum(path: Path) -> str | None:
    return storage.checksum(path.read_bytes()) if path.is_file() else None
