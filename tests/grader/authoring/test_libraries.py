"""The handout's requirements.txt."""

import shutil
import subprocess
import sys
import zipfile

import numpy as np

from grader.authoring.releasing import release_challenge
from grader.course.folder import Course
from grader.course.release import Release

CODE = "import numpy"


def test_an_upgrade_renews_the_list_and_changes_no_release(toy, monkeypatch):
    before = Release.open(toy, "toy")
    assert f"numpy=={np.__version__}\n" in (toy.handout("toy") / "requirements.txt").read_text("utf-8")
    monkeypatch.setattr("grader.authoring.libraries.installed_versions", lambda: {"torch": "9.1+cpu"})
    assert release_challenge(toy, "toy").problems == ()
    assert release_challenge(toy, "toy", replace=True).release.folder == before.folder
    with zipfile.ZipFile(toy.handout("toy").with_suffix(".zip")) as archive:
        assert archive.read("toy/requirements.txt").endswith(b"\ntorch==9.1\n")


def test_the_versions_are_those_of_the_courses_python(toy):
    (toy.root / "course.toml").write_text('[challenges.toy]\npython = "env"', encoding="utf-8")
    course = Course(toy.root)
    assert "could not be written" in release_challenge(course, "toy").problems[0].message
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", toy.root / "env"], check=True)
    (packages,) = toy.root.glob("env/lib/*/site-packages")
    (packages / "scikit_learn-0.1.dist-info").mkdir()
    (packages / "scikit_learn-0.1.dist-info/METADATA").write_text("Version: 0.1", encoding="utf-8")
    release_challenge(course, "toy")
    lines = (toy.handout("toy") / "requirements.txt").read_text("utf-8").splitlines()
    assert lines[2:] == ["scikit-learn==0.1"]


def test_validate_compares_and_packs_no_copy(toy, grade, tmp_path, monkeypatch):
    folder = shutil.copytree(toy.handout("toy"), tmp_path / "laptop")
    monkeypatch.chdir(folder)
    (folder / "model.py").write_text(CODE, encoding="utf-8")
    np.savetxt("predictions.csv", np.arange(400) % 2)
    assert "other versions" not in grade("validate").output
    listed = folder / "requirements.txt"
    listed.write_text(listed.read_text("utf-8").replace(f"numpy=={np.__version__}", "numpy==1.2.3"), "utf-16")
    result = grade("validate", "--pack")
    assert result.exit_code == 0
    assert f"numpy 1.2.3 (here {np.__version__})" in " ".join(result.output.split())
    assert "requirements.txt" not in zipfile.ZipFile("hand-in.zip").namelist()
    listed.write_text("numpy==1.2.3\n", encoding="utf-8")
    assert "other versions" not in grade("validate", "--pack").output
    assert "requirements.txt" in zipfile.ZipFile("hand-in.zip").namelist()
