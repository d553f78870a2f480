# %% [markdown]
# # Facial Expressions
#
# This is the baseline: the nearest-neighbour rule on raw pixels. Run it, see where it fails, and do
# better.

# %%
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap

from grader.reference import KNNClassifier

data_train = np.load("data_train_Facial.npy")
data_test = np.load("data_test_Facial.npy")
labels = np.loadtxt("true_labels_Facial_train.csv", dtype=int)
data_train.shape, data_test.shape

# %% [markdown]
# ## Look first

# %%
moods = np.array(["happy", "sad", "angry"])


def show(faces, titles):
    _, axes = plt.subplots(2, 6, figsize=(10, 4), subplot_kw={"xticks": [], "yticks": []})
    for panel, face, title in zip(axes.flat, faces, titles, strict=False):
        panel.imshow(face, cmap=ListedColormap(["white", "gold", "black"]), vmin=0, vmax=2)
        panel.set_title(title, fontsize=9)
    plt.show()


show(data_train, moods[labels])

# %% [markdown]
# ## The nearest neighbour
#
# We read a picture as a point in $\mathbb{R}^{1225}$ and copy the label of the closest training point.
# The training error of this rule is zero, since each point is its own nearest neighbour. That tells us
# nothing, so we hold back some pictures and count the mistakes on those.

# %%
X_train = data_train.reshape(len(data_train), -1).astype(np.float32)
X_test = data_test.reshape(len(data_test), -1).astype(np.float32)

held = len(X_train) // 20
guesses = KNNClassifier(k=1).fit(X_train[held:], labels[held:]).predict(X_train[:held])
print(f"Validation accuracy: {np.mean(guesses == labels[:held]):.3f}")

# %%
wrong = np.flatnonzero(guesses != labels[:held])
show(data_train[wrong], [f"{moods[labels[i]]}, not {moods[guesses[i]]}" for i in wrong])

# %% [markdown]
# Most of the distance between two pictures comes from the head's outline, the hair and the glasses. The
# few pixels of mouth and brows are outvoted.
#
# ## Predict
#
# For the test pictures we use all the training data.

# %%
predictions = KNNClassifier(k=1).fit(X_train, labels).predict(X_test)
np.savetxt("predictions.csv", predictions, fmt="%d")

# %% [markdown]
# ## Your turn
#
# - Can you move and scale each face to a standard position before you compare?
# - Which pixels matter? Would a model that learns its own features, such as a neural network, find them?
# - A mirrored face has the same mood. What does that give you?
#
# Check your hand-in with `grade validate`.
