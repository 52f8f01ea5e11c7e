"""The paper's six classifiers, and users' own, as scikit-learn pipelines."""

from math import isqrt
from typing import Any, Self

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import Booster, QuantileDMatrix, XGBClassifier

from anxdb.arrays import Floats, Ints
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


class BootstrapForest(XGBClassifier):
    """Breiman's forest on XGBoost's histogram trees, which grow about three times as fast as scikit-learn's.

    As in scikit-learn, weights set each window's chance of being drawn into a tree's bootstrap sample.
    Weighting the loss instead cannot favour a class, since an unpruned tree's leaves are pure.
    """

    def fit(self, X: Floats, y: Ints, *, sample_weight: Floats | None = None) -> Self:
        """Grow `n_estimators` independent trees. `y` is 0 or 1."""
        trees, windows = self.get_num_boosting_rounds(), len(y)
        chance = np.ones(windows) if sample_weight is None else sample_weight
        chance = chance / chance.sum()
        generator = np.random.default_rng(self.random_state)
        data = QuantileDMatrix(X, y, max_bin=self.max_bin, nthread=self.n_jobs)
        # On labels of 0 and 1, squared error is Gini impurity and a leaf's value is its share of anxious
        # windows. Every tree is fitted to the same residuals, so their shrunken sum is their mean.
        mean_of_trees = {"objective": "reg:squarederror", "base_score": 0.5, "learning_rate": 1 / trees}
        booster = Booster(self.get_xgb_params() | mean_of_trees, [data])
        for tree in range(trees):
            draws = generator.multinomial(windows, chance).astype(np.float32)
            booster.boost(data, tree, grad=draws * (0.5 - y), hess=draws)
        self._Booster, self.n_classes_ = booster.reset(), 2
        return self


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


def _random_forest(features: int, seed: int) -> BootstrapForest:
    return BootstrapForest(
        objective="reg:squarederror",
        n_estimators=100,
        reg_lambda=0,
        min_child_weight=0.01,
        max_depth=32,
        max_bin=32,
        # XGBoost rounds the number of columns down.
        colsample_bynode=min(1.0, (isqrt(features) + 0.5) / features),
        importance_type="total_gain",
        n_jobs=1,
        random_state=seed,
    )
