"""A model's accuracy on rows that it did not see."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from orangish.classification.inputs import own_classes, own_numbers, with_usable_metas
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
    table, labels = own_classes(with_usable_metas(table))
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


class Explained(NamedTuple):
    """What the regressor's `cross_validate` gives. It prints as a sentence.

    Attributes
    ----------
    r_squared : float
        The share of the variance that the predictions explain, or NaN if there are too few rows.
    by_customer : bool
        Whether each customer's rows were held out together.
    """

    r_squared: float
    by_customer: bool

    def __str__(self) -> str:
        if np.isnan(self.r_squared):
            return "There are too few rows to measure its accuracy on unseen ones."
        return (
            f"On unseen {'customers' if self.by_customer else 'rows'} it explains "
            f"{self.r_squared:.1%} of the variance, in {_N_FOLDS}-fold cross-validation."
        )


def cross_validate_numbers(model: Any, table: Table) -> Explained:
    table, numbers = own_numbers(with_usable_metas(table))
    customers = repeat_customers(table.store.baskets)
    n_units = len(numbers) if customers is None else customers.max()
    if n_units < 2 * _N_FOLDS or not np.ptp(numbers):
        return Explained(np.nan, customers is not None)
    folds = (KFold if customers is None else GroupKFold)(_N_FOLDS, shuffle=True, random_state=0)
    errors = sum(
        np.sum((clone(model).fit(table[seen]).predict(table[unseen]) - numbers[unseen]) ** 2)
        for seen, unseen in folds.split(numbers, groups=customers)
    )
    return Explained(float(1 - errors / len(numbers) / numbers.var()), customers is not None)
