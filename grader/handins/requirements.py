"""The handout's requirements.txt: the versions of the libraries with which teams' code is run."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..util.files import File
from ..util.problems import Problem
from ..util.text import decode

REQUIREMENTS = "requirements.txt"
_LIBRARIES = """
numpy pandas scipy scikit-learn matplotlib seaborn statsmodels polars pyarrow pillow scikit-image networkx
xgboost lightgbm catboost imbalanced-learn torch torchvision tensorflow keras jax transformers nltk
"""
PACKAGE_NAMES = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "imblearn": "imbalanced-learn",
    "PIL": "pillow",
}
"""Of the libraries that are imported under another name."""
_HEADING = "# Your code is run with these libraries"
_PIN = re.compile(r"^([\w-]+)==(\d[\w.]{0,30})", re.MULTILINE)
_MAX_BYTES = 10_000


def requirements_text(python: str, versions: Mapping[str, str]) -> str:
    # A build's own label, as in 2.5.1+cpu, is nothing that pip could find.
    pins = "".join(f"{name}=={version.partition('+')[0]}\n" for name, version in versions.items())
    return f"{_HEADING}, on Python {python}.\n# To get the same: pip install -r {REQUIREMENTS}\n{pins}"


def installed_versions(folders: Sequence[object] = sys.path) -> dict[str, str]:
    """Return the versions of the usual libraries in these folders, without importing them."""
    from importlib import metadata

    path = list(map(str, folders))
    found = {
        name: next(iter(metadata.distributions(name=name, path=path)), None) for name in _LIBRARIES.split()
    }
    return {name: library.version for name, library in found.items() if library and library.version}


def is_from_handout(file: File) -> bool:
    """Whether it is the handout's file, of whichever date, and not a list that the team has made."""
    is_candidate = file.name == REQUIREMENTS and file.size <= _MAX_BYTES and not file.link
    return is_candidate and decode(file.read()).startswith(_HEADING)


def compare_versions(handout: Path) -> list[Problem]:
    """Name the libraries of this Python that differ from the course's by more than a patch."""
    path = handout / REQUIREMENTS
    if not path.is_file() or not is_from_handout(file := File.on_disk(path)):
        return []
    ours = installed_versions()
    differing = [
        f"{name} {version} (here {ours[name]})"
        for name, version in _PIN.findall(decode(file.read()))
        if ours.get(name, version).split(".")[:2] != version.split(".")[:2]
    ]
    message = f"The course runs your code with other versions: {', '.join(differing)}."
    hint = f"To try it with those, run `pip install -r {REQUIREMENTS}`."
    return [Problem("note", message, hint, REQUIREMENTS)] if differing else []
