"""Building a recipe's steps. A recipe is data: it can open no file, and run nothing but a listed class."""

from importlib import import_module
from typing import Any

from anxdb.errors import AnxdbError, suggest
from anxdb.learning.method import EstimatorStep
from anxdb.learning.recipe_classes import RECIPE_CLASSES

# Each names a folder, a function or an attribute to fetch, or hands arguments to a function unchecked.
_NOT_DATA = {
    *("memory", "callback", "callbacks", "importance_getter", "score_func"),
    *("fun_args", "kernel_params", "kwargs", "metric_params"),
}
# With these, a saved model would not load safely, or would score otherwise.
_NOT_SAVED = {"categorical_features", "missing"}


def instantiate(step: EstimatorStep, seed: int, *, nested: bool = False) -> Any:
    """The step's estimator, unfitted. An unset `random_state` takes the seed."""
    kind = _estimator_class(step.path, nested)
    for name in step.parameters:
        if name in _NOT_DATA:
            raise AnxdbError(
                f"{step.path} may not be given {name}: a recipe cannot name a file or a function. Remove it."
            )
        if name in _NOT_SAVED:
            raise AnxdbError(f"{step.path} could not be saved as a model if it were given {name}. Remove it.")
    # XGBoost hands any other name on to its C++ library.
    if step.path.startswith("xgboost.") and (unknown := sorted(step.parameters.keys() - kind().get_params())):
        raise AnxdbError(
            f"{step.path} cannot take these parameters: {', '.join(unknown)}. "
            + suggest(unknown[0], kind().get_params().keys() - _NOT_DATA)
        )
    arguments = {name: _argument(value, seed) for name, value in step.parameters.items()}
    try:
        estimator = kind(**arguments)
    except TypeError as error:
        raise AnxdbError(f"{step.path} cannot take these parameters: {error}.") from None
    if estimator.get_params(deep=False).get("random_state", seed) is None:
        estimator.set_params(random_state=seed)
    return estimator


def _argument(value: Any, seed: int) -> Any:
    """A recipe's value as scikit-learn wants it: nested steps built, and arrays of plain values as tuples."""
    if isinstance(value, dict) and "class" in value:
        return instantiate(EstimatorStep.checked(value, "A nested estimator"), seed, nested=True)
    if isinstance(value, list):
        items = [_argument(each, seed) for each in value]
        return items if any(isinstance(each, list) for each in value) else tuple(items)
    return value


def _estimator_class(path: str, nested: bool) -> Any:
    if path not in RECIPE_CLASSES:
        raise AnxdbError(
            f"{path!r} is not among the classes that a recipe may name, which are those that can be saved "
            f"and loaded safely. {suggest(path, RECIPE_CLASSES)}"
        )
    if nested and path.startswith("xgboost."):
        raise AnxdbError(
            f"{path} can be saved as a model only as the last step. Inside another estimator, use "
            "sklearn.ensemble.HistGradientBoostingClassifier."
        )
    module, _, name = path.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError):
        raise AnxdbError(f"The installed {module} has no {name}. Name another class.") from None
