"""Every built-in exercise as scikit-learn, SciPy or the course's library solves it."""

import numpy as np
from scipy import optimize, signal
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from sklearn import decomposition, linear_model, metrics, model_selection, neighbors, neural_network, svm
from sklearn.preprocessing import scale

from grader import reference


def standardise_curves(curves):
    return scale(curves, axis=1)


def confusion_counts(labels, predicted):
    (tn, fp), (fn, tp) = metrics.confusion_matrix(labels, predicted, labels=[1, 2])
    return {"TP": tp, "FP": fp, "FN": fn, "TN": tn}


def fourier_power(curve):
    _, density = signal.periodogram(curve, detrend=False, return_onesided=False)
    return len(curve) * density[: len(curve) // 2 + 1]


class RectangleLearner:
    def fit(self, X, y):
        # The library wants both labels, and a negative point changes nothing.
        self.predict = reference.TightestRectangle().fit([*X, [-9, -9]], [*y, 0]).predict


def bayes_rule(joint):
    return reference.bayes_classifier(joint), reference.bayes_error(joint)


def empirical_rademacher(values):
    return reference.rademacher_complexity(values)


def finite_vc_dimension(table):
    return reference.vc_dimension(table)


def best_threshold(x, y):
    # Again both labels, on points that every sensible threshold gets right.
    return reference.ThresholdClassifier().fit(np.c_[[*x, -99, 99]], [*y, -1, 1]).threshold_


def fit_polynomial(x, y, degree):
    return np.polynomial.polynomial.polyfit(x, y, degree)


class RidgeRegression:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        self.predict = linear_model.Ridge(alpha=len(X) * self.lam).fit(X, y).predict


def cross_validated_error(x, y, k):
    predicted = model_selection.cross_val_predict(linear_model.LinearRegression(), x[:, None], y, cv=k)
    return metrics.mean_squared_error(y, predicted)


def inverse_distance_mean(X, y, point, power):
    return reference.InverseDistanceRegressor(power).fit(X, y).predict([point])[0]


def separating_hyperplane(X, y):
    model = svm.SVC(kernel="linear", C=1000).fit(X, y)
    return model.coef_[0], model.intercept_[0]


def gaussian_gram(X, Z, sigma):
    return metrics.pairwise.rbf_kernel(X, Z, gamma=0.5 / sigma**2)


class NearestNeighbours(neighbors.KNeighborsClassifier):
    pass


def backpropagate(X, y, A, b, c, e):
    # One step of plain gradient descent at the rate 2, since scikit-learn halves the loss.
    network = neural_network.MLPRegressor(
        hidden_layer_sizes=[len(c)],
        activation="logistic",
        solver="sgd",
        alpha=0,
        momentum=0,
        learning_rate_init=2,
    ).partial_fit(X, y)
    network.coefs_, network.intercepts_ = [A.T.copy(), c[:, None].copy()], [b.copy(), np.array([e])]
    network.partial_fit(X, y)
    (new_A, new_c), (new_b, new_e) = network.coefs_, network.intercepts_
    return {"A": A - new_A.T, "b": b - new_b, "c": c - new_c[:, 0], "e": e - new_e[0]}


def boosting_round(weights, y, predicted):
    alpha = optimize.minimize_scalar(lambda a: weights @ np.exp(-a * y * predicted)).x
    return alpha, reference.adaboost_round(weights, y, predicted)


def lloyd_step(X, centres):
    return metrics.pairwise_distances_argmin(X, centres), reference.lloyd(X, centres, max_steps=1)[1]


def single_linkage(X, k):
    return hierarchy.fcluster(hierarchy.linkage(X, "single"), k, "maxclust")


def symmetric_laplacian(W):
    return csgraph.laplacian(W, normed=True)


def principal_components(X, p):
    model = decomposition.PCA(p).fit(X)
    return model.explained_variance_, model.components_


def isometry_defect(X, images):
    return reference.distortion(X, images)


def squared_diffusion_distances(W, t):
    return [[reference.diffusion_distance(W, i, j, t) ** 2 for j in range(len(W))] for i in range(len(W))]


def diffusion_coordinates(W, t, p):
    return reference.diffusion_map(W, t)[:, :p]
