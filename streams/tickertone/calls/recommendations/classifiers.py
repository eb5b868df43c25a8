"""The paper's ten classifiers, with scikit-learn's defaults but for its K = 3."""

import warnings
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tickertone.calls.recommendations.examples import Example, Features

CLASSIFIERS = {
    "svm": "svm:SVC",
    "mlp": "neural_network:MLPClassifier",
    "logistic": "linear_model:LogisticRegression",
    "gaussian-process": "gaussian_process:GaussianProcessClassifier",
    "ridge": "linear_model:RidgeClassifier",
    "naive-bayes": "naive_bayes:GaussianNB",
    "random-forest": "ensemble:RandomForestClassifier",
    "decision-tree": "tree:DecisionTreeClassifier",
    "gradient-boosting": "ensemble:GradientBoostingClassifier",
    "knn": "neighbors:KNeighborsClassifier",
}
MAJORITY = "majority"
FEATURE_SETS = ("argumentation", "baseline")
SEED = 0


def fit_predict(
    classifier: str, feature_set: str, train: Sequence[Example], calls: Sequence[Features]
) -> list[int]:
    """Fit on standardised features, and give each of `calls` its index in `CLASSES`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows = [getattr(each.features, feature_set) for each in train]
    ranks = [each.rank for each in train]
    if classifier == MAJORITY or len(set(ranks)) == 1 or len(set(rows)) == 1:
        return [max(sorted(set(ranks)), key=ranks.count)] * len(calls)
    estimator: Any = resolve_name(f"sklearn.{CLASSIFIERS[classifier]}")()
    wanted = {"random_state": SEED, "n_neighbors": min(3, len(train))}
    estimator.set_params(**{key: wanted[key] for key in wanted.keys() & estimator.get_params()})
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = make_pipeline(StandardScaler(), estimator).fit(rows, ranks)
    return [int(rank) for rank in model.predict([getattr(each, feature_set) for each in calls])]
