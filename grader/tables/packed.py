"""A table that comes as a .gz file, or as the only file of a .zip."""

import gzip
import io
import lzma
import zipfile
import zlib
from contextlib import suppress

from ..util.problems import Refusal
from .limits import Limits

_DAMAGE = OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile


def unpacked(data: bytes, limits: Limits) -> bytes:
    """Return the table inside the archive, or the same bytes if they are none. A workbook is none."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.size + 1)
        elif data.startswith(b"PK\x03\x04"):
            with suppress(zipfile.BadZipFile):  # It may be a workbook, whose reader tells of the damage.
                data = _only_file(zipfile.ZipFile(io.BytesIO(data)), limits) or data
    except _DAMAGE:
        message = "The archive is damaged, or has a password."
        raise Refusal(message, "Give the table unpacked.", limits.path) from None
    limits.require_size(len(data))
    return data


def _only_file(archive: zipfile.ZipFile, limits: Limits) -> bytes | None:
    """Return the archive's file, or None if the archive is a spreadsheet program's document."""
    names = archive.namelist()
    if any(name == "mimetype" or name.endswith((".xml", ".iwa")) for name in names):
        return None
    files = [name for name in names if not name.endswith(("/", ".DS_Store")) and "__MACOSX/" not in name]
    if len(files) != 1:
        raise Refusal(f"The zip holds {len(files):,} files.", "Unpack it, and give one table.", limits.path)
    entry = archive.getinfo(files[0])
    limits.require_size(entry.file_size)
    # zipfile unpacks the other methods without a bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("The zip is packed in a way that is not read.", "Give the table unpacked.", limits.path)
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)
