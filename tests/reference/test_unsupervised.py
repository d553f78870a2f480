"""Clustering, embeddings and signal features agree with scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import fft, signal, sparse, stats
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from sklearn import cluster, datasets, decomposition, manifold, neighbors, random_projection
from sklearn.metrics import adjusted_rand_score

from grader import reference as ref

X = np.random.default_rng(0).normal(size=(150, 4)) * [4, 3, 2, 1] + 10


@pytest.mark.parametrize("steps", [1, 3, 300])
def test_lloyd(steps):
    ours = ref.KMeans(5, init=X[:5], max_iter=steps).fit(X)
    theirs = cluster.KMeans(5, init=X[:5], max_iter=steps, tol=0).fit(X)
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert np.array_equal(ours.predict(X + 1), theirs.predict(X + 1))
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


def test_no_step_of_lloyd_raises_the_cost():
    costs = [ref.kmeans_cost(X, ref.lloyd(X, X[:5], steps)[0]) for steps in range(1, 12)]
    assert costs == sorted(costs, reverse=True) and costs[0] > costs[-1]


def test_a_centre_without_points_stays():
    assert ref.lloyd([0, 2], [0, 99])[1].tolist() == [[1], [99]]


@pytest.mark.parametrize(
    ("linkage", "method"), [("single", "single"), ("average", "average"), ("maximum", "complete")]
)
def test_linkage(linkage, method):
    tree = hierarchy.linkage(X, method)
    for count in (1, 2, 7, 150):
        ours = ref.LinkageClustering(count, linkage).fit(X)
        assert adjusted_rand_score(ours.labels_, hierarchy.cut_tree(tree, count)[:, 0]) == 1
        assert ours.heights_ == pytest.approx(tree[:, 2])
    tied = np.random.default_rng(0).integers(3, size=(40, 2))
    assert all(
        ref.LinkageClustering(count, linkage).fit(tied).labels_.max() == count - 1 for count in range(1, 20)
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"k": 20}, {"affinity": "nearest_neighbors", "n_neighbors": 20}),
        ({"graph": "gaussian", "sigma": 0.1}, {"gamma": 50}),
    ],
)
def test_spectral_clustering(ours, theirs):
    moons, truth = datasets.make_moons(400, noise=0.08, random_state=0)
    labels = ref.SpectralClustering(2, **ours).fit_predict(moons)
    # scikit-learn splits the same eigenvector by k-means, so the sweep can only find a lower Ncut.
    other = cluster.SpectralClustering(2, random_state=0, **theirs).fit(moons)
    W = sparse.csr_array(other.affinity_matrix_).toarray()
    phi = manifold.spectral_embedding(W, n_components=1, random_state=0)[:, 0]
    assert np.count_nonzero(np.diff(labels[np.argsort(phi)])) == 1
    assert ref.ncut(W, labels == 0) <= ref.ncut(W, other.labels_ == 0) + 1e-12
    assert adjusted_rand_score(labels, truth) > 0.97


def test_spectral_clustering_goes_on_splitting():
    centres = [[0, 0], [6, 0], [0, 6], [50, 50]]
    points, truth = datasets.make_blobs(400, centers=centres, random_state=0)
    assert adjusted_rand_score(ref.SpectralClustering(4).fit_predict(points), truth) > 0.97


def test_a_given_graph():
    W = ref.border_graph()[1]
    assert ref.laplacian(W) == pytest.approx(csgraph.laplacian(W))
    assert ref.normalised_laplacian(W) == pytest.approx(csgraph.laplacian(W, normed=True))
    assert (
        set(np.flatnonzero(ref.SpectralClustering(2, "precomputed").fit_predict(W) == 0))
        == ref.sweep_cut(W)[0]
    )
    assert sorted(ref.SpectralClustering(16, "precomputed").fit_predict(W)) == list(range(16))
    ours = ref.DiffusionMaps(3, t=2, graph="precomputed").fit_transform(W)
    assert np.abs(ours) == pytest.approx(np.abs(ref.diffusion_map(W, t=2)[:, :3]))


def test_diffusion_maps():
    roll, position = datasets.make_swiss_roll(1200, random_state=0)
    chosen = neighbors.kneighbors_graph(roll, 10)
    W = (chosen + chosen.T).toarray()
    ours = ref.DiffusionMaps(2, t=0, graph="precomputed").fit_transform(W)
    theirs = manifold.spectral_embedding(W, n_components=2, random_state=0)
    assert np.allclose(np.abs(ours), np.abs(theirs), atol=1e-7)
    assert abs(stats.spearmanr(ref.DiffusionMaps().fit_transform(roll)[:, 0], position).statistic) > 0.99


def test_diffusion_maps_warns_of_a_disconnected_graph():
    with pytest.warns(UserWarning, match="not connected"):
        ref.DiffusionMaps().fit(np.vstack([X, X + 1000]))


@pytest.mark.parametrize("points", [X, X.T], ids=["tall", "wide"])
def test_pca(points):
    ours, theirs = ref.PCA(2).fit(points), decomposition.PCA(2, svd_solver="full").fit(points)
    for name in ("components_", "explained_variance_", "explained_variance_ratio_", "mean_"):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name))
    coordinates = ours.transform(points)
    assert coordinates == pytest.approx(theirs.transform(points))
    assert ours.inverse_transform(coordinates) == pytest.approx(theirs.inverse_transform(coordinates))


def test_johnson_lindenstrauss():
    theirs = random_projection.GaussianRandomProjection(3, random_state=7).fit_transform(X)
    assert ref.JohnsonLindenstrauss(3, random_state=7).fit_transform(X) == pytest.approx(theirs)


def test_signal_features():
    curves, wavelet = X.T, np.diff(signal.windows.gaussian(12, 1), n=2)
    assert ref.standardise(curves) == pytest.approx(stats.zscore(curves, axis=1))
    assert not ref.standardise([0.1] * 3).any()
    assert ref.wavelet_filter(curves) == pytest.approx(signal.convolve(curves, wavelet[None], "same"))
    assert ref.power_spectrum(np.roll(curves, 17, axis=1)) == pytest.approx(
        np.abs(fft.fft(curves)[:, :76]) ** 2
    )
    dips = ref.add_transits(np.zeros((2, 6)), period=[2, 3], start=[0, 1], depth=[1, 5], width=1)
    assert dips.tolist() == [[-1, 0, -1, 0, -1, 0], [0, -5, 0, 0, -5, 0]]
