# %% [markdown]
# # Freezing Fritz
#
# This is the baseline. Its one idea is that similar nights end at similar temperatures.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader.reference import InverseDistanceRegressor

train = pd.read_csv("data_train_Temperature.csv")
test = pd.read_csv("data_test_Temperature.csv")

X_train, y_train = train.drop(columns="Temperature Bed"), train["Temperature Bed"]
X_test = test.drop(columns="Temperature Bed")
train.head()

# %% [markdown]
# ## What matters?

# %%
X_train.corrwith(y_train).sort_values().plot.barh(title="Correlation with the temperature in bed")
plt.show()

# %% [markdown]
# ## Interpolate
#
# For a night $x$ we predict a weighted mean of the temperatures $y_i$ of all training nights $x_i$:
#
# $$h(x) = \frac{\sum_i d(x, x_i)^{-4} \, y_i}{\sum_i d(x, x_i)^{-4}}.$$
#
# The distance $d$ decides what "similar" means. In the Euclidean distance, opening a door counts as much as
# one degree outside, which is too little. So we guess that the bedroom's doors and two of the windows deserve
# ten times the weight.

# %%
weights = np.where(X_train.columns.isin(["Window 1", "Window 4", "Door 1", "Door 2"]), 10, 1)
model = InverseDistanceRegressor(power=4, weights=weights)

# %% [markdown]
# ## Validate
#
# An interpolant makes no error on its own training data. To see how good it is, we hold back a fifth of the
# nights.

# %%
held = len(train) // 5
guesses = model.fit(X_train[held:], y_train[held:]).predict(X_train[:held])
print(f"Validation RMSE: {np.sqrt(np.mean((guesses - y_train[:held]) ** 2)):.2f} °C")
print(f"Always predicting the mean: {y_train.std():.2f} °C")

plt.scatter(y_train[:held], guesses, s=10)
plt.axline((20, 20), slope=1, color="grey")
plt.xlabel("Measured (°C)")
plt.ylabel("Predicted (°C)")
plt.show()

# %% [markdown]
# ## Predict

# %%
predictions = model.fit(X_train, y_train).predict(X_test)
np.savetxt("predictions.csv", predictions)

# %% [markdown]
# ## Your turn
#
# - The weights were a guess. Can cross-validation choose better ones?
# - A mean never leaves the range of its terms. What does that do to the coldest nights?
# - The kitchen window matters more when the kitchen door is open. Try products of features with Tikhonov
#   regularisation, or a kernel.
#
# Check your hand-in with `grade validate`.
