"""`load`: a model from the file that its `save` wrote."""

from typing import Any

from orangish.classification.base import Fitted, RuleModel
from orangish.classification.cba import CBAClassifier
from orangish.classification.cmar import CMARClassifier
from orangish.classification.ensemble import RuleEnsembleClassifier
from orangish.classification.regressor import RuleEnsembleRegressor
from orangish.classification.rule_list import RuleListClassifier
from orangish.classification.storage import load_model
from orangish.common.memory import within_memory
from orangish.common.writing import FilePath, as_path

_KINDS: tuple[type[RuleModel], ...] = (
    CBAClassifier,
    CMARClassifier,
    RuleEnsembleClassifier,
    RuleEnsembleRegressor,
    RuleListClassifier,
)


@within_memory
def load(path: FilePath) -> Any:
    """Read the model that `save` wrote as ``.json``. That runs no code from the file."""
    return load_model(as_path(path), {kind.__name__: kind for kind in _KINDS}, Fitted)
