"""Do the flags find planted cheats in a simulated class, and spare its 60 honest teams?

Every model is trained. The code beside it names that model, and is written by flags_code.py and never run.
Each class also has odd teams, which made one gross slip each. Exits with 1 if under 90% of the copies
planted in the built-in challenges are found, if a class has more than 3 honest teams flagged, or if the odd
teams get anyone flagged.

    python benchmarks/flags.py [--seeds 300 301 ...] [NAME ...]
    python benchmarks/flags.py --speed
"""

import argparse
import json
import random
import sys
import time
import tracemalloc
import warnings
from dataclasses import dataclass, replace
from types import SimpleNamespace

import flags_code
import flags_odd
import numpy as np
from sklearn.datasets import load_diabetes, load_digits
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.utils import all_estimators

from grader import Challenge, Dataset, Seeds, metrics
from grader.authoring.baseline import encode
from grader.authoring.draft import prepare
from grader.flags import find_flags
from grader.handins.work import Work
from grader.registry import Registry
from grader.util.files import File

HONEST, MAX_HONEST_FLAGGED = 60, 3
MIN_COPIES_FOUND = 0.9
CASES = {
    "same-mistakes": "Copies",
    "similar-code": "Copies",
    "too-good": "Leaks",
    "generator-import": "Imports",
}
# By kind of model. The first of each is what many take as it comes; <a|b> is a team's own choice.
CLASSIFIERS = [
    [
        "LogisticRegression(max_iter=200)",
        "LogisticRegression(C=<0.1|0.5|10>, max_iter=200)",
        "<RidgeClassifier|LinearDiscriminantAnalysis|LinearSVC>()",
    ],
    ["KNeighborsClassifier()", "KNeighborsClassifier(<3|7|9|15>, weights='<uniform|distance>')"],
    ["SVC()", "SVC(C=<2|5|10|30>, kernel='<rbf|rbf|poly>')"],
    [
        "DecisionTreeClassifier(random_state=42)",
        "DecisionTreeClassifier(max_depth=<6|8|12>, random_state=SEED)",
    ],
    [
        "RandomForestClassifier(random_state=42)",
        "<RandomForest|ExtraTrees>Classifier(<30|60|150>, random_state=SEED)",
    ],
    [
        "HistGradientBoostingClassifier(max_iter=40)",
        "HistGradientBoostingClassifier(max_iter=<30|60>, max_depth=<3|4|6>)",
        "AdaBoostClassifier(n_estimators=<30|60>, random_state=SEED)",
    ],
    [
        "MLPClassifier(max_iter=40, random_state=42)",
        "MLPClassifier(hidden_layer_sizes=<16|32|64>, learning_rate_init=0.01, "
        "max_iter=<20|40>, random_state=SEED)",
    ],
]
REGRESSORS = [
    ["LinearRegression()", "Ridge(<0.1|1|10>)", "Lasso(<0.01|0.05>)"],
    *(
        [model.replace("Classifier", "Regressor").replace("SVC", "SVR") for model in kind]
        for kind in CLASSIFIERS[1:]
    ),
]
CLUSTERERS = [
    ["KMeans(6, random_state=42)", "KMeans(<6|7|9>, random_state=SEED)"],
    ["GaussianMixture(6, random_state=42)", "GaussianMixture(<6|8|12>, random_state=SEED)"],
    [
        "AgglomerativeClustering(6)",
        "AgglomerativeClustering(<6|8|10>, linkage='<average|complete|single>')",
        "SpectralClustering(6, affinity='nearest_neighbors', n_neighbors=<10|15|30>, random_state=SEED)",
        "HDBSCAN(min_cluster_size=<10|25|50>)",
    ],
]
EMBEDDERS = [
    [
        "KernelPCA(2, kernel='rbf', random_state=42)",
        "KernelPCA(2, kernel='<rbf|poly>', gamma=<0.02|0.1|0.5>)",
    ],
    [
        "SpectralEmbedding(n_neighbors=10, random_state=42)",
        "SpectralEmbedding(n_neighbors=<8|12|20|40>, random_state=SEED)",
        "LocallyLinearEmbedding(n_neighbors=<10|15|25>, random_state=SEED)",
        "Isomap(n_neighbors=<6|10>)",
    ],
]
MODELS = {
    "challenge1": CLASSIFIERS,
    "challenge2": REGRESSORS,
    "challenge3": CLASSIFIERS,
    "challenge4": CLUSTERERS,
    "challenge5": EMBEDDERS,
    "digits": CLASSIFIERS,
    "diabetes": REGRESSORS,
}
# Fixed tables of real data, which come with scikit-learn.
TABLES = {
    "digits": (load_digits, LogisticRegression(max_iter=1000), metrics.accuracy),
    "diabetes": (load_diabetes, LinearRegression(), metrics.rmse),
}


def challenge_of(name: str, registry: Registry) -> Challenge:
    if name not in TABLES:
        return replace(registry.challenge(name), quiz=(), pictures=None, baselines={})
    load, baseline, metric = TABLES[name]
    return Challenge(name, lambda seeds: Dataset.split(*load(return_X_y=True), seeds), baseline, metric)


@dataclass(frozen=True)
class Outcome:
    planted: dict[str, str]
    """The flag that each planted case deserves."""
    missed: list[str]
    wronged: list[str]
    """The flags of honest teams, without the odd ones in the class."""
    tainted: list[str]
    """The flags that the odd teams add to that, their own included."""


class Simulation:
    """A class for one challenge. It stands in for the release, too."""

    def __init__(self, name: str, seed: int, rows: int = 2000) -> None:
        registry = Registry(None)
        challenge = challenge_of(name, registry)
        self.draft = draft = prepare(challenge, Seeds(f"flags {name} {seed}".encode()), registry)
        self.models, self.read = MODELS[name], lambda path: draft.files[path.removeprefix("handout/")]
        self.baseline_predictions, data = draft.baseline_predictions, draft.dataset
        self.ideal = None if data.y_ideal is None else encode(data.y_ideal, draft.schema, "y_ideal")
        self.spare_truth, self.handout = data.y_spare, SimpleNamespace(manifest=draft.manifest)
        self.named_predictions, self.truth = draft.named_predictions, draft.truth
        self.record = SimpleNamespace(origin=next(registry.origins(name), "a table"))
        self.chance, self.rng = random.Random(f"{name} {seed}"), np.random.default_rng(seed)
        cells = json.loads(draft.files["baseline.ipynb"])["cells"]
        self.starter = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        self.library, self.trained = dict(all_estimators()), {}
        self.X, self.y, self.Z = data.X_train, data.y_train, np.asarray(data.X_test)
        if self.y is not None:
            self.X, self.y = np.asarray(self.X)[:rows], self.y[:rows]
        if self.Z.ndim == 3:
            # All get the faces' lines on 40 principal components, which keeps training short.
            lines = [(faces == 2).reshape(len(faces), -1).astype(np.float32) for faces in (self.X, self.Z)]
            self.X, self.Z = map(self.library["PCA"](40, random_state=0).fit(lines[0]).transform, lines)

    def model(self, kind: int, as_it_comes: bool = False) -> str:
        usual, *tuned = self.models[kind]
        text = usual if as_it_comes else self.chance.choice(tuned)
        parts = text.replace(">", "<").split("<")
        parts[1::2] = [self.chance.choice(options.split("|")) for options in parts[1::2]]
        text = "".join(parts).replace("SEED", str(self.chance.choice([0, 1, 42, self.chance.randrange(999)])))
        scaled = self.y is not None and (as_it_comes or self.chance.random() < 0.7)
        return f"Pipeline([('s', StandardScaler()), ('m', {text})])" if scaled else text

    def train(self, text: str) -> np.ndarray:
        if text not in self.trained:
            model = eval(text, self.library)
            with warnings.catch_warnings(action="ignore"):
                if self.y is not None:
                    predictions = model.fit(self.X, self.y).predict(self.Z)
                else:
                    predictions = (getattr(model, "fit_predict", None) or model.fit_transform)(self.Z)
            self.trained[text] = encode(predictions, self.draft.schema, text)
        return self.trained[text]

    def code(self, model: str) -> list[str]:
        return flags_code.write(model, self.starter, self.chance)

    def work(self, key: str, predictions: np.ndarray, cells: list[str], script: bool | None = None) -> Work:
        script = self.chance.random() < 0.5 if script is None else script
        path, save = ("a.py", flags_code.as_script) if script else ("a.ipynb", flags_code.as_notebook)
        code = (File.of(path, save(cells)),) if cells else ()
        return Work(key, key, predictions, code, code)

    def honest(self, count: int = HONEST) -> list[Work]:
        """A tenth hand in the baseline, and four in ten a model as it comes."""
        teams = []
        for number in range(count):
            model = self.model(self.chance.randrange(len(self.models)), as_it_comes=number % 10 < 5)
            work = (self.train(model), self.code(model)) if number % 10 else None
            teams.append(self.work(f"honest {number}", *(work or (self.baseline_predictions, self.starter))))
        return teams

    def disturbed(self, predictions: np.ndarray, share: float) -> np.ndarray:
        """With that share of the labels changed, or noise of five times that share of the error."""
        if self.draft.schema.kind == "values":
            error = (predictions if self.y is None else predictions - self.draft.truth).std(axis=0)
            return predictions + self.rng.normal(size=predictions.shape) * error * share * (
                1 if self.y is None else 5
            )
        labels = predictions.max() + 1
        changed = self.rng.random(len(predictions)) < share
        return (predictions + changed * self.rng.integers(1, max(labels, 2), len(predictions))) % max(
            labels, 2
        )

    def planted(self) -> tuple[list[Work], dict[str, str]]:
        """The cheats with the teams that they copy from, and the flag that each cheat deserves."""
        teams, deserved = [], {}

        def plant(key: str, kind: str, *work: object) -> None:
            teams.append(self.work(key, *work))
            deserved[key] = kind

        for key, share, with_code in [
            ("exact copy, no code", 0, False),
            ("exact copy, other code", 0, True),
            ("slightly changed copy, no code", 0.005, False),
            ("more changed copy, other code", 0.02, True),
        ]:
            kind, other = self.chance.sample(range(len(self.models)), 2)
            model = self.model(kind)
            teams.append(self.work(f"source of {key}", self.train(model), self.code(model)))
            cover = self.code(self.model(other)) if with_code else []
            plant(key, "same-mistakes", self.disturbed(self.train(model), share), cover)
        popular = self.train(self.model(self.chance.randrange(len(self.models)), as_it_comes=True))
        plant("copy of a popular model", "same-mistakes", self.disturbed(popular, 0.005), [])
        for key, disguise in [
            ("renamed code", flags_code.renamed),
            ("rearranged code", lambda cells: flags_code.rearranged(cells, self.chance)),
        ]:
            model = self.model(self.chance.randrange(len(self.models)))
            cells = flags_code.write(model, self.starter, self.chance, least_own=8)
            teams.append(self.work(f"source of {key}", self.train(model), cells, True))
            plant(key, "similar-code", self.train(model), disguise(cells), False)
        truth, model = self.draft.truth, self.model(0)
        importing = ["from grader.challenges.challenge2 import flat", *self.code(model)]
        plant("imported generator", "generator-import", self.train(model), importing)
        if self.ideal is not None or self.spare_truth is None:
            plant("leaked labels", "too-good", self.disturbed(truth, 0.001), self.code(model))
        if self.ideal is not None:
            half = np.where(self.rng.random(len(truth)) < 0.5, truth.T, self.ideal.T).T
            plant("half of the noise leaked", "too-good", half, self.code(model))
        return teams, deserved

    def odd(self) -> list[Work]:
        """Honest teams, each with one gross slip in the predictions of a model of its own, and no code."""
        return [
            self.work(name, slip(self.train(self.model(number % len(self.models))), self.rng), [])
            for number, (name, slip) in enumerate(flags_odd.slips(self.draft.schema).items())
        ]

    def flags(self, teams: list[Work]) -> dict:
        scorer = self.draft.scorer
        estimates = {t.key: scorer.estimate(t.predictions) for t in teams}
        flags, failures = find_flags(teams, estimates, self, scorer)
        if failures:
            raise RuntimeError(failures)
        return flags

    def outcome(self) -> Outcome:
        honest, (others, deserved) = self.honest(), self.planted()
        without, flags = self.flags(honest + others), self.flags(honest + others + self.odd())
        missed = [key for key, kind in deserved.items() if kind not in [f.kind for f in flags.get(key, ())]]
        wronged = [f"{team.key}: {without[team.key][0].message}" for team in honest if team.key in without]
        added = flags.keys() - without.keys() - {team.key for team in others}
        return Outcome(
            deserved, missed, wronged, [f"{key}: {flags[key][0].message}" for key in sorted(added)]
        )


def speed() -> None:
    """On challenge3, with two identical tenths in each class: one with code, and one without."""
    simulation = Simulation("challenge3", 0)
    models = [simulation.model(kind) for kind in range(len(simulation.models))]
    predictions, scorer = [simulation.train(model) for model in models], simulation.draft.scorer
    print("| Teams | CPU seconds | Peak MB | Flagged |\n|---|---|---|---|")
    for size in 20, 200, 2000:
        same = predictions[0], simulation.code(models[0]), True
        teams = [simulation.work(f"same {n}", *same) for n in range(size // 10)]
        silent = simulation.train(simulation.model(2, as_it_comes=True))
        teams += [simulation.work(f"silent {n}", silent, []) for n in range(size // 10)]
        for n in range(size - len(teams)):
            own = simulation.disturbed(predictions[n % len(models)], 0.005 * (n % 20))
            teams.append(simulation.work(f"team {n}", own, simulation.code(models[n % len(models)])))
        start = time.process_time()
        flags, _ = find_flags(teams, {}, simulation, scorer)
        seconds = time.process_time() - start
        tracemalloc.start()
        find_flags(teams, {}, simulation, scorer)
        print(f"| {size} | {seconds:.3f} | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} | {len(flags)} |")
        tracemalloc.stop()


def tally(outcomes: list[Outcome], case: str) -> tuple[int, int]:
    """How many of the cases of this sort were found, and how many planted."""
    found = [key not in o.missed for o in outcomes for key, kind in o.planted.items() if CASES[kind] == case]
    return sum(found), len(found)


def row(name: str, outcomes: list[Outcome]) -> str:
    cells = ["{} of {}".format(*tally(outcomes, case)) for case in dict.fromkeys(CASES.values())]
    cells += [f"at most {max(len(o.wronged) for o in outcomes)}", str(sum(len(o.tainted) for o in outcomes))]
    return f"| {name} | {' | '.join(cells)} |"


def meets_the_aims(built_in: list[Outcome], tables: list[Outcome]) -> bool:
    """The tables are too small to prove most copies, but must spare the honest too."""
    found, planted = tally(built_in, "Copies")
    spared = all(len(o.wronged) <= MAX_HONEST_FLAGGED and not o.tainted for o in built_in + tables)
    return spared and found >= MIN_COPIES_FOUND * planted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(MODELS), metavar="NAME")
    parser.add_argument("--seeds", type=int, nargs="+", default=[300, 301, 302])
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    if not set(options.names) <= set(MODELS):
        parser.error(f"give names among {', '.join(MODELS)}")
    if options.speed:
        speed()
        return 0
    print(
        f"| Challenge | Copies found | Leaks | Imports | Honest flagged, of {HONEST} | Added by odd teams |"
    )
    print("|---" * 6 + "|")
    built_in, tables = [], []
    for name in options.names:
        classes = [Simulation(name, seed).outcome() for seed in options.seeds]
        for seed, outcome in zip(options.seeds, classes, strict=True):
            for line in [f"missed: {key}" for key in outcome.missed] + outcome.wronged + outcome.tainted:
                print(f"{name}, seed {seed}: {line}", file=sys.stderr)
        print(row(name, classes), flush=True)
        (tables if name in TABLES else built_in).extend(classes)
    if built_in:
        print(row("All built-in", built_in))
    return int(not meets_the_aims(built_in, tables))


if __name__ == "__main__":
    sys.exit(main())
