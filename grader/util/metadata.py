"""Pictures and sound without their titles, comments and dates. Pixels and samples stay bit for bit."""

import io
import struct
import warnings
from collections.abc import Iterator
from typing import IO, Literal

CHUNK = 1 << 20
Piece = range | bytes
"""A stretch of the file to keep, or bytes that take the place of one."""

# JFIF, a colour profile and Adobe's colour transform are needed to decode a JPEG.
JPEG_KEPT = {0xE0: b"JFIF", 0xE2: b"ICC_PROFILE", 0xEE: b"Adobe"}
PNG_KEPT = {b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"acTL", b"fcTL", b"fdAT"}
SOUND_KEPT = {b"fmt ", b"fact", b"data", b"FVER", b"COMM", b"SSND"}
ORIENTATION = 0x0112


def without_metadata(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield a JPEG, PNG, WAV, AIFF, FLAC or MP3 file without metadata, and any other file as it is."""
    for piece in _kept(stream):
        if isinstance(piece, bytes):
            yield piece
            continue
        for start in piece[::CHUNK]:
            yield _read(stream, start, min(CHUNK, piece.stop - start))


def metadata_of(stream: IO[bytes]) -> bytes:
    """Return what `without_metadata` leaves out, or the beginning of each part of that."""
    kept = [piece for piece in _kept(stream) if isinstance(piece, range)]
    starts, stops = [0, *(piece.stop for piece in kept)], [*(piece.start for piece in kept), _size(stream)]
    gaps = (range(start, stop)[:4000] for start, stop in zip(starts, stops, strict=True))
    return b"\0".join(_read(stream, gap.start, len(gap)) for gap in gaps if gap)


def _kept(stream: IO[bytes]) -> list[Piece]:
    try:
        return list(_pieces(stream, _size(stream)))
    except (ValueError, struct.error):  # It only begins like such a file, or is damaged.
        return [range(_size(stream))]


def _pieces(stream: IO[bytes], size: int) -> Iterator[Piece]:
    head = _read(stream, 0, 12)
    if head.startswith(b"\xff\xd8\xff"):
        return _jpeg(stream, size)
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return _png(stream)
    if head[:4] + head[8:] in (b"RIFFWAVE", b"FORMAIFF", b"FORMAIFC"):
        return _wav_or_aiff(stream, size, head)
    if head.startswith(b"fLaC\0"):
        return _flac(stream, size)
    if head[:4] in (b"ID3\2", b"ID3\3", b"ID3\4") or head[:2] in (b"\xff\xfb", b"\xff\xf3"):
        return _mp3(stream, size, head)
    return iter([range(size)])


def _jpeg(stream: IO[bytes], size: int) -> Iterator[Piece]:
    yield range(at := 2)
    while True:
        lead, marker, length = struct.unpack(">BBH", _read(stream, at, 4))
        if lead != 0xFF or length < 2:
            raise ValueError
        if marker == 0xDA:  # The pixels begin.
            yield range(at, size)
            return
        if marker == 0xFF:  # Padding.
            at += 1
            continue
        is_metadata = 0xE0 <= marker <= 0xEF or marker == 0xFE
        content = stream.read(length - 2)
        if not is_metadata or (marker in JPEG_KEPT and content.startswith(JPEG_KEPT[marker])):
            yield range(at, at + 2 + length)
        elif content.startswith(b"Exif\0\0"):
            yield _orientation_alone(content)
        at += 2 + length


def _orientation_alone(content: bytes) -> bytes:
    """Return an Exif segment that only says which way is up, or none for an upright picture."""
    from PIL import Image

    given, kept = Image.Exif(), Image.Exif()
    try:
        with warnings.catch_warnings(action="ignore"):
            given.load(content)
            orientation = given.get(ORIENTATION)
    except (SyntaxError, struct.error):
        return b""
    if orientation not in range(2, 9):
        return b""
    kept[ORIENTATION] = orientation
    return b"\xff\xe1" + struct.pack(">H", len(packed := kept.tobytes()) + 2) + packed


def _png(stream: IO[bytes]) -> Iterator[Piece]:
    yield range(at := 8)
    name = b""
    while name != b"IEND":
        length, name = struct.unpack(">I4s", _read(stream, at, 8))
        if name[:1].isupper() or name in PNG_KEPT:  # A capital marks what every decoder needs.
            yield range(at, at + 12 + length)
        at += 12 + length


def _wav_or_aiff(stream: IO[bytes], size: int, head: bytes) -> Iterator[Piece]:
    order: Literal["little", "big"] = "little" if head.startswith(b"RIFF") else "big"
    at, kept = 12, {}
    while at + 8 <= size:
        header = _read(stream, at, 8)
        length = int.from_bytes(header[4:], order)
        if header[:4] in SOUND_KEPT:
            kept[header[:4]] = range(at, min(size, at + 8 + length + length % 2))
        at += 8 + length + length % 2
    # A recorder that was cut off leaves a length of zero before its samples.
    if len(kept.get(b"data") or kept.get(b"SSND") or ()) <= 8 or size >= 1 << 32:
        raise ValueError
    yield head[:4] + (4 + sum(map(len, kept.values()))).to_bytes(4, order) + head[8:]
    yield from kept.values()


def _flac(stream: IO[bytes], size: int) -> Iterator[Piece]:
    """Keep the first block, which describes the stream, and mark it as the last."""
    at, is_last = 4, False
    while not is_last:
        (header,) = struct.unpack(">I", _read(stream, at, 4))
        at, is_last = at + 4 + (header & 0xFFFFFF), bool(header >> 31)
    yield from (b"fLaC\x80", range(5, 42), range(at, size))


def _mp3(stream: IO[bytes], size: int, head: bytes) -> Iterator[Piece]:
    """Leave out the ID3 tags at both ends."""
    start = 0
    if head.startswith(b"ID3"):
        flags, *digits = struct.unpack("5B", head[5:10])
        start = (20 if flags & 16 else 10) + sum(digit << 7 * n for n, digit in enumerate(reversed(digits)))
    if start >= size:
        raise ValueError
    yield range(start, size - 128 if size > 128 and _read(stream, size - 128, 3) == b"TAG" else size)


def _size(stream: IO[bytes]) -> int:
    return stream.seek(0, io.SEEK_END)


def _read(stream: IO[bytes], start: int, length: int) -> bytes:
    stream.seek(start)
    return stream.read(length)
