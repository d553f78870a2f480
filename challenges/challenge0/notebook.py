# %% [markdown]
# # Exoplanets
#
# This is the baseline. Most of its work is done before any learning: it turns each light curve into
# features in which planets look alike.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader.reference import KernelSVM, add_transits, power_spectrum, standardise, wavelet_filter

train = pd.read_csv("exoTrain.csv")
curves, labels = train.drop(columns="LABEL").to_numpy(), train["LABEL"].to_numpy()
test_curves = pd.read_csv("exoTest.csv").drop(columns="LABEL").to_numpy()

print(f"{np.sum(labels == 2)} of {len(labels)} training stars have a planet.")
print(f'Always answering "no planet" has accuracy {np.mean(labels == 1):.3f}, and finds none.')

# %% [markdown]
# ## Features
#
# Three things about a curve say nothing about planets, and we remove them in turn:
#
# 1. the star's brightness, by **standardising**;
# 2. its slow variation, by a **wavelet filter** that responds only to sharp changes;
# 3. the time of the first dip, by taking the **power spectrum**, which a shift leaves unchanged.
#
# Periodic dips then show as a comb of evenly spaced peaks, and the star's ringing as a single one.


# %%
def features(curves):
    return power_spectrum(wavelet_filter(standardise(curves)))


planets = curves[labels == 2]
clearest = planets[features(planets).sum(axis=1).argmax()]
_, axes = plt.subplots(1, 3, figsize=(12, 3), layout="constrained")
stages = {
    "A star with a planet": clearest,
    "Filtered": wavelet_filter(clearest),
    "Spectrum": features(clearest),
}
for panel, (title, values) in zip(axes, stages.items(), strict=True):
    panel.plot(values, linewidth=0.5)
    panel.set_title(title)
plt.show()

# %% [markdown]
# ## More planets
#
# A classifier that sees few planets learns to ignore them. But we know what a planet does to a curve, so we
# can make more: take stars without one, and cut periodic dips into them.

# %%
hosts = standardise(curves[labels == 1][:500])
periods = np.linspace(100, 600, len(hosts))
artificial = add_transits(hosts, periods, start=periods / 2, depth=3, width=3)

all_curves = np.vstack([curves, artificial])
all_labels = np.r_[labels, [2] * len(artificial)]

# %% [markdown]
# ## Learn
#
# The table counts the training stars by their true and predicted labels. It flatters the model, which has
# seen these stars, but it shows which of the two mistakes it makes.

# %%
model = KernelSVM().fit(features(all_curves), all_labels)
pd.crosstab(labels, model.predict(features(curves)), rownames=["true"], colnames=["predicted"])

# %% [markdown]
# ## Predict

# %%
predictions = model.predict(features(test_curves))
np.savetxt("predictions.csv", predictions, fmt="%d")

# %% [markdown]
# ## Your turn
#
# - Our artificial dips are all equally deep and wide. Are the real ones?
# - Compare the highest peaks in the spectra of the two classes. May every star have a planet?
# - Cut a curve into pieces of length $p$ and average them. What happens to the noise, and what to the dips if
#   $p$ is their period?
# - Under balanced accuracy a missed planet costs more than a false alarm. Where should the threshold be?
#
# Check your hand-in with `grade validate`.
