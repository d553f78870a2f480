"""Code for the simulated class of flags.py: the usual steps, each in one of several wordings.

Teams draw from the same small stock, so honest ones overlap by chance, as readers of one tutorial do.
"""

import json
import random
import re
from string import Template

NAMES = {
    "train": "train df data train_df df_train raw",
    "test": "test test_df df_test unseen",
    "X": "X X_train features inputs xs",
    "y": "y y_train labels target ys",
    "Z": "X_test Xt test_features X_new",
    "model": "model clf est pipe learner best",
    "out": "pred y_pred predictions result preds",
    "a": "s scores vals res acc",
    "i": "i k c col j",
}
LOAD = [
    '$train = pd.read_csv("train.csv")\n$test = pd.read_csv("test.csv")\n'
    '$X = $train.drop(columns="y")\n$y = $train["y"]\n$Z = $test.drop(columns="y")',
    '$train = np.loadtxt("train.csv", delimiter=",", skiprows=1)\n$X, $y = $train[:, 1:], $train[:, 0]\n'
    '$Z = np.loadtxt("test.csv", delimiter=",", skiprows=1)[:, 1:]',
    "def load(path):\n    table = pd.read_csv(path)\n"
    "    return table.iloc[:, 1:].to_numpy(), table.iloc[:, 0].to_numpy()\n"
    '$X, $y = load("train.csv")\n$Z, _ = load("test.csv")',
    '$train = pd.read_csv(Path("data") / "train.csv")\n$y = $train.pop("y").values\n$X = $train.values\n'
    '$Z = pd.read_csv(Path("data") / "test.csv")[$train.columns].values',
]
EXTRAS = [
    "print($train.shape, $test.shape)\n$train.describe().T",
    "$train.hist(bins=30, figsize=(12, 8))\nplt.tight_layout()\nplt.show()",
    'sns.heatmap($train.corr(), cmap="coolwarm", center=0)\nplt.title("Correlations")',
    "print(np.unique($y, return_counts=True))",
    '$a = cross_val_score($model, $X, $y, cv=5)\nprint(f"{$a.mean():.3f} +- {$a.std():.3f}")',
    "Xa, Xb, ya, yb = train_test_split($X, $y, test_size=0.2, random_state=42)\n"
    "print($model.fit(Xa, ya).score(Xb, yb))",
    "$a = []\nfor fit, held in KFold(5, shuffle=True).split($X):\n    $model.fit($X[fit], $y[fit])\n"
    "    $a.append($model.score($X[held], $y[held]))\nprint(np.mean($a))",
    "sizes, fitted, held = learning_curve($model, $X, $y, cv=3)\nplt.plot(sizes, held.mean(axis=1))",
    "$a = permutation_importance($model, $X, $y, n_repeats=5).importances_mean\nplt.barh(range(len($a)), $a)",
    "fig, axes = plt.subplots(2, 3, figsize=(10, 6))\nfor $i, ax in enumerate(axes.flat):\n"
    "    ax.scatter($X[:, $i], $y, s=4, alpha=0.5)",
    "assert not np.isnan($X).any()\nprint($train.isna().sum())",
    'start = time.time()\n$model.fit($X, $y)\nprint("took", round(time.time() - start, 1))',
]
FIT = [
    "$model.fit($X, $y)\n$out = $model.predict($Z)",
    "$out = $model.fit($X, $y).predict($Z)",
    "def run(m):\n    m.fit($X, $y)\n    return m.predict($Z)\n$out = run($model)",
]
SAVE = [
    'np.savetxt("predictions.csv", $out)',
    'pd.DataFrame({"y": $out}).to_csv("predictions.csv", index=False)',
    'pd.Series($out).to_csv("predictions.csv", index=False, header=False)',
    'with open("predictions.csv", "w") as f:\n    for $i in $out:\n        f.write(f"{$i}\\n")',
]
# A team's own look at the data is put together from these.
PARTS = ["$X", "$Z", "$X[:, 3]", "$X[$y > 0]", "$X[:100]", "np.abs($X)", "($X - $Z.mean(0))", "$X.T", "$y"]
SUMMARIES = ["{}.mean()", "{}.std(axis=0)", "np.median({})", "{}.max()", "np.percentile({}, 95)", "len({})"]
USES = [
    "print({}, {})",
    "$a = {} / {}",
    "$a = {} - {}",
    'print("ratio", np.round({} / {}, 2))',
    'plt.plot({}, {}, "o")',
    "$a = np.where({} > 1, {}, 0)",
    "assert np.all({} != {})",
]


def write(model: str, starter: list[str], chance: random.Random, least_own: int = 0) -> list[str]:
    """A team's cells. A third of the teams carry on in the starter notebook."""

    def own_look() -> str:
        values = (chance.choice(SUMMARIES).format(chance.choice(PARTS)) for _ in range(2))
        return chance.choice(USES).format(*values)

    middle = chance.sample(EXTRAS, chance.randint(1, 6)) + [
        own_look() for _ in range(chance.randint(least_own, 12))
    ]
    chance.shuffle(middle)
    cells = [f"$model = {model}", *middle, chance.choice(FIT), chance.choice(SAVE)]
    names = {role: chance.choice(options.split()) for role, options in NAMES.items()}
    opening = starter if chance.random() < 1 / 3 else [Template(chance.choice(LOAD)).substitute(names)]
    return [*opening, *(Template(cell).substitute(names) for cell in cells)]


def renamed(cells: list[str]) -> list[str]:
    """With other names, quotes and spacing, and new comments."""
    names = "|".join(" ".join([*NAMES.values(), "load table Xa Xb held ax"]).split())
    pattern = re.compile(rf"(?<![.\w])({names})\b(?!=)")
    return [
        f"# Step {number}\n" + pattern.sub(r"my_\1", cell).replace(", ", ",").replace('"y"', "'y'")
        for number, cell in enumerate(cells)
    ]


def rearranged(cells: list[str], chance: random.Random) -> list[str]:
    """Also in another order, with other numbers, a cell less and two more."""
    cells = [re.sub(r"=(\d+)", lambda found: f"={int(found[1]) + 1}", cell) for cell in renamed(cells)]
    cells = [*cells[:-1], 'print("our own work", flush=True)', 'np.save("predictions.npy", my_result)']
    return chance.sample(cells, len(cells))


def as_script(cells: list[str]) -> bytes:
    return "\n\n".join(cells).encode()


def as_notebook(cells: list[str]) -> bytes:
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": code, "nbformat": 4}).encode()
