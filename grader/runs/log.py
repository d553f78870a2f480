"""What the code prints, kept within a size."""

import re

_NOT_TEXT = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Log:
    """A log that keeps its beginning and its end, where the error is."""

    def __init__(self, limit_kb: int) -> None:
        self._half = limit_kb * 500
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - 2 * self._half) > 0:
            del self._kept[self._half : self._half + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n" if self._dropped else ""
        whole = self._kept[: self._half] + gap.encode() + self._kept[self._half :]
        return _NOT_TEXT.sub("", re.sub(r"\r\n?", "\n", whole.decode(errors="replace")))
