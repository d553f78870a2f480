"""From a table's columns to features. A pair is the training rows' part and the test rows' part."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def scaled_numbers(X_train: pd.DataFrame, X_test: pd.DataFrame) -> tuple:
    """Fill the gaps in the columns of numbers, and standardise them."""
    columns = list(X_train.select_dtypes("number"))
    scale = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    return scale.fit_transform(X_train[columns]), scale.transform(X_test[columns])


def one_hot(X_train: pd.DataFrame, X_test: pd.DataFrame, columns: list) -> tuple:
    """Give each frequent category a column of 0 and 1."""
    spell = OneHotEncoder(min_frequency=5, max_categories=30, handle_unknown="infrequent_if_exist")
    return spell.fit_transform(X_train[columns].fillna("")), spell.transform(X_test[columns].fillna(""))


def word_weights(X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, min_texts: int) -> tuple:
    """Give each word a column (TF-IDF). A word weighs more in a text if few other texts have it."""
    weigh = TfidfVectorizer(token_pattern=r"\w+", min_df=min_texts, sublinear_tf=True)
    return weigh.fit_transform(X_train[column].fillna("")), weigh.transform(X_test[column].fillna(""))


def letter_weights(X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, min_texts: int) -> tuple:
    """Give each run of one to three characters a column (TF-IDF), for text without spaces."""
    weigh = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=min_texts, sublinear_tf=True)
    return weigh.fit_transform(X_train[column].fillna("")), weigh.transform(X_test[column].fillna(""))


def some_rows(X_train: pd.DataFrame, y_train: np.ndarray, count: int) -> tuple:
    """Draw some of the training rows, to save time and memory."""
    rows = np.sort(np.random.RandomState(0).permutation(len(X_train))[:count])
    return X_train.iloc[rows], y_train[rows]


def side_by_side(*pairs: tuple) -> list:
    """Join features into one array for the training rows and one for the test rows."""
    return [
        np.hstack([part if isinstance(part, np.ndarray) else part.toarray() for part in parts])
        for parts in zip(*pairs, strict=True)
    ]


def sparse_side_by_side(*pairs: tuple) -> list:
    """Join features for the training rows and for the test rows, in matrices that store no zeros."""
    return [
        sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
        for parts in zip(*pairs, strict=True)
    ]


def no_features(X_train: pd.DataFrame, X_test: pd.DataFrame) -> tuple:
    """Return one column of zeros, from which a model can learn only what is usual. Add your own."""
    return np.zeros((len(X_train), 1)), np.zeros((len(X_test), 1))
