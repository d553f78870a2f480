# %% [markdown]
# # The Mysterious Machine
#
# This is the baseline: clean the data, guess a small hypothesis class from what we see, and
# minimise the empirical risk over it.

# %%
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

train = pd.read_csv("data_train_db.csv")
test = pd.read_csv("data_test_db.csv")
train.head()

# %% [markdown]
# ## Clean
#
# No gauge of this machine goes below zero, yet a few rows do, and by a lot. They would swamp every
# correlation, so we drop them. Test rows must never be dropped: each one needs a prediction.

# %%
clean = train[train.min(axis=1) >= 0]
print(f"Dropped {len(train) - len(clean)} of {len(train)} rows.")

# %% [markdown]
# ## Explore

# %%
pd.crosstab(clean["Blue Switch On"], clean["Running"])

# %% [markdown]
# With the switch off, the machine never ran. Which other readings go with a running machine?

# %%
correlation = clean.corr()["Running"].drop(["Running", "Blue Switch On"])
pair = list(correlation.nlargest(2).index)

switched_on = clean[clean["Blue Switch On"] == 1]
for label, days in switched_on.groupby("Running"):
    plt.scatter(days[pair[0]], days[pair[1]], s=6, label=f"Running = {label}")
plt.xlabel(pair[0])
plt.ylabel(pair[1])
plt.legend()
plt.show()

# %% [markdown]
# ## Minimise the empirical risk
#
# Our hypotheses say that the machine runs if the switch is on and the sum of these two readings exceeds a
# threshold. We try a hundred thresholds and keep the one with the fewest mistakes.

# %%
thresholds = np.arange(100) / 50


def classify(days, threshold):
    return (days["Blue Switch On"] == 1) & (days[pair].sum(axis=1) > threshold)


def risk(days, threshold):
    return np.mean(classify(days, threshold) != days["Running"])


best = min(thresholds, key=lambda threshold: risk(clean, threshold))
print(f"Threshold {best}, training accuracy {1 - risk(train, best):.3f}")

# %% [markdown]
# ## Will it generalise?
#
# That was the *training* accuracy. For a finite class $H$ and $m$ rows, with probability $1 - \delta$ the
# true risk exceeds the empirical risk by at most $\sqrt{(\ln |H| + \ln(2/\delta)) / (2m)}$ (Theorem 2.3).
# The data chose the two readings as well as the threshold, so $H$ must count every pair we might have chosen.

# %%
size = math.comb(len(correlation), 2) * len(thresholds)
gap = math.sqrt((math.log(size) + math.log(2 / 0.05)) / (2 * len(train)))
print(f"With 95% confidence the true accuracy is at least {1 - risk(train, best) - gap:.3f}.")

# %% [markdown]
# ## Predict

# %%
predictions = classify(test, best)
np.savetxt("predictions.csv", predictions, fmt="%d")

# %% [markdown]
# ## Your turn
#
# - We looked only at positive correlations. What about the negative ones?
# - Several conditions may have to hold at once. Which hypothesis classes can say "and"?
# - A richer class weakens the bound. Use cross-validation to see whether it pays.
#
# Check your hand-in with `grade validate`.
