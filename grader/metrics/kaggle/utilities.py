"""What a metric file gets when it imports `kaggle_metric_utilities`.

Kaggle's module shows teams some of a library's errors. These may quote labels, so this one shows none.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


class ParticipantVisibleError(Exception):
    """Its message goes to the team."""


class HostVisibleError(Exception):
    """Its message goes to the instructor, like that of any other error."""


def treat_as_participant_error(error_message: str, solution: Any) -> bool:
    return False


def safe_call_score(
    metric_function: Callable[..., Any], solution: Any, submission: Any, **options: Any
) -> Any:
    return metric_function(solution, submission, **options)


def verify_valid_probabilities(df: Any, df_name: str) -> None:
    """Refuse a table whose rows are not distributions."""
    values = np.asarray(df)
    if values.dtype.kind not in "biuf" or values.min() < 0 or values.max() > 1:
        raise ParticipantVisibleError(f"The {df_name} must hold only numbers from 0 to 1.")
    if not np.allclose(values.sum(axis=1), 1):
        raise ParticipantVisibleError(f"Each row of the {df_name} must add up to 1.")
