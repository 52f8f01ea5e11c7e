"""The paper's six classifiers, and users' own, as scikit-learn pipelines."""

from math import isqrt
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from anxdb.arrays import Floats
from anxdb.errors import AnxdbError
from anxdb.learning.method import Estimator, Method
from anxdb.learning.recipe_steps import instantiate

KERNEL_ROWS = 512


class RadialSVC(SVC):  # type: ignore[misc]
    """An `SVC` that scores by matrix products, where libsvm goes a pair of windows at a time."""

    def decision_function(self, X: Floats) -> Floats:
        if self.kernel != "rbf":
            return np.asarray(super().decision_function(X))
        blocks = (X[first : first + KERNEL_ROWS] for first in range(0, len(X), KERNEL_ROWS))
        margins = [
            rbf_kernel(block, self.support_vectors_, self._gamma) @ self.dual_coef_[0] for block in blocks
        ]
        return np.asarray(np.concatenate(margins) + self.intercept_[0])


def build(classifier: str | Estimator, method: Method, features: int) -> Pipeline:
    """An unfitted pipeline for `features` columns. It starts by imputing their training means."""
    if isinstance(classifier, Estimator):
        steps = [instantiate(step, method.seed) for step in classifier.steps]
        if not any(hasattr(steps[-1], name) for name in ("predict_proba", "decision_function")):
            raise AnxdbError(f"{classifier.steps[-1].path} gives no scores. End the steps with a classifier.")
    else:
        steps = _papers_steps(classifier, method, features)
    # That a value is undefined says something, such as that there was no skin response. A tree can tell the
    # imputed mean from other values, but a smooth model would take it for a typical one.
    flags = classifier in ("C1", "C4", "DNN")
    return make_pipeline(SimpleImputer(keep_empty_features=True, add_indicator=flags), *steps)


def _papers_steps(name: str, method: Method, features: int) -> list[Any]:
    match name:
        case "C1":
            return [StandardScaler(), LogisticRegression(max_iter=1000)]
        case "C2":
            return [_random_forest(features, method.seed)]
        case "C3":
            return [DecisionTreeClassifier(random_state=method.seed)]
        case "C4":
            return [StandardScaler(), RadialSVC(gamma="auto")]
        case "C5":
            return [XGBClassifier(max_bin=64, n_jobs=1, random_state=method.seed)]
    network = MLPClassifier(
        (256, 128, 64, 32, 16),
        learning_rate_init=0.0001,
        max_iter=method.dnn_epochs,
        n_iter_no_change=method.dnn_epochs,
        random_state=method.seed,
    )
    return [StandardScaler(), network]


def _random_forest(features: int, seed: int) -> XGBClassifier:
    """Breiman's forest on XGBoost's histogram trees, which grow about three times as fast as scikit-learn's.

    On labels of 0 and 1, squared error is Gini impurity and a leaf's value is its share of anxious windows.
    Each tree draws 63.2% of the windows, the share that a bootstrap sample holds.
    """
    return XGBClassifier(
        objective="reg:squarederror",
        n_estimators=1,
        num_parallel_tree=100,
        learning_rate=1,
        base_score=0.5,
        reg_lambda=0,
        min_child_weight=0.01,
        max_depth=32,
        max_bin=32,
        subsample=0.632,
        # XGBoost rounds the number of columns down.
        colsample_bynode=min(1.0, (isqrt(features) + 0.5) / features),
        importance_type="total_gain",
        n_jobs=1,
        random_state=seed,
    )
