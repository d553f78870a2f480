"""Which parts of this machine a sandbox sees: a list of what is needed, never a whole prefix or checkout."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..environment import INSIDE, PACKAGE, Environment, reference_folder
from ..job import SandboxError

LENT = "/opt/grader"
"""Holds `grader.reference` for an environment that lacks this package."""

_SYSTEM = """
/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include /usr/local/bin /usr/local/lib
/bin /sbin /lib /lib64 /etc/ld.so.cache /etc/alternatives /etc/fonts /etc/matplotlibrc
"""


def runtime_mounts(
    environment: Environment, hidden: Iterable[Path], withheld: Sequence[str] = ()
) -> list[str]:
    """Arguments for bubblewrap. Everything keeps the path from which the fork server imported it."""
    with_grader = "grader" not in withheld
    needed = [
        *map(Path, _SYSTEM.split()),
        *(prefix / part for prefix in environment.prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")),
        *environment.libraries,
        *_link_chain(environment.python),
        *(environment.r.folders() if environment.r else ()),
        *((PACKAGE, reference_folder()) if with_grader and environment.has_grader else (INSIDE,)),
    ]
    arguments = arrange(needed, [*hidden, *_copies(withheld, environment)])
    if with_grader and not environment.has_grader:
        arguments += ["--ro-bind", str(INSIDE / "__init__.py"), f"{LENT}/grader/__init__.py"]
        arguments += ["--ro-bind", str(reference_folder()), f"{LENT}/grader/reference"]
    return arguments


def arrange(needed: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """Show what is `needed`, read-only, and cover whatever is `hidden` within it. The innermost wins."""
    sources = {place: path.resolve() for path in needed if path.exists() for place in (path, path.resolve())}
    secrets = {path.resolve() for path in hidden if path.exists()}
    if clash := secrets & set(sources.values()):
        raise SandboxError(
            f"Teams' code must not see {min(clash)}, but Python needs that very folder. "
            "Keep the course and the hand-ins in a folder of their own."
        )
    covers = {
        place / secret.relative_to(source): secret
        for place, source in sources.items()
        for secret in secrets
        if secret.is_relative_to(source)
    }
    arguments: list[str] = []
    sealing: list[str] = []
    visible: dict[Path, bool] = {}
    for place in sorted({*sources, *covers}):
        showing = next((visible[parent] for parent in place.parents if parent in visible), False)
        visible[place] = place not in covers
        if place not in covers and not showing:
            arguments += ["--ro-bind", str(sources[place]), str(place)]
        elif place in covers and showing and covers[place].is_dir():
            arguments += ["--tmpfs", str(place)]
            sealing += ["--remount-ro", str(place)]
        elif place in covers and showing:
            arguments += ["--ro-bind", os.devnull, str(place)]
    return arguments + sealing


def _copies(packages: Sequence[str], environment: Environment) -> Iterator[Path]:
    """Yield the places where these packages may be installed, also for the system's other Pythons."""
    prefixes = Path("/usr"), Path("/usr/local"), *environment.prefixes
    others = (folder for prefix in prefixes for folder in prefix.glob("lib*/python*/*-packages"))
    for folder in {*environment.libraries, *others} if packages else ():
        for name in packages:
            yield from (folder / name, *folder.glob(f"{name}.*"))


def _link_chain(path: Path) -> Iterator[Path]:
    yield path
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        yield path
