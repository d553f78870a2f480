"""Putting a release in force, and writing its handout as a folder and a zip."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..model.handout import MANIFEST
from ..util import storage
from ..util.staging import NOTICE, Staging


def put_in_force(course: Course, release: Release) -> None:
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
