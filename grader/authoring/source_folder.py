"""An author's folder: its files with their checksums, and without litter."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import IO

from ..course.file_store import LISTING, read_listing
from ..course.folder import SETTINGS
from ..handins.listing import is_junk
from ..model.data_folder import DataFile, Digest
from ..model.dataset import Files
from ..util.metadata import CHUNK, without_metadata
from ..util.problems import GraderError

MAX_FILES = 1_000_000


def read_files(given: Files) -> Mapping[str, DataFile]:
    """Return the files of a folder, of a stored one, or of a plugin's mapping, by their names."""
    if isinstance(given, Mapping):
        return {name: _described(name, source) for name, source in given.items()}
    if (folder := Path(given).absolute()).suffix == LISTING:
        return read_listing(folder)
    if not folder.is_dir():
        raise GraderError(f"There is no folder {folder}. Restore it, or correct the challenge.")
    paths = {}
    for name, path in _walk(root := folder.resolve(), root, ""):
        paths[name] = path
        if len(paths) > MAX_FILES:
            raise GraderError(f"{folder} has more than {MAX_FILES:,} files. Use a part of them.")
    if not paths:
        raise GraderError(f"{folder} has no files.")
    return read_files(dict(sorted(paths.items())))


def digest_of(chunks: Iterable[bytes]) -> Digest:
    read, size = hashlib.sha256(), 0
    for chunk in chunks:
        read.update(chunk)
        size += len(chunk)
    return Digest(read.hexdigest(), size)


def _walk(root: Path, folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    if (folder / "secret").exists() and (folder.parent / SETTINGS).exists():
        raise GraderError(f"{root} holds the private files of a course. Name a folder with only the data.")
    for entry in list(os.scandir(folder)):
        path = folder / entry.name
        if entry.name.startswith(".") or entry.name == "Icon\r" or is_junk(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(root, path, f"{prefix}{entry.name}/")
        elif entry.is_file() and (not entry.is_symlink() or path.resolve().is_relative_to(root)):
            yield prefix + entry.name, path
        else:
            # It could lead to anything on this machine, the hidden labels included.
            raise GraderError(
                f"{path} is neither a file nor a link to a file within {root}. "
                "Delete it, or put a copy in its place, as `cp -rL` does for a whole folder."
            )


def _described(name: str, source: Path | str | bytes | DataFile) -> DataFile:
    if isinstance(source, DataFile):
        return source
    if isinstance(source, bytes):
        return DataFile(name, *_digests(io.BytesIO(source)), source)
    status = (path := Path(source).absolute()).stat()
    digests = _digests_at(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return DataFile(name, *digests, path, status.st_mtime)


@cache
def _digests_at(path: str, *state: int) -> tuple[Digest, Digest]:
    """Read a file once while its `state` lasts, though the checks load a data set three times."""
    with Path(path).open("rb") as stream:
        return _digests(stream)


def _digests(stream: IO[bytes]) -> tuple[Digest, Digest]:
    return digest_of(iter(partial(stream.read, CHUNK), b"")), digest_of(without_metadata(stream))
