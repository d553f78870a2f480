"""Every learner passes scikit-learn's own estimator checks."""

import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.estimator_checks import check_estimator

from grader import reference

CANDIDATES = [reference.KNNClassifier(), reference.KNNClassifier(k=3)]
ARGUMENTS = {
    "CrossValidation": {"learners": CANDIDATES},
    "StructuralRiskMinimisation": {"learners": CANDIDATES, "complexities": [0.2, 0.1]},
    "AdaBoost": {"rounds": 10},
    "NetworkClassifier": {"max_iter": 30},
    "NetworkRegressor": {"max_iter": 30},
}
PUBLIC = (getattr(reference, name) for name in dir(reference))
LEARNERS = [each for each in PUBLIC if isinstance(each, type) and issubclass(each, BaseEstimator)]


@pytest.mark.filterwarnings("ignore:The graph is not connected")
@pytest.mark.parametrize("learner", LEARNERS)
def test_estimator_checks(learner):
    results = check_estimator(learner(**ARGUMENTS.get(learner.__name__, {})), on_fail=None, on_skip=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}
    assert sum(each["status"] == "passed" for each in results) > 30
