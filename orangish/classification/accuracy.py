"""A model's accuracy on rows that it did not see."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from orangish.classification.inputs import own_classes
from orangish.data.table import Table
from orangish.rules.analysis.design import repeat_customers

_N_FOLDS = 5


class Accuracy(NamedTuple):
    """What a classifier's `cross_validate` gives. It prints as a sentence.

    Attributes
    ----------
    accuracy : float
        The share of rows that were predicted rightly, or NaN if there are too few to tell.
    commonest : float
        The same for always predicting the commonest class.
    by_customer : bool
        Whether each customer's rows were held out together.
    """

    accuracy: float
    commonest: float
    by_customer: bool

    def __str__(self) -> str:
        if np.isnan(self.accuracy):
            return "There are too few rows to measure its accuracy on unseen ones."
        return (
            f"Accuracy on unseen {'customers' if self.by_customer else 'rows'}: "
            f"{self.accuracy:.1%} in {_N_FOLDS}-fold cross-validation. The commonest class alone "
            f"gives {self.commonest:.1%}."
        )


def cross_validate(model: Any, table: Table) -> Accuracy:
    table, labels = own_classes(table)
    sizes = np.sort(np.unique(labels, return_counts=True)[1])
    customers, n_right = repeat_customers(table.store.baskets), np.nan
    if sizes[:-1].max(initial=0) >= _N_FOLDS and (
        customers is None or customers.max() >= 2 * _N_FOLDS
    ):
        kind = StratifiedKFold if customers is None else StratifiedGroupKFold
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            folds = list(
                kind(_N_FOLDS, shuffle=True, random_state=0).split(labels, labels, customers)
            )
        n_right = sum(
            np.sum(clone(model).fit(table[seen]).predict(table[unseen]) == labels[unseen])
            for seen, unseen in folds
        )
    return Accuracy(
        float(n_right / len(labels)), float(sizes[-1] / len(labels)), customers is not None
    )
