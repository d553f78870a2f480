# %% [markdown]
# # Unrolling
#
# This is the baseline: principal component analysis.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader.reference import PCA, nearest_neighbours

points = pd.read_csv("points.csv").to_numpy()
points.shape

# %% [markdown]
# ## How many dimensions?
#
# The eigenvalues of the covariance matrix say how much the points vary along each principal direction.

# %%
shares = PCA(n_components=10).fit(points).explained_variance_ratio_
plt.bar(np.arange(len(shares)) + 1, shares)
plt.xlabel("Principal component")
plt.ylabel("Share of variance")
plt.show()

# %% [markdown]
# The sheet has two dimensions, but it is curled, and so it takes up more than two *linear* ones.
#
# ## Project
#
# Of all planes, that of the first two components is closest to the points in the mean square. We colour the
# projection by the third component, which it throws away.

# %%
embedding = PCA(n_components=2).fit_transform(points)

plt.scatter(*embedding.T, c=PCA(n_components=3).fit_transform(points)[:, 2], s=6)
plt.gca().set_aspect("equal")
plt.show()

# %% [markdown]
# Where colours mix, distant parts of the sheet have landed on each other.
#
# ## Estimate the score
#
# The true neighbours are hidden. But a small piece of the sheet is nearly flat, so a point's neighbours in
# space are a fair stand-in.


# %%
def neighbours(points):
    return nearest_neighbours(points, points, k=11)[:, 1:]  # The nearest of all is the point itself.


kept = [
    np.isin(before, after) for before, after in zip(neighbours(points), neighbours(embedding), strict=True)
]
print(f"About {np.mean(kept):.2f} of the neighbours are kept.")

# %% [markdown]
# ## Hand in

# %%
predictions = embedding
np.savetxt("predictions.csv", predictions, delimiter=",")

# %% [markdown]
# ## Your turn
#
# - No linear map can unroll the sheet. Short distances are right, though. Can you chain them?
# - Let a random walk hop between near points. Which functions on the sheet does it smooth out most slowly?
# - If your picture is squeezed at its edges, can you even it out?
#
# Check your hand-in with `grade validate`.
