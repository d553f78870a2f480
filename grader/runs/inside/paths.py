"""Lets code that was written for the team's own computer, Kaggle or Colab find its files here.

It is a convenience. The protection is the sandbox.
"""

# This module replaces the functions that pathlib calls.
# ruff: noqa: PTH100, PTH103, PTH112, PTH113, PTH118, PTH119, PTH120

from __future__ import annotations

import builtins
import errno
import functools
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

redirected: list[str] = []
_DATA_FOLDER = re.compile("data|input|challenge|handout|desktop|download|document", re.IGNORECASE)
_SURELY_DATA = re.compile("data(sets?)?|inputs?|handout", re.IGNORECASE)
"""Only these are said to exist: code that finds a `processed_data` goes on to read what it cached there."""
_DOWNLOADED_AGAIN = re.compile(r" ?\(\d\)(?=\.\w+$)")
_real_stat, _real_listdir, _real_copy, _real_glob = os.stat, os.listdir, shutil.copyfile, Path.glob
_map: _PathMap | None = None


def _exists(path: str) -> bool:
    try:
        _real_stat(path)
    except (OSError, ValueError):
        return False
    return True


class _PathMap:
    def __init__(self, scratch: Path, orders: dict[str, Any]) -> None:
        work, data, copies = scratch / orders["work"], orders["data"], orders["copies"]
        home = (work / orders["steps"][-1]["path"]).parent
        self.scratch, self.home = os.path.join(scratch, ""), str(home)
        # Where the handout's folder of files lies: alone, or among files of the team.
        self.sealed, self.shared = (
            tuple(os.path.join(work / place, "") for place in orders[kind]) for kind in ("sealed", "shared")
        )
        self.data = {name.lower(): str(home / name) for name in data}
        self.data.update({path.rpartition("/")[2].lower(): str(home / name) for path, name in copies.items()})
        found = sorted(self._own_files(work), key=lambda path: (-len(path.parts), path))
        self.own = {path.name.lower(): str(path) for path in found}
        self.moved: dict[str, str] = {}
        self.stand_ins: set[str] = set()
        libraries = (os.path.join(prefix, "lib", "") for prefix in (sys.prefix, sys.base_prefix))
        self.system = (*map(os.path.normcase, libraries), "/dev/", "/proc/", "/sys/", "/etc/", "/usr/share/")

    def _own_files(self, folder: Path) -> Iterator[Path]:
        for path in map(folder.joinpath, _real_listdir(folder)):
            if not os.path.isdir(path):
                yield path
            elif os.path.join(path, "") not in self.sealed + self.shared and not path.is_symlink():
                yield from self._own_files(path)

    def _handed_out(self, full: str) -> str | None:
        """Find a path that leads through the handout's folder of files, or a missing file by its name."""
        parts = Path(full).parts
        endings = [parts[start + 1 :] for start, part in enumerate(parts) if part == "files"]
        endings += [parts[-2:], parts[-1:]] if "." in parts[-1] and not _exists(full) else []
        found = (os.path.join(place, *end) for place in self.sealed + self.shared for end in endings)
        return next(filter(_exists, found), None)

    def _refuse_change(self, full: str) -> None:
        """Do as the sandbox's mount does. Without one, the files are links to the team's own handout."""
        is_ours = full.startswith(self.shared) and os.path.isfile(full) and _real_stat(full).st_nlink > 1
        if is_ours or full.startswith(self.sealed):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), os.path.relpath(full, self.home))

    def _parts(self, path: str) -> tuple[str, str, bool]:
        """The absolute path, the file's name, and whether it lies in the scratch folder."""
        path = path.replace("\\", "/")
        drive = os.name != "nt" and re.match(r"[A-Za-z]:/", path)
        full = os.path.abspath(f"/{path}" if drive else path)
        return full, os.path.basename(full), os.path.join(full, "").startswith(self.scratch)

    def _is_system(self, path: str, full: str) -> bool:
        return path == os.devnull or os.path.normcase(full).startswith(self.system)

    def probe(self, path: str) -> str:
        full, name, inside = self._parts(path)
        if full in self.moved:
            return self.moved[full]
        if inside and _exists(full):
            return path if _exists(path) else full
        if self._is_system(path, full):
            return path
        # Under `validate --run` the team's own test file exists too, and is not the one to predict.
        found = self.data.get(name.lower()) or self.data.get(_DOWNLOADED_AGAIN.sub("", name.lower()))
        found = found or (None if inside else self._handed_out(full))
        return found or (path if _exists(path) else self.own.get(name.lower(), path))

    def status(self, path: str) -> str:
        """Map a path for `stat`. A data folder is said to exist: code checks for it, and few hand it in."""
        found, (full, name, inside) = self.probe(path), self._parts(path)
        if not _SURELY_DATA.fullmatch(name) or _exists(found) or self._is_system(path, full):
            return found
        if not inside:
            return self.home
        os.makedirs(full)  # Told that it is there, the code may save into it.
        self.stand_ins.add(full)
        return full

    def read(self, path: str) -> str:
        found = self.probe(path)
        # Only when it is opened: code that asks for `resized/files/a.png` may be about to make that.
        if (self.sealed or self.shared) and not _exists(found):
            found = self._handed_out(self._parts(path)[0]) or found
        if (
            found != path
            and found not in self.moved.values()
            and len(redirected) < 100
            and path[:200] not in redirected
        ):
            redirected.append(path[:200])
        return found

    def update(self, path: str) -> str:
        self._refuse_change(self._parts(found := self.read(path))[0])
        return found

    def write(self, path: str) -> str:
        full, name, inside = self._parts(path)
        if self._is_system(path, full):
            return path
        if inside:
            self._refuse_change(full)
            os.makedirs(os.path.dirname(full), exist_ok=True)
            return path if "\\" not in path else full
        return self.moved.setdefault(full, os.path.join(self.home, name))

    def existing(self, path: str) -> str:
        """Map a path for removing, renaming and the like, which must never reach the team's real files."""
        full, name, inside = self._parts(path)
        self._refuse_change(full)
        return path if inside or self._is_system(path, full) else os.path.join(self.home, name)

    def folder(self, path: str) -> str:
        """Map a folder to the working one if it is missing, and lay elsewhere or may have held the data."""
        full, name, inside = self._parts(path)
        if full in self.stand_ins and not _real_listdir(full):
            return self.home
        if not (inside and _exists(full)) and (found := self._handed_out(full)):
            return found
        if (
            not _exists(full)
            and not self._is_system(path, full)
            and (not inside or _DATA_FOLDER.search(name))
        ):
            return self.home
        return path if "\\" not in path else full

    def new_working_folder(self, path: str) -> str:
        return self.folder(path) if self._parts(path)[2] else self.home

    def new_folder(self, path: str) -> str:
        """Map an outside folder to a harmless place for `mkdir`. Its files go to the working folder."""
        full, _, inside = self._parts(path)
        if inside or self._is_system(path, full):
            return path
        return os.path.join(self.scratch, ".tmp", os.urandom(8).hex())


class _Rerouted:
    """Calls a function with mapped paths. A closure would turn into a method where a class keeps `open`."""

    def __init__(self, function: Callable[..., Any], *rules: str) -> None:
        functools.update_wrapper(self, function)
        self._function, self._rules = function, rules

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not args and "file" in kwargs:
            args = (kwargs.pop("file"),)
        if _map is None or any(value is not None for key, value in kwargs.items() if key.endswith("dir_fd")):
            return self._function(*args, **kwargs)
        changed = list(args)
        for position, (rule, given) in enumerate(zip(self._rules, args)):  # noqa: B905
            if isinstance(given, (str, os.PathLike)) and isinstance(path := os.fspath(given), str) and path:
                if rule == "open":
                    mode = args[1] if len(args) > 1 else kwargs.get("mode", "r")
                    rule = "write" if set(mode) & set("wax") else "update" if "+" in mode else "read"
                changed[position] = getattr(_map, rule)(path)
        return self._function(*changed, **kwargs)

    def __reduce__(self) -> str:
        return self._function.__name__


def _copy_file(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    """Copy between the mapped paths. shutil's own would refuse two that both lead to the data file."""
    if _map is None:
        return _real_copy(src, dst, follow_symlinks=follow_symlinks)
    source, target = _map.read(os.fsdecode(src)), _map.write(os.fsdecode(dst))
    if os.path.abspath(source) != os.path.abspath(target):
        with Path(source).open("rb") as original, Path(target).open("wb") as copy:
            shutil.copyfileobj(original, copy)
    return dst


def _glob(folder: Path, *args: Any, **kwargs: Any) -> Any:
    """Search the mapped folder. pathlib's own would find that the folder is missing, and not list it."""
    return _real_glob(Path(_map.folder(str(folder))) if _map else folder, *args, **kwargs)


def _glob_below(folder: Path, pattern: Any, **kwargs: Any) -> Any:
    return _glob(folder, os.path.join("**", pattern), **kwargs)


def install() -> None:
    """Wrap the file functions, idle until `activate`. Call it before imports: some libraries keep `open`."""
    builtins.open = io.open = _Rerouted(io.open, "open")
    shutil.copyfile = _copy_file
    Path.glob, Path.rglob = _glob, _glob_below  # type: ignore[method-assign, assignment]
    for module, names, rules in (
        (os, "stat", ["status"]),
        (os.path, "exists isfile isdir", ["status"]),
        (os, "listdir scandir", ["folder"]),
        (os, "chdir", ["new_working_folder"]),
        (os, "mkdir", ["new_folder"]),
        (os, "remove unlink chmod utime", ["existing"]),
        (os, "rename replace", ["existing", "write"]),
    ):
        for name in names.split():
            original = getattr(module, name)
            rerouted = _Rerouted(original, *rules)
            setattr(module, name, rerouted)
            for able in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks:
                if original in able:
                    able.add(rerouted)


def activate(scratch: Path, orders: dict[str, Any]) -> None:
    global _map
    _map = _PathMap(scratch, orders)


def known_files() -> dict[str, dict[str, str]]:
    """Return where the data and the team's own files lie, by their names in lower case."""
    assert _map
    return {"data": _map.data, "own": _map.own}
