"""The unseeded programs of reruns.py, as teams write them."""

from dataclasses import dataclass

_TABLE = """
train, test = pd.read_csv("data_train_{0}.csv"), pd.read_csv("data_test_{0}.csv")
target = train.columns[{1}]
y = train[target].to_numpy()
X, T = (table.drop(columns=target).to_numpy() for table in (train, test))
"""
READ = {
    "challenge1": _TABLE.format("db", 0),
    "challenge2": _TABLE.format("Temperature", -1) + "X, T = ((A - X.mean(0)) / X.std(0) for A in (X, T))\n",
    "challenge4": 'T = pd.read_csv("points.csv").to_numpy()\n',
    "challenge5": 'T = pd.read_csv("points.csv").to_numpy()\n',
}


@dataclass(frozen=True)
class Program:
    name: str
    challenge: str
    code: str
    """Sets `p` to the predictions."""

    @property
    def source(self) -> str:
        imports = "import numpy as np, pandas as pd\n"
        return f"{imports}{READ[self.challenge]}{self.code}\nnp.savetxt('predictions.csv', p)\n"


def _fitted(module: str, model: str) -> str:
    return f"from sklearn.{module} import {model.partition('(')[0]}\np = {model}.fit(X, y).predict(T)"


_SPLIT = "part = np.random.default_rng().random(len(X)) < 0.8\nX, y = X[part], y[part]\n"
HONEST = [
    Program("forest", "challenge1", _fitted("ensemble", "RandomForestClassifier(30)")),
    Program("tree on a random split", "challenge1", _SPLIT + _fitted("tree", "DecisionTreeClassifier()")),
    Program("stochastic gradient descent", "challenge1", _fitted("linear_model", "SGDClassifier()")),
    Program("forest", "challenge2", _fitted("ensemble", "RandomForestRegressor(30)")),
    Program("network", "challenge2", _fitted("neural_network", "MLPRegressor()")),
    Program(
        "small network",
        "challenge2",
        _fitted("neural_network", "MLPRegressor(hidden_layer_sizes=8, solver='lbfgs')"),
    ),
    Program(
        "random features",
        "challenge2",
        "W = np.random.default_rng().normal(size=(X.shape[1], 40)) / 4\n"
        + "X, T = np.tanh(X @ W), np.tanh(T @ W)\n"
        + _fitted("linear_model", "Ridge()"),
    ),
    Program("k-means", "challenge4", "from sklearn.cluster import KMeans\np = KMeans(6).fit_predict(T)"),
    Program("random projection", "challenge5", "p = T @ np.random.randn(T.shape[1], 2)"),
]
