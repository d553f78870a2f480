"""The metrics of a challenge: those beside the score, those that do not fit, and broken plugins."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as theirs

from grader.course.release import Release

PLUGIN = """
import numpy as np
from grader import Bars, Challenge, Dataset, Metric, hookimpl, metrics

worst = Metric("worst", lambda t, p: max(abs(t - p)), higher_is_better=False, takes="values", resample=True)

def load(seeds):
    X = seeds.rng("sample").normal(size=(400, 2))
    return Dataset.split(X, X[:, 0] + X[:, 1] ** 2, seeds)

def spread(truth, predictions):
    return Bars("Spread", ["ratio"], [float(truth.std()) / float(predictions.std())])

@hookimpl
def grader_metrics():
    return [worst]

@hookimpl
def grader_challenges():
    return [Challenge("{name}", load, lambda X, y, test: test[:, 0] + 1, metrics.rmse, {more})]
"""


def said(result):
    return " ".join(result.output.split())


def read(path):
    return Path(path).read_text(encoding="utf-8")


def plugin(name="other", more=""):
    Path("challenges/own.py").write_text(PLUGIN.format(name=name, more=more), encoding="utf-8")


def test_further_metrics_are_shown_once_hand_ins_are_closed(new, grade, hidden, hand_in):
    new("yes", "--metric", "roc_auc", "--also", "log_loss", "--also", "mcc", "--also", "roc_auc")
    grade("release", "task")
    rows = hidden()
    chances = (0.3 * rows["yes"] + np.random.default_rng(0).uniform(0.05, 0.65, len(rows))).round(3)
    loss, mcc = theirs.log_loss(rows["yes"], chances), theirs.matthews_corrcoef(rows["yes"], chances > 0.5)
    assert hand_in(team=rows[["id"]].assign(yes=chances))["team"].also == pytest.approx(
        {"log_loss": loss, "mcc": mcc}
    )
    assert list(json.loads(read("reports/task/results.json"))["also"]) == ["log_loss", "mcc"]
    assert f"{mcc:#.4g}" in read("reports/task/teams/team.html")
    assert f"{mcc:#.4g}" in read("reports/task/index.html")
    Path("course.toml").write_text("[challenges.task]\ndeadline = 2099-01-01T00:00:00Z\n", encoding="utf-8")
    hand_in()
    assert "mcc" not in read("reports/task/teams/team.html")


def test_a_further_metric_that_is_undefined_for_a_team_costs_it_nothing(new, grade, hidden, hand_in):
    plugin()
    new("amount", "--metric", "mae", "--also", "rmsle", "--also", "worst")
    grade("release", "task")
    rows = hidden()[["id", "amount"]]
    error, rows.loc[0, "amount"] = rows["amount"][0] + 0.5, -0.5
    team = hand_in(team=rows)["team"]
    assert team.also == pytest.approx({"rmsle": None, "worst": error})
    assert team.status == "passed"


def test_a_plugin_gives_further_metrics_as_values_or_by_name(course, grade):
    plugin("task", 'also=[worst, "r2", metrics.mae]')
    grade("release", "task")
    assert Release.open(course, "task").record.also == ("worst", "r2", "mae")


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("yes", "accuracy --also roc_auc", "it takes probabilities, and teams hand in labels"),
        ("size", "accuracy --also f1", "f1 is for two classes"),
        ("yes", "accuracy --also mccc", "Did you mean 'mcc'"),
        ("size", "MAP@K", "as in map@5"),
        ("yes", "accuracy --higher-is-better", "goes with a metric file"),
        ("size", "quadratic_kappa", "needs the order of the classes"),
        ("size", "quadratic_kappa --class small --class large", "must name 'medium' once"),
        ("size", "quadratic_kappa --class smal", "Did you mean 'small'"),
        ("grade", "quadratic_kappa --class 9 --class 8 --class 10", "in order of size"),
    ],
)
def test_grade_new_refuses_metrics_that_do_not_fit(new, target, options, message):
    assert message in said(new(target, "--metric", *options.split()))
    assert not Path("challenges/task.toml").exists()


def test_a_label_outside_the_metrics_limits_is_refused(new, table):
    table.loc[7, "amount"] = -0.5
    assert "rmsle takes only values of at least 0" in said(new("amount", "--metric", "rmsle"))


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["2.5", "9.5", "10.5"], []),
        (["low", "mid", "high"], ["--class", "low", "--class", "Mid", "--class", "high"]),
    ],
)
def test_quadratic_kappa_follows_the_order_of_the_classes(new, table, grade, hidden, hand_in, names, options):
    table["size"] = np.array(names)[table["grade"] - 8]
    new("size", "--metric", "quadratic_kappa", *options)
    grade("release", "task")
    rows = hidden()
    guess = np.minimum(rows["grade"] - 8, 1)
    team = hand_in(team=rows[["id"]].assign(size=np.array(names)[guess]))["team"]
    assert team.score == pytest.approx(
        theirs.cohen_kappa_score(rows["grade"] - 8, guess, weights="quadratic")
    )


def test_a_plugins_metric_is_averaged_over_several_targets(course, table, grade, hidden, hand_in):
    plugin()
    table[["id", "a", "b", "amount", "grade"]].to_csv("data.csv", index=False)
    grade(
        "new",
        "task",
        "--data",
        "data.csv",
        "--id",
        "id",
        "--target",
        "amount",
        "--target",
        "grade",
        "--metric",
        "worst",
    )
    grade("release", "task")
    assert hand_in(team=hidden()[["id", "amount", "grade"]] + [0, 1, 3])["team"].score == pytest.approx(2)


def test_a_broken_metric_plugin_is_reported_with_its_error(new, grade):
    plugin()
    new("amount", "--metric", "worst")
    Path("challenges/own.py").write_text(
        "import no_such_library\n" + read("challenges/own.py"), encoding="utf-8"
    )
    output = said(grade("release", "task"))
    assert "The metric 'worst' could not be loaded. challenges/own.py: This plugin is broken" in output
    assert "no_such_library" in output
    assert "There is no metric" not in output


def test_grade_check_tries_the_diagnostics(course, grade):
    plugin("task", "diagnostics=[spread]")
    output = said(grade("check", "task", "--no-notebook"))
    assert "The diagnostic spread fails on the same answer for every row: ZeroDivisionError" in output
