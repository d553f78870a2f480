# %% [markdown]
# # Clustering
#
# This is the baseline: $k$-means, by Lloyd's algorithm.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader.reference import KMeans

points = pd.read_csv("points.csv").to_numpy()
points.shape

# %% [markdown]
# ## Lloyd's algorithm
#
# We look for centres $\mu_1, \dots, \mu_k$ that make $\sum_i \min_j \|x_i - \mu_j\|^2$ small. Lloyd's
# algorithm alternates between giving each point to its nearest centre and moving each centre to the mean of
# its points. Neither step raises the cost, so it stops, though perhaps at a poor local optimum. `KMeans`
# keeps the best of several starts.

# %%
model = KMeans(n_clusters=6).fit(points)
print(f"Cost {model.inertia_:.0f}, cluster sizes {np.bincount(model.labels_)}")

# %% [markdown]
# ## Look at the result
#
# Without labels we cannot compute our score, but we can look.

# %%
_, axes = plt.subplots(1, 3, figsize=(13, 4.5), subplot_kw={"projection": "3d"})
for panel, angle in zip(axes, (0, 60, 120), strict=True):
    panel.scatter(*points.T, c=model.labels_, cmap="tab10", s=3)
    panel.view_init(elev=25, azim=angle)
plt.show()

# %% [markdown]
# The border between two clusters is the plane halfway between their centres. It cuts straight through the
# strands, and more starts would not help: the cost itself asks for round clusters.
#
# ## Hand in

# %%
predictions = model.labels_
np.savetxt("predictions.csv", predictions, fmt="%d")

# %% [markdown]
# ## Your turn
#
# - Two points of one group may be far apart, but short steps connect them. Which methods use that?
# - What do a few stray points do to single linkage?
# - Join each point to its nearest neighbours. What does the spectrum of that graph's Laplacian tell you?
#
# Check your hand-in with `grade validate`.
