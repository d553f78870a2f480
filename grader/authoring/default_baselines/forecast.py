"""Finding the series of a table whose test rows come after its training rows, and their season."""

import numpy as np
import pandas as pd

from .recipe import Step
from .shown.times import add_last_season

DAY = 86400
YEAR = 365.2425 * DAY
COMMON_SEASONS = (4, 7, 12, 24, 52)
"""For times that are plain numbers: of quarters, days, months, hours and weeks."""
MIN_FILLED = 0.3
"""Series have a row at this share of all times or more. With fewer, the rows are single events."""


def last_season_step(
    X_train: pd.DataFrame, y_train: np.ndarray, X_test: pd.DataFrame, time: str, labels: str, *, is_date: bool
) -> Step | None:
    """Return the step that adds the last season of the variable `labels`, or None if this is no forecast."""
    times = np.unique(X_train[time])
    if X_test[time].isna().any() or len(times) < 4 or not times[-1] < X_test[time].min():
        return None
    step = _step(times, is_date)
    if X_test[time].max() - times[-1] < step * 0.6 or (series := _series(X_train, X_test, time)) is None:
        return None
    seasons = [round(length / step) for length in (DAY, 7 * DAY, 364 * DAY)] if is_date else COMMON_SEASONS
    # The season is chosen on the training rows, by predicting their last third from the rest.
    early = (X_train[time] <= times[len(times) * 2 // 3 - 1]).to_numpy()
    rows, later = X_train[[*series, time]], y_train[~early].reshape((~early).sum(), -1)

    def error(season: int) -> float:
        added = add_last_season(rows[early], y_train[early], rows[~early], time, series, step, season)[1]
        return float(np.mean(np.abs(added.iloc[:, rows.shape[1] : -1].fillna(0).to_numpy() - later)))

    span = (times[-1] - times[0]) / step
    season = min([1, *(each for each in seasons if 1 < each < span * 2 / 3)], key=error)
    settings = {"time": time, "series": series, "step": step, "season": season}
    return Step("X_train, X_test", add_last_season, "X_train", labels, "X_test", **settings)


def _step(times: np.ndarray, is_date: bool) -> float:
    """Return the usual distance between times. Months, quarters and years get their mean length."""
    gap = float(np.quantile(np.diff(times), 0.5, method="lower"))
    uneven = [length for length in (YEAR / 12, YEAR / 4, YEAR) if is_date and abs(gap / length - 1) < 0.09]
    step = uneven[0] if uneven else gap
    return int(step) if step.is_integer() else step


def _series(X_train: pd.DataFrame, X_test: pd.DataFrame, time: str) -> list[str] | None:
    """Return the columns that tell rows of the same time apart, such as shop and product."""
    moment = pd.factorize(X_train[time])[0]
    most = len(X_train) / (moment.max() + 1) / MIN_FILLED
    codes = {
        str(name): pd.factorize(X_train[name], use_na_sentinel=False)[0]
        for name in X_train.select_dtypes(exclude="float")
        if name != time and X_train[name].nunique() <= most and X_test[name].isin(X_train[name]).mean() > 0.5
    }
    series: list[str] = []
    which, apart = np.zeros_like(moment), moment.max() + 1
    while apart < len(X_train):
        finer = {name: pd.factorize(which * len(which) + code)[0] for name, code in codes.items()}
        counts = {
            name: len(pd.unique(each * len(each) + moment))
            for name, each in finer.items()
            if each.max() < most
        }
        # A column that names series adds as many distinct rows as series, and one of chance values fewer.
        useful = [name for name in counts if counts[name] > apart]
        if not useful:
            break
        best = max(useful, key=lambda name: (counts[name] / (finer[name].max() + 1), counts[name]))
        series.append(best)
        which, apart = finer[best], counts[best]
    return series if apart > 0.9 * len(X_train) else None
