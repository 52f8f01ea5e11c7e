"""A fitted pipeline as bytes that can be loaded without running any code from them."""

from collections.abc import Iterator, Mapping

import numpy as np
import skops.io
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.tree._tree import TREE_LEAF, Tree

from anxdb.errors import AnxdbError

STEPS = "steps.skops"
BOOSTER = "xgboost.json"
# Besides the estimators of scikit-learn and the arrays that skops trusts of itself.
TRUSTED_TYPES = (
    "anxdb.learning.classifiers.RadialSVC",
    "numpy.dtype",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
)


def pack_pipeline(pipeline: Pipeline) -> dict[str, bytes]:
    """The steps in skops's format, except a final XGBoost classifier, which goes in its own."""
    from xgboost import XGBClassifier

    *first, (_, last) = pipeline.steps
    if isinstance(last, XGBClassifier):
        return {STEPS: skops.io.dumps(first), BOOSTER: bytes(last.get_booster().save_raw("json"))}
    return {STEPS: skops.io.dumps(pipeline.steps)}


def unpack_pipeline(parts: Mapping[str, bytes]) -> Pipeline:
    """Undo `pack_pipeline`. A type that is not trusted is refused before any object is built."""
    if unknown := sorted(set(skops.io.get_untrusted_types(data=parts[STEPS])) - set(TRUSTED_TYPES)):
        raise AnxdbError(f"it holds {', '.join(unknown)}, which cannot be loaded safely. Use another model.")
    steps = skops.io.loads(parts[STEPS], trusted=list(TRUSTED_TYPES))
    if not all(map(_is_sound, _trees(steps))):
        raise ValueError("a decision tree has a branch that leads outside it")
    if BOOSTER in parts:
        from xgboost import XGBClassifier

        booster = XGBClassifier(n_jobs=1)
        booster.load_model(bytearray(parts[BOOSTER]))
        steps.append(("xgbclassifier", booster))
    return Pipeline(steps)


def _trees(value: object) -> Iterator[Tree]:
    if isinstance(value, Tree):
        yield value
    elif isinstance(value, BaseEstimator):
        yield from _trees(list(vars(value).values()))
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for each in value:
            yield from _trees(each)


def _is_sound(tree: Tree) -> bool:
    """scikit-learn follows a tree's links without checking them, so a wrong one would crash or hang it."""
    if not 0 < tree.node_count <= tree.capacity:
        return False
    forks = np.flatnonzero(tree.children_left != TREE_LEAF)
    children, features = (
        np.array([tree.children_left[forks], tree.children_right[forks]]),
        tree.feature[forks],
    )
    return bool(
        np.all((forks < children) & (children < tree.node_count))
        and np.all((features >= 0) & (features < tree.n_features))
    )
