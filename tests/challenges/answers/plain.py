"""Every built-in exercise, solved in the most obvious way. Honest answers look like these."""

import itertools

import numpy as np


def standardise_curves(curves):
    mean = curves.mean(axis=1, keepdims=True)
    std = curves.std(axis=1, keepdims=True)
    std[std == 0] = 1
    return (curves - mean) / std


def confusion_counts(labels, predicted):
    tp = np.sum((labels == 2) & (predicted == 2))
    fp = np.sum((labels == 1) & (predicted == 2))
    fn = np.sum((labels == 2) & (predicted == 1))
    tn = np.sum((labels == 1) & (predicted == 1))
    return {"TP": tp, "FP": fp, "FN": fn, "TN": tn}


def fourier_power(curve):
    return np.abs(np.fft.rfft(curve)) ** 2


class RectangleLearner:
    def fit(self, X, y):
        positives = X[y == 1]
        self.low = positives.min(axis=0)
        self.high = positives.max(axis=0)
        return self

    def predict(self, X):
        return ((self.low <= X) & (self.high >= X)).all(axis=1).astype(int)


def bayes_rule(joint):
    labels = joint.argmax(axis=1)
    return labels, 1 - joint.max(axis=1).sum()


def empirical_rademacher(values):
    m = values.shape[1]
    signs = np.array(list(itertools.product([-1, 1], repeat=m)))
    return np.mean(np.max(signs @ values.T, axis=1)) / m


def finite_vc_dimension(table):
    n = table.shape[1]
    for d in range(n, 0, -1):
        for subset in itertools.combinations(range(n), d):
            if len(np.unique(table[:, subset], axis=0)) == 2**d:
                return d
    return 0


def best_threshold(x, y):
    candidates = np.append(x.min() - 1, np.unique(x))
    errors = [np.sum(np.where(x > a, 1, -1) != y) for a in candidates]
    return float(candidates[np.argmin(errors)])


def fit_polynomial(x, y, degree):
    V = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(V.T @ V, V.T @ y)


class RidgeRegression:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        m, d = X.shape
        x_mean, y_mean = X.mean(axis=0), y.mean()
        Xc = X - X.mean(axis=0)
        self.w = np.linalg.solve(Xc.T @ Xc + m * self.lam * np.eye(d), Xc.T @ (y - y_mean))
        self.b = y_mean - x_mean @ self.w
        return self

    def predict(self, X):
        return X @ self.w + self.b


def cross_validated_error(x, y, k):
    m = len(x)
    errors = []
    for test in np.array_split(np.arange(m), k):
        train = np.setdiff1d(np.arange(m), test)
        a, b = np.polyfit(x[train], y[train], 1)
        errors.append(np.mean((a * x[test] + b - y[test]) ** 2))
    return np.mean(errors)


def inverse_distance_mean(X, y, point, power):
    distances = np.linalg.norm(X - point, axis=1)
    if distances.min() == 0:
        return y[distances.argmin()]
    weights = distances ** (-power)
    return float(np.average(y, weights=weights))


def separating_hyperplane(X, y):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(1000):
        changed = False
        for x, label in zip(X, y, strict=True):
            if label * (w @ x + b) <= 0:
                w, b = w + label * x, b + label
                changed = True
        if not changed:
            break
    return w, b


def gaussian_gram(X, Z, sigma):
    squares = ((X[:, None] - Z) ** 2).sum(axis=2)
    return np.exp(-squares / (2 * sigma**2))


class NearestNeighbours:
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.X, self.y = X, y
        return self

    def predict(self, X):
        distances = ((X[:, None] - self.X) ** 2).sum(axis=2)
        nearest = np.argsort(distances, axis=1)[:, : self.k]
        return np.array([np.bincount(self.y[row]).argmax() for row in nearest])


def backpropagate(X, y, A, b, c, e):
    m = len(X)
    H = 1 / (1 + np.exp(-(X @ A.T + b)))
    r = 2 / m * (H @ c + e - y)
    delta = np.outer(r, c) * H * (1 - H)
    return {"A": delta.T @ X, "b": delta.sum(axis=0), "c": H.T @ r, "e": r.sum()}


def boosting_round(weights, y, predicted):
    eps = weights[y != predicted].sum()
    alpha = 0.5 * np.log((1 - eps) / eps)
    new = weights * np.exp(-alpha * y * predicted)
    return alpha, new / new.sum()


def lloyd_step(X, centres):
    distances = np.linalg.norm(X[:, None] - centres, axis=2)
    labels = distances.argmin(axis=1)
    moved = centres.copy()
    for j in range(len(centres)):
        if np.any(labels == j):
            moved[j] = X[labels == j].mean(axis=0)
    return labels, moved


def single_linkage(X, k):
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    labels = np.arange(len(X))
    while len(set(labels)) > k:
        between = np.where(labels[:, None] == labels, np.inf, distances)
        i, j = np.unravel_index(between.argmin(), between.shape)
        labels[labels == labels[j]] = labels[i]
    return labels


def symmetric_laplacian(W):
    degrees = W.sum(axis=1)
    root = np.diag(1 / np.sqrt(degrees))
    return root @ (np.diag(degrees) - W) @ root


def principal_components(X, p):
    centred = X - X.mean(axis=0)
    covariance = centred.T @ centred / (len(X) - 1)
    values, vectors = np.linalg.eigh(covariance)
    order = np.argsort(values)[::-1][:p]
    return values[order], vectors[:, order].T


def isometry_defect(X, images):
    i, j = np.triu_indices(len(X), 1)
    before = ((X[i] - X[j]) ** 2).sum(axis=1)
    after = ((images[i] - images[j]) ** 2).sum(axis=1)
    return float(np.abs(after / before - 1).max())


def squared_diffusion_distances(W, t):
    degrees = W.sum(axis=1)
    P = np.linalg.matrix_power(W / degrees[:, None], t)
    return ((P[:, None] - P) ** 2 / degrees).sum(axis=2)


def diffusion_coordinates(W, t, p):
    root = np.sqrt(W.sum(axis=1))
    values, vectors = np.linalg.eigh(W / np.outer(root, root))
    values, vectors = values[::-1], vectors[:, ::-1]
    return (vectors / root[:, None] * values**t)[:, 1 : p + 1]
