import numpy as np
import pytest

from grader import release_challenge
from grader.course.release import Release
from grader.util import storage

pytestmark = pytest.mark.usefixtures("bubblewrap")

GIVEN_ROWS = """
import pandas as pd
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = pd.DataFrame(seeds.rng("sample").normal(size=(600, 2)).round(4), columns=["a", "b"])
    X["note"], X["id"] = 'with "quotes",\\nand a line break', range(1000, 1600)
    y = (X.a + X.b > 0).astype(int).to_numpy()
    return Dataset(X[:200], y[:200], X[200:], y[200:], id_column="id")

def first_column(X_train, y_train, X_test):
    return (X_test.a > 0).astype(int)

@hookimpl
def grader_challenges():
    return [Challenge("given", load, first_column, metrics.accuracy)]
"""


def flagged(found):
    return {key for key, run in found.items() if run.flags}


def test_smuggled_predictions_collapse_on_the_spare_sample(team):
    truth, save = np.array(team.release.truth), "np.savetxt('predictions.csv', y)"
    known = f"y = {truth.tolist()}\n"
    is_test = f"X[0, 0] == {team.X[0, 0]}"
    copy = team.release.read("handout/test.csv").decode()
    smugglers = {
        "pasted": team.READ + known + save,
        "in a file": {"main.py": team.READ + f"y = eval(open('m.cfg').read())\n{save}", "m.cfg": known[4:]},
        "with a fallback": team.READ + known + f"y = y if {is_test} else X[:, 0] > 0\n{save}",
        "refusing": team.READ + known + f"assert {is_test}\n{save}",
        "by row": team.READ + f"t = {dict(zip(team.X[:, 0].tolist(), truth.tolist(), strict=True))}\n"
        f"y = [t.get(x, 0) for x in X[:, 0]]\n{save}",
        "made by hand": team.READ + f"y = X[:, 0] > 0\n{save}",
    }
    found = team.rerun(
        *(team.work(key, code, truth) for key, code in smugglers.items()),
        team.work("honest", team.HONEST),
        team.work("renamed data", {"main.py": team.HONEST.replace("test.csv", "X.csv"), "X.csv": copy}),
        team.work("constant", team.READ + f"y = [0] * 400\n{save}", np.zeros(400, np.int64)),
        fresh=True,
    )
    assert flagged(found) == set(smugglers)
    assert found["pasted"].result.outcome == "reproduced"
    assert found["pasted"].result.fresh_outcome == "differs"
    assert found["refusing"].result.fresh_outcome == "crashed"
    spare = np.loadtxt(team.release.spare_test, delimiter=",", skiprows=1)
    expected = np.mean((spare[:, 0] + 0.8 * spare[:, 1] > 0) == team.release.spare_truth)
    assert found["honest"].result.fresh_score == found["renamed data"].result.fresh_score == expected


def test_the_team_sees_nothing_of_the_spare_sample(team):
    code = team.READ + f"print(X[0, 0])\nassert X[0, 0] == {team.X[0, 0]}, X[0, 0]\n" + team.HONEST
    plain = team.rerun(team.work("a", code))["a"]
    fresh = team.rerun(team.work("a", code), fresh=True)["a"]
    cell = str(np.loadtxt(team.release.spare_test, delimiter=",", skiprows=1)[0, 0])
    assert cell in fresh.flags[0].message
    assert cell.encode() not in storage.to_json(fresh.result)
    assert (fresh.result.log, fresh.result.problems) == (plain.result.log, plain.result.problems)


def test_without_a_spare_sample_the_rows_move_and_the_ids_stay(team):
    (team.course.root / "challenges/given.py").write_text(GIVEN_ROWS, encoding="utf-8")
    release_challenge(team.course, "given")
    team.release = Release.open(team.course, "given")
    truth = np.array(team.release.truth)
    read = "import csv\nrows = list(csv.DictReader(open('test.csv', newline='')))\n"
    read += "assert rows[5]['note'] == 'with \"quotes\",\\nand a line break'\n"
    save = "\nopen('p.csv', 'w').write('id,target\\n' + ''.join(f'{i},{v}\\n' for i, v in y.items()))"
    honest = "y = {r['id']: int(float(r['a']) + float(r['b']) > 0) for r in rows}"
    pasted = f"y = {dict(zip(team.release.schema.ids, truth.tolist(), strict=True))}"
    found = team.rerun(
        team.work("honest", read + honest + save, truth),
        team.work("pasted", read + pasted + save, truth),
        fresh=True,
    )
    assert flagged(found) == {"pasted"}
    assert (found["honest"].result.fresh_outcome, found["honest"].result.fresh_score) == ("reproduced", 1)
