"""The time and the memory of a challenge with many pictures, from `grade new` to grading.

python benchmarks/files.py [--pictures 50000]

It needs four times the pictures' size in the temporary folder, and deletes all of it.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

CLASSES, SIDE, TEAMS = 10, 216, 20
SCRIPT = """\
import pandas as pd
test = pd.read_csv("test.csv")
test["label"] = [len(open(path, "rb").read()) % 10 for path in test["file"]]
test[["id", "label"]].to_csv("predictions.csv", index=False)
"""


def draw(folder: Path, pictures: int) -> None:
    """Write JPEGs of about 40 kB: noise, on a colour that depends on the class."""
    rng = np.random.default_rng(0)
    noise = rng.integers(-45, 45, (2 * SIDE, 2 * SIDE, 3), dtype=np.int16)
    colours = rng.integers(90, 160, (CLASSES, 3))
    for number in range(pictures):
        label, (top, left) = number % CLASSES, rng.integers(SIDE, size=2)
        colour = (colours[label] + rng.normal(0, 10, 3)).clip(45, 210).astype(np.int16)
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        pixels = (noise[top : top + SIDE, left : left + SIDE] + colour).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{label}/{number}.jpg", quality=96, comment=f"class {label}")


def measure(title: str, folder: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{title} failed.")
    seconds = f"{time.monotonic() - start:6.1f} s, {used.ru_utime + used.ru_stime:6.1f} s of processor"
    print(f"{title:<44}{seconds}, {used.ru_maxrss / 1024:5.0f} MB, load {os.getloadavg()[0]:.1f}", flush=True)


def gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def release(source: Path, course: Path) -> None:
    measure("grade init", source.parent, "init", course)
    measure("grade new --folders", course, "new", "big", "--folders", source)
    shutil.rmtree(source)
    measure("grade release", course, "release", "big")


def grade(course: Path) -> None:
    print(f"private/ has {gigabytes(course / 'private'):.2f} GB.", flush=True)
    (hand_ins := course / "submissions").mkdir()
    for team in range(TEAMS):
        shutil.copy(course / "handouts/big/sample_predictions.csv", hand_ins / f"team{team}.csv")
    measure(f"grade, {TEAMS} prediction files", course, "big", hand_ins)
    work = (course / "handouts/big").rename(course.with_name("work"))
    (work / "main.py").write_text(SCRIPT, encoding="utf-8")
    subprocess.run([sys.executable, "main.py"], cwd=work, check=True)
    measure("grade validate, in the handout", work, "validate")
    work.rename(hand_ins / "everything")
    measure("grade, with the whole handout handed in", course, "big", hand_ins)
    (hand_ins / "everything/files").rename(course.with_name("files"))
    measure("grade --run, one script that reads the files", course, "big", hand_ins, "--run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=50_000)
    pictures = parser.parse_args().pictures
    with tempfile.TemporaryDirectory() as scratch:
        source, course = Path(scratch, "pictures"), Path(scratch, "course")
        draw(source, pictures)
        print(f"{pictures:,} pictures have {gigabytes(source):.2f} GB.", flush=True)
        release(source, course)
        grade(course)


if __name__ == "__main__":
    main()
