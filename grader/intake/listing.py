"""The files of a folder or an archive, listed without being read."""

import gzip
import lzma
import os
import shutil
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, cast

from ..files import File
from ..problems import Refusal

TARS = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar")
ARCHIVES = (*TARS, ".zip", ".gz")
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
JUNK = {
    *("__macosx", ".ipynb_checkpoints", "__pycache__", ".git", ".idea", ".vscode", ".virtual_documents"),
    *(".venv", "site-packages", "conda-meta", "node_modules", ".ds_store", "thumbs.db", "desktop.ini"),
}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
ENVIRONMENT_PARTS = {"bin", "lib", "lib64", "include", "share", "scripts", "etc", "library", "man", "ssl"}


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


def stem(name: str) -> str:
    """The name less its extension, a double one included."""
    if is_archive(name):
        suffix = next(suffix for suffix in ARCHIVES if name.lower().endswith(suffix))
        return (stem(name[:-3]) if suffix == ".gz" else name[: -len(suffix)]) or name
    return name.rpartition(".")[0] or name


def tidy(path: str) -> str:
    """One spelling for every system. What climbs out or is absolute stays so, to be refused."""
    text = unicodedata.normalize("NFC", path.encode(errors="replace").decode()).replace("\\", "/")
    return "/" * text.startswith("/") + "/".join(part for part in text.split("/") if part not in ("", "."))


def enclosing_folder(paths: Sequence[str]) -> str:
    """What all paths begin with, up to a slash. Empty if that would hide a path that climbs out."""
    first, last = (extreme(paths, default="").split("/")[:-1] for extreme in (min, max))
    shared = [one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))]
    return "" if {"", ".."} & set(shared) else "".join(part + "/" for part in shared)


def is_junk(name: str, in_environment: bool = False) -> bool:
    name = name.lower()
    if in_environment and (name in ENVIRONMENT_PARTS or name in ENVIRONMENT_MARKS):
        return True
    return name in JUNK or name.startswith(("._", "~$", ".~lock."))


def without_junk(files: Sequence[File]) -> list[File]:
    environments = {
        file.path[: file.path.index(mark)]
        for file in files
        for mark in ENVIRONMENT_MARKS
        if mark in file.path
    }

    def wanted(path: str) -> bool:
        folder = ""
        for part in path.split("/"):
            if is_junk(part, folder in environments):
                return False
            folder += part + "/"
        return True

    return [file for file in files if wanted(file.path)]


def list_folder(root: Path) -> list[File]:
    """Links are listed and never followed: one could lead to the hidden labels."""
    files, pending = [], [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            if not prefix:
                raise
            # Opening it raises the error again, within its own hand-in.
            files.append(File(prefix + "*", 0, partial(_open, folder)))
            continue
        in_environment = any(entry.name in ENVIRONMENT_MARKS for entry in entries)
        for entry in entries:
            if is_junk(entry.name, in_environment):
                continue
            path, status = prefix + tidy(entry.name), entry.stat(follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                pending.append((Path(entry), path + "/"))
            else:
                link = not stat.S_ISREG(status.st_mode)
                files.append(File(path, status.st_size, partial(_open, Path(entry)), link=link))
    # A link has no content, whoever asks for it.
    return sorted((_emptied(file) if file.link else file for file in files), key=lambda file: file.path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _emptied(file: File) -> File:
    return File(file.path, 0, File.of(file.path, b"").open, link=True)


def list_archive(archive: File, stack: ExitStack, max_bytes: int, max_entries: int) -> list[File]:
    """The entries stay readable until `stack` closes. Raises Refusal or one of DAMAGE."""
    stream = stack.enter_context(archive.open())
    if isinstance(stream, zipfile.ZipExtFile | tarfile.ExFileObject):
        # Every step back in a packed stream would unpack it again.
        packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(packed, stream)
        stream.seek(0)
    name, entries = archive.name.lower(), cast(Iterable[File], ())
    if name.endswith(".zip"):
        entries = without_junk(list(_zip_entries(stack.enter_context(zipfile.ZipFile(stream)))))
    elif name.endswith(TARS):
        entries = _tar_entries(stack.enter_context(tarfile.open(fileobj=stream, encoding="utf-8")))  # noqa: SIM115
    else:
        entries = [_gzip_entry(archive.name[:-3], stream, max_bytes)]
    files, size, counted = [], 0, 0
    for file in entries:
        files.append(file)
        size += file.size
        counted += not any(map(is_junk, file.path.split("/")))
        if size > max_bytes or counted > max_entries or len(files) > 10 * max_entries:
            raise too_large(size > max_bytes, archive.path)
    return without_junk(files)


def too_large(by_size: bool, location: str) -> Refusal:
    excess = "is larger than 2 GB when unpacked" if by_size else "has more than 50,000 files"
    return Refusal(f"The hand-in {excess}.", "Leave out data, models and environments.", location)


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        if entry.filename.endswith(("/", "\\")):
            continue
        try:
            modified = datetime(*entry.date_time)
        except ValueError:
            modified = None
        path = tidy(entry.filename if entry.flag_bits & 0x800 else _as_macos_means(entry.filename))
        file = File(path, entry.file_size, partial(_open_zipped, archive, entry), modified=modified)
        yield _emptied(file) if stat.S_ISLNK(entry.external_attr >> 16) else file


def _as_macos_means(name: str) -> str:
    """Finder writes UTF-8 names without the flag that says so."""
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise Refusal("The archive is encrypted.", "Pack it again without a password.", tidy(entry.filename))
    return archive.open(entry)


def _tar_entries(archive: tarfile.TarFile) -> Iterator[File]:
    for entry in archive:
        file = File(tidy(entry.name), entry.size, partial(archive.extractfile, entry))  # type: ignore[arg-type]
        if not entry.isdir():
            yield file if entry.isfile() else _emptied(file)


def _gzip_entry(name: str, stream: IO[bytes], max_bytes: int) -> File:
    def unpacked() -> IO[bytes]:
        stream.seek(0)
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))

    return File(name, unpacked().seek(max_bytes + 1), unpacked)
