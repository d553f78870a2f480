import io
import re
import shutil
import zipfile

import pytest

from grader import Course, Figure, grade
from grader.teams.register import open_register
from grader.web.app import create_app


@pytest.fixture
def work(pets, tmp_path, monkeypatch):
    """A team's handout with its predictions, a file of its own among the pictures, and the handout's zip."""
    monkeypatch.setattr("grader.handins.unpacking.MAX_ENTRIES", 50)
    folder = shutil.copytree(pets.handout, tmp_path / "submissions/herons")
    shutil.copy(pets.handout.with_suffix(".zip"), folder)
    (folder / "predictions.csv").write_text("\n".join(pets.true_labels()), encoding="utf-8")
    (folder / "files/features.bin").write_bytes(b"ours")
    edited = folder / pets.rows("train")["file"][0]
    edited.write_bytes(edited.read_bytes()[::-1])
    return folder


def kept_among_the_pictures(course):
    with open_register(Course(course.root)) as register:
        (attempt,) = register.records("pets").attempts.values()
    return {file.path.rpartition("/")[2] for file in attempt.content.files if "files/" in file.path}


@pytest.mark.parametrize("form", [None, "zip", "gztar"])
def test_the_whole_handout_is_taken_and_only_what_is_new_is_kept(pets, work, form):
    if form:
        shutil.make_archive(work, form, work)
        shutil.rmtree(work)
    (team,) = grade(Course(pets.course.root), "pets", [work.parent]).results.teams
    assert (team.status, team.score) == ("passed", 1)
    assert kept_among_the_pictures(pets.course) == {"features.bin", pets.rows("train")["id"][0] + ".png"}


def test_validate_packs_no_picture_of_the_handout(pets, work, monkeypatch):
    monkeypatch.chdir(work)
    assert pets.grade("validate", "--pack").exit_code == 0
    with zipfile.ZipFile(work / "hand-in.zip") as archive:
        packed = {name for name in archive.namelist() if name.startswith("files")}
    assert packed == {"files/features.bin", pets.rows("train")["file"][0]}


def test_the_server_gives_the_handout_and_takes_it_back(pets, work, monkeypatch):
    monkeypatch.setattr("grader.web.receiving.MAX_FILES", 50)
    token = re.search(r"(\w{4}-){6}\w{4}", pets.grade("tokens", "Herons").output)[0]
    (work / "pets.zip").unlink()
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in work.rglob("*"):
            archive.write(path, path.relative_to(work))
    client = create_app(pets.course.root, max_upload=len(body.getvalue()) - 10_000).test_client()
    headers = {"Authorization": f"Bearer {token}"}
    receipt = client.post("/api/challenges/pets/uploads?file=all.zip", data=body.getvalue(), headers=headers)
    assert receipt.json["kind"] == "scored"
    assert len(kept_among_the_pictures(pets.course)) == 2
    csrf = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/sign-in").text)[1]
    client.post("/sign-in", data={"csrf_token": csrf, "token": token})
    assert client.get("/c/pets/handout.zip").data == pets.handout.with_suffix(".zip").read_bytes()


def test_predictions_may_name_their_files_in_any_order(pets):
    rows = pets.rows("test").assign(label=pets.true_labels()).sort_values("file")
    forms = {
        "paths": rows[["file", "label"]],
        "names": rows[["label"]].assign(filename=rows["id"] + ".png"),
        "windows": rows[["label"]].assign(id="C:\\pets\\" + rows["file"].str.replace("/", "\\")),
    }
    (hand_ins := pets.course.root / "submissions").mkdir()
    for name, table in forms.items():
        table.to_csv(hand_ins / f"{name}.csv", index=False)
    teams = grade(Course(pets.course.root), "pets", [hand_ins]).results.teams
    assert {team.key: team.score for team in teams} == dict.fromkeys(forms, 1)


def test_the_instructor_sees_the_hardest_pictures(pets):
    labels = pets.true_labels()
    labels[5] = {"cat": "dog", "dog": "cat"}[labels[5]]
    (hand_ins := pets.course.root / "submissions").mkdir()
    (hand_ins / "a.csv").write_text("\n".join(labels), encoding="utf-8")
    (row,) = grade(Course(pets.course.root), "pets", [hand_ins]).results.hardest_rows
    assert row.picture == Figure.picture(pets.contents("test")[5])
