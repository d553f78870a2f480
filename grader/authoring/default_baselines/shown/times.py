"""Features of dates, and of series that are to be continued."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder


def add_seconds(X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, form: str) -> list:
    """Add a date as a number, the seconds since 1970, from which a model can learn a trend."""
    tables = []
    for table in X_train, X_test:
        dates = pd.to_datetime(table[column], format=form, utc=True, errors="coerce")
        seconds = (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds()
        tables.append(table.assign(**{f"{column} in seconds": seconds}))
    return tables


def calendar(X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, parts: list) -> tuple:
    """Give each value of some parts of a date, such as each day of the week, a column of 0 and 1."""
    tables = []
    for table in X_train, X_test:
        dates = pd.to_datetime(table[column], unit="s", errors="coerce").dt
        tables.append(np.column_stack([getattr(dates, part).fillna(-1) for part in parts]))
    spell = OneHotEncoder(handle_unknown="ignore")
    return spell.fit_transform(tables[0]), spell.transform(tables[1])


def add_last_season(
    X_train: pd.DataFrame,
    y_train: np.ndarray,
    X_test: pd.DataFrame,
    time: str,
    series: list,
    step: float,
    season: int,
) -> tuple:
    """Add the latest known value of each row's series at the same point of the season, and its age.

    Rows follow each other at a distance of `step`, and a season has `season` steps.
    """
    rows = pd.concat([X_train, X_test], ignore_index=True)
    known = len(X_train)
    now = ((rows[time] - rows[time].min()) / step).round().to_numpy()
    which = rows.groupby(series, dropna=False).ngroup().to_numpy() if series else np.zeros(len(rows))

    # The test rows cannot look at each other's values. The training rows are cut into stretches
    # of the same length and may not either, or the model would trust the last season too much.
    end, horizon = now[:known].max(), now[known:].max() - now[:known].max()
    last_known = end - ((end - now) // horizon + 1) * horizon
    age = np.ceil((now - last_known) / season) * season

    values = pd.DataFrame(y_train)
    history = values.groupby([which[:known], now[:known]]).mean()
    earlier = history.reindex(pd.MultiIndex.from_arrays([which, now - age])).reset_index(drop=True)
    usual = values.groupby(which[:known]).mean().reindex(which).reset_index(drop=True)
    added = earlier.fillna(usual).add_prefix("last season ")
    rows = rows.assign(**added, **{"age of last season": np.where(earlier[0].isna(), np.nan, age)})
    return rows[:known], rows[known:]
