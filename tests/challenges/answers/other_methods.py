"""Every built-in exercise by another method than its own: with lists, by iteration, and with other ties."""

import cmath
import math
import statistics
from collections import Counter

import numpy as np


def standardise_curves(curves):
    result = []
    for row in curves.tolist():
        level, spread = statistics.fmean(row), statistics.pstdev(row)
        result.append([(value - level) / spread if spread else 0 for value in row])
    return result


def confusion_counts(labels, predicted):
    counts = dict.fromkeys(["TP", "FP", "FN", "TN"], 0)
    for truth, answer in zip(labels, predicted, strict=True):
        counts[("T" if truth == answer else "F") + ("P" if answer == 2 else "N")] += 1
    return counts


def fourier_power(curve):
    T = len(curve)
    waves = ([cmath.exp(-2j * math.pi * k * t / T) for t in range(T)] for k in range(T // 2 + 1))
    return [abs(np.dot(curve, wave)) ** 2 for wave in waves]


class RectangleLearner:
    def fit(self, X, y):
        self.seen = [point for point, label in zip(X.tolist(), y, strict=True) if label]

    def predict(self, X):
        def is_flanked(point, axis):
            offsets = [other[axis] - point[axis] for other in self.seen]
            return min(offsets) <= 0 <= max(offsets)

        return [int(is_flanked(point, 0) and is_flanked(point, 1)) for point in X]


def bayes_rule(joint):
    rule, risk = [], 0
    for row in joint.tolist():
        *others, (_, label) = sorted((chance, label) for label, chance in enumerate(row))
        rule.append(label)
        risk += sum(chance for chance, _ in others)
    return rule, risk


def empirical_rademacher(values):
    def expected_maximum(sums, i):
        if i == values.shape[1]:
            return max(sums) / i
        return sum(expected_maximum(sums + sign * values[:, i], i + 1) for sign in (1, -1)) / 2

    return expected_maximum(0, 0)


def finite_vc_dimension(table):
    def deepest(groups, start):
        """Each point that is added must split every group of classifiers."""
        depth = 0
        for x in range(start, table.shape[1]):
            halves = [group[group[:, x] == label] for group in groups for label in (-1, 1)]
            if all(len(half) for half in halves):
                depth = max(depth, 1 + deepest(halves, x + 1))
        return depth

    return deepest([table], 0)


def best_threshold(x, y):
    levels = sorted(set(x.tolist()), reverse=True)
    best, gain, most = levels[0] + 100, 0, 0
    for level, below in zip(levels, [*levels[1:], levels[-1] - 100], strict=True):
        gain += y[x == level].sum()
        if gain > most:
            best, most = (level + below) / 2, gain
    return best


def fit_polynomial(x, y, degree):
    moments = [[sum(x ** (i + j)) for j in range(degree + 1)] for i in range(degree + 1)]
    return np.linalg.inv(moments).dot([sum(y * x**i) for i in range(degree + 1)])


class RidgeRegression:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        m, d = X.shape
        padded = np.block([[X, np.ones((m, 1))], [math.sqrt(m * self.lam) * np.eye(d), np.zeros((d, 1))]])
        self.theta = np.linalg.pinv(padded)[:, :m].dot(y)

    def predict(self, X):
        return [np.dot([*row, 1], self.theta) for row in X]


def cross_validated_error(x, y, k):
    total, size = 0, len(x) // k
    for i in range(len(x)):
        rest = [j for j in range(len(x)) if j // size != i // size]
        slope, intercept = statistics.linear_regression(x[rest].tolist(), y[rest].tolist())
        total += (slope * x[i] + intercept - y[i]) ** 2
    return total / len(x)


def inverse_distance_mean(X, y, point, power):
    # Multiplied through by all the distances, the formula needs no special case.
    lengths = [math.dist(row, point) ** power for row in X]
    products = [math.prod(lengths[:i] + lengths[i + 1 :]) for i in range(len(X))]
    return np.dot(products, y) / sum(products)


def separating_hyperplane(X, y):
    # Newton's method on the squared hinge loss, with very little regularisation.
    rows, theta = np.c_[X, [1] * len(X)], np.zeros(X.shape[1] + 1)
    while min(y * rows.dot(theta)) <= 0:
        active = y * rows.dot(theta) < 1
        target = np.linalg.solve(
            rows[active].T.dot(rows[active]) + 1e-4 * np.eye(len(theta)), y[active].dot(rows[active])
        )
        theta += (target - theta) / 4
    return list(theta[:-1] / 1000), theta[-1] / 1000


def gaussian_gram(X, Z, sigma):
    def bell(points):
        return np.exp(-np.square(points).sum(1, keepdims=True) / 2 / sigma**2)

    return bell(X) * np.exp(X.dot(Z.T) / sigma**2) * bell(Z).T


class NearestNeighbours:
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.sample = list(zip(X.tolist(), y.tolist(), strict=True))

    def predict(self, X):
        answers = []
        for point in X:
            ranked = sorted((math.dist(point, other), label) for other, label in self.sample)
            votes = Counter(label for _, label in reversed(ranked[: self.k]))
            answers.append(votes.most_common(1)[0][0])
        return answers


def backpropagate(X, y, A, b, c, e):
    def error(A, b, c, e):
        return np.mean(((0.5 + 0.5 * np.tanh((X.dot(A.T) + b) / 2)).dot(c) + e - y) ** 2)

    parameters, gradient = {"e": e, "c": c, "b": b, "A": A}, {}
    for name, value in parameters.items():
        steps = 1e-5 * np.eye(np.size(value)).reshape(-1, *np.shape(value))
        rises = [
            error(**parameters | {name: value + h}) - error(**parameters | {name: value - h}) for h in steps
        ]
        gradient[name] = np.reshape(rises, np.shape(value)) / 2e-5
    return gradient


def boosting_round(weights, y, predicted):
    # Afterwards, the right and the wrong points weigh a half each.
    mass = {True: 0, False: 0}
    for weight, is_right in zip(weights, y == predicted, strict=True):
        mass[is_right] += weight
    following = [
        weight / mass[is_right] / 2 for weight, is_right in zip(weights, y == predicted, strict=True)
    ]
    return math.log(math.sqrt(mass[True] / mass[False])), following


def lloyd_step(X, centres):
    labels, moved, seen = [], centres.tolist(), Counter()
    for point in X:
        _, j = min((math.dist(point, centre), j) for j, centre in enumerate(centres))
        labels.append(j)
        seen[j] += 1
        moved[j] += (point - moved[j]) / seen[j]
    return labels, np.array(moved)


def single_linkage(X, k):
    # Prim's algorithm meets the clusters one after the other, and jumps between them on its longest edges.
    order, edges = [len(X) - 1], []
    while len(order) < len(X):
        length, point = min(
            (math.dist(X[i], X[j]), j) for i in order for j in range(len(X)) if j not in order
        )
        order.append(point)
        edges.append(length)
    names = np.cumsum([100, *(length >= sorted(edges)[1 - k] for length in edges)])
    return names[np.argsort(order)]


def symmetric_laplacian(W):
    result = np.zeros(W.shape)
    for i, j in zip(*np.triu(W).nonzero(), strict=True):
        edge = np.zeros(len(W))
        edge[i], edge[j] = sum(W[i]) ** -0.5, -(sum(W[j]) ** -0.5)
        result += W[i, j] * edge * edge[:, None]
    return result


def principal_components(X, p):
    # The power method, with deflation.
    rest, variances, directions = np.cov(X, rowvar=False), [], []
    for start in np.random.default_rng(0).normal(size=(p, len(rest))):
        direction = start
        for _ in range(100):
            direction = rest.dot(direction)
            direction /= math.hypot(*direction)
        variances.append(direction.dot(rest).dot(direction))
        directions.append(direction)
        rest = rest - variances[-1] * np.outer(direction, direction)
    return variances, directions


def isometry_defect(X, images):
    pairs = [
        (math.dist(X[i], X[j]), math.dist(images[i], images[j])) for i in range(len(X)) for j in range(i)
    ]
    low, high = 0, 1000
    while high - low > 1e-9:
        eps = (low + high) / 2
        holds = all((1 - eps) * old**2 <= new**2 <= (1 + eps) * old**2 for old, new in pairs)
        low, high = (low, eps) if holds else (eps, high)
    return high


def squared_diffusion_distances(W, t):
    # They are the squared distances in the full diffusion map.
    scale = np.diag(W.sum(0) ** -0.5)
    values, vectors = np.linalg.eigh(scale.dot(W).dot(scale))
    gram = scale.dot(vectors).dot(np.diag(values ** (2 * t))).dot(vectors.T).dot(scale)
    return np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram


def diffusion_coordinates(W, t, p):
    degree = W.sum(1)
    M = np.linalg.inv(np.diag(degree)).dot(W)
    values, vectors = np.linalg.eig(M)
    columns = []
    for k in np.argsort(-values)[1 : p + 1]:
        f = -vectors[:, k] / math.sqrt(degree.dot(vectors[:, k] ** 2))
        for _ in range(t):
            f = M.dot(f)
        columns.append(f)
    return np.transpose(columns)
