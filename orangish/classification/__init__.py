"""Classifiers and a regressor made of association rules, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING

from orangish.extras import require

__all__ = [
    "CBAClassifier",
    "CMARClassifier",
    "RuleEnsembleClassifier",
    "RuleEnsembleRegressor",
    "RuleListClassifier",
    "load",
]

_MODULE_OF = {
    "CBAClassifier": "cba",
    "CMARClassifier": "cmar",
    "RuleEnsembleClassifier": "ensemble",
    "RuleEnsembleRegressor": "regressor",
    "RuleListClassifier": "rule_list",
    "load": "loading",
}

if TYPE_CHECKING:
    from orangish.classification.cba import CBAClassifier
    from orangish.classification.cmar import CMARClassifier
    from orangish.classification.ensemble import RuleEnsembleClassifier
    from orangish.classification.loading import load
    from orangish.classification.regressor import RuleEnsembleRegressor
    from orangish.classification.rule_list import RuleListClassifier
else:

    def __getattr__(name: str) -> object:
        """Classes load on first use, so that `help(orangish)` works without scikit-learn."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require("sklearn", "orangish.classification")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
