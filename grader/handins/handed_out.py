"""Recognising the handout's pictures, sound or text where a team hands them in with its work."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..course.file_store import TIME
from ..model.data_folder import Digest, FolderSummary
from ..model.handout import Handout
from ..util.files import File

DAY = 86_400
COPIES = 4
"""How often a hand-in may hold the folder for free. The handout's zip counts twice: packed and unpacked."""


@dataclass(frozen=True, eq=False)
class HandedOut:
    """The files of a handout's folder, also of the course's earlier handouts. The course has them all."""

    handout: Handout

    @property
    def free_bytes(self) -> int:
        """What a hand-in may have beyond its limits, in such files."""
        return COPIES * max((summary.packed_size for summary in self._summaries), default=0)

    @property
    def free_files(self) -> int:
        return COPIES * max((summary.count for summary in self._summaries), default=0)

    def may_be_copy(self, file: File) -> bool:
        """Tell from its path and its size, without reading it."""
        return not file.link and any(digest.size == file.size for digest in self._at(file.path))

    def is_untouched(self, file: File, folder: Path) -> bool:
        """Tell a copy by its date too, which unpacking keeps but for the time zone. Teams wait for this."""
        with suppress(FileNotFoundError):  # A listed name is tidied, and may be spelt otherwise on disk.
            return self.may_be_copy(file) and abs((folder / file.path).stat().st_mtime - TIME) < DAY
        return False

    def is_copy(self, file: File) -> bool:
        with file.open() as stream:
            read = hashlib.sha256()
            while chunk := stream.read(1 << 20):
                read.update(chunk)
        return Digest(read.hexdigest(), file.size) in self._at(file.path)

    def _at(self, path: str) -> list[Digest]:
        return [digest for each in self._handouts if (digest := each.data_file_at(path))]

    @cached_property
    def _handouts(self) -> list[Handout]:
        has_folder = self.handout.manifest.data_folder
        return [self.handout, *map(Handout.open, self.handout.earlier)] if has_folder else []

    @cached_property
    def _summaries(self) -> list[FolderSummary]:
        return [each.manifest.data_folder for each in self._handouts if each.manifest.data_folder]
