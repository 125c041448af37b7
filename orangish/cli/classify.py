"""A scorecard for a file, and its accuracy on rows that it did not see."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from orangish.cli.messages import say
from orangish.data.table import Table, store_of
from orangish.extras import require
from orangish.rules.analysis.design import repeat_customers

_N_FOLDS = 5


def scorecard_and_accuracy(table: Table, options: dict[str, Any]) -> list[str]:
    require("sklearn", "orangish classify")
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    from orangish.classification import RuleEnsembleClassifier
    from orangish.classification.inputs import own_classes

    model = RuleEnsembleClassifier(**options)
    lines = str(model.fit(table)).split("\n")
    say(*model.rules_.notes)
    table, labels = own_classes(table)
    sizes = np.unique(labels, return_counts=True)[1]
    customers = repeat_customers(store_of(table).baskets)
    if np.sort(sizes)[-2] < _N_FOLDS or (customers is not None and customers.max() < 2 * _N_FOLDS):
        return [*lines, "", "There are too few rows to measure its accuracy on unseen ones."]
    # A customer's rows stay together, or the model would be tested on people whom it has met.
    kind = StratifiedKFold if customers is None else StratifiedGroupKFold
    n_right = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for seen, unseen in kind(_N_FOLDS, shuffle=True, random_state=0).split(
            labels, labels, customers
        ):
            n_right += np.sum(model.fit(table[seen]).predict(table[unseen]) == labels[unseen])
    accuracy = (
        f"Accuracy on unseen {'rows' if customers is None else 'customers'}: "
        f"{n_right / len(labels):.1%} "
        f"in {_N_FOLDS}-fold cross-validation. The commonest class alone gives "
        f"{sizes.max() / len(labels):.1%}."
    )
    return [*lines, "", accuracy]
