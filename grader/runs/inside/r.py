"""Runs R in a process of its own, through `r.R`."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path

from . import paths, seeds, shims
from .failures import Failed
from .step import Step


def run(step: Step) -> None:
    # R has no reader for JSON, so the two sides talk through a folder of text files.
    folder = Path(tempfile.mkdtemp())

    def write(name: str, *lines: object) -> None:
        (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def read(name: str) -> list[str]:
        file = folder / name
        return file.read_bytes().decode(errors="replace").splitlines() if file.exists() else []

    for number, source in step.cells:
        write(f"cell-{number}", source)
    write("cells", *(number for number, _ in step.cells))
    write("tolerated", *step.tolerated)
    write("settings", step.path, step.seed, step.place_file, step.work.parent.as_posix())
    for name, places in paths.known_files().items():
        write(name, *(text for pair in places.items() for text in pair))
    driver = Path(__file__).with_suffix(".R")
    status = subprocess.call(["Rscript", str(driver), str(folder)], stdin=subprocess.DEVNULL)
    shims.skipped += read("skipped")
    paths.redirected += dict.fromkeys(read("redirected"))
    seeds.note(read("draws"))
    if failure := read("failure"):
        location, line, module, *message = failure
        text = " ".join(message)[:500]
        kind = "MemoryError" if text.startswith("cannot allocate") else "Error"
        raise Failed(
            {
                "kind": kind,
                "message": text,
                "location": location,
                "line": int(line),
                "package": module or None,
            }
        )
    if status:
        os._exit(abs(status))
