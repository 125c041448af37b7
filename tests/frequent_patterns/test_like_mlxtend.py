"""mlxtend itself is the oracle."""

import importlib
import inspect
import warnings

import numpy as np
import pandas as pd
import pytest

import orangish as og
from orangish import frequent_patterns as ours

with warnings.catch_warnings():  # it changes the filters when it is imported
    import mlxtend.frequent_patterns as theirs
    from mlxtend.preprocessing import TransactionEncoder

BASKETS = [["tea", "jam", "tea"], [], ["bun", "jam"]]
METRICS = inspect.signature(ours.association_rules).parameters["return_metrics"].default


def onehot(seed, unknown=0):
    rng = np.random.default_rng(seed)
    cells = rng.random((41, 6)) < [0.2, 0.4, 0.5, 0.6, 0.8, 1]
    if unknown:
        cells = np.where(rng.random(cells.shape) < unknown, np.nan, cells)
    return pd.DataFrame(cells, columns=list("fedcba"))


def both(name, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        other = getattr(theirs, name)(*arguments, **options)
    return getattr(ours, name)(*arguments, **options), other


def assert_same(mine, other):
    assert list(mine.columns) == list(other.columns)
    keys = [name for name in ("itemsets", "antecedents", "consequents") if name in mine]
    mine, other = (
        {tuple(row.pop(key) for key in keys): row for row in frame.to_dict("records")}
        for frame in (mine, other)
    )
    assert mine.keys() == other.keys()
    assert all(mine[key] == pytest.approx(other[key], nan_ok=True) for key in other)


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax", "hmine", "association_rules"])
def test_the_arguments(name):
    mine, other = (inspect.signature(getattr(each, name)).parameters for each in (ours, theirs))
    assert list(mine) == list(other)


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax", "hmine"])
@pytest.mark.parametrize("options", [{}, {"use_colnames": True, "max_len": 3}])
@pytest.mark.parametrize("seed", range(3))
def test_itemsets(seed, options, name):
    frame = onehot(seed)
    mine, other = both(name, frame, min_support=0.15, **options)
    assert_same(mine, other)
    by_row = pd.DataFrame(np.ascontiguousarray(frame), columns=frame.columns, copy=False)
    for kind in (int, float, "boolean", pd.SparseDtype(bool, False), bool):
        assert getattr(ours, name)(by_row.astype(kind), 0.15, **options).equals(mine)
    assert getattr(ours, name)(by_row, 0.15, **options).equals(mine)


def test_apriori_has_the_same_order():
    pd.testing.assert_frame_equal(*both("apriori", onehot(0), 0.1, True))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("unknown", [0, 0.1])
def test_rules(metric, unknown):
    frame = onehot(1, unknown)
    itemsets, other = both("fpgrowth", frame, 0.3, bool(unknown), True)
    assert_same(itemsets, other)
    threshold = {"lift": 1.0123, "conviction": 1.123, "leverage": 0.00123}.get(metric, 0.3123)
    assert_same(*both("association_rules", itemsets, 41, frame, bool(unknown), metric, threshold))


def test_other_options():
    assert_same(*both("fpmax", onehot(2, 0.1), 0.3, null_values=True))
    itemsets = ours.fpmax(onehot(2), 0.3)
    assert_same(*both("association_rules", itemsets, support_only=True, min_threshold=0.1))
    itemsets = ours.apriori(onehot(2), 0.3)
    assert_same(*both("association_rules", itemsets, return_metrics=["lift", "support"]))
    assert ours.association_rules(ours.apriori(onehot(2)[:0])).empty


def test_the_encoder():
    mine, other = ours.TransactionEncoder().fit(BASKETS), TransactionEncoder().fit(BASKETS)
    cells = other.transform(BASKETS)
    assert mine.columns_mapping_ == other.columns_mapping_
    assert np.array_equal(mine.transform(BASKETS), cells)
    assert np.array_equal(mine.fit_transform(iter(BASKETS), sparse=True).toarray(), cells)
    assert mine.inverse_transform(cells) == other.inverse_transform(cells)
    assert list(mine.set_output(transform="pandas").transform(BASKETS)) == other.columns_


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: ours.apriori(BASKETS), "TransactionEncoder"),
        (lambda: ours.apriori(onehot(0) * 2), "df > 0"),
        (lambda: ours.apriori(pd.DataFrame({"a": ["tea"]})), "'tea'"),
        (lambda: ours.fpgrowth(onehot(0, 0.2)), "null_values=True"),
        (lambda: ours.hmine(onehot(0), 0), "positive number"),
        (lambda: ours.association_rules(ours.apriori(onehot(0)), "lift"), "metric='lift'"),
        (lambda: ours.association_rules(ours.fpmax(onehot(0))), "support_only"),
        (lambda: ours.TransactionEncoder().fit(BASKETS).transform([["gin"]]), "'gin'"),
    ],
)
def test_mistakes(mistake, words):
    with pytest.raises(og.OrangishError, match=words):
        mistake()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("miner", ["apriori", "fpgrowth", "fpmax", "hmine"])
@pytest.mark.parametrize(("cell", "support"), [(1, 0.0), (1, -1), (1, 2), (np.nan, 0.5), (2, 0.5)])
def test_an_error_starts_with_mlxtends_words(miner, cell, support):
    errors = []
    for package in (ours, theirs):
        with pytest.raises(ValueError, match=r"min_support|DataFrame") as caught:
            getattr(package, miner)(pd.DataFrame({"a": [1, cell], "b": [0, 1]}), support)
        errors.append(str(caught.value))
    assert errors[0].startswith(errors[1])


@pytest.mark.parametrize("name", ["apriori", "association_rules", "fpgrowth", "fpmax", "hmine"])
def test_each_function_has_a_module_of_its_name(name):
    module = importlib.import_module(f"orangish.frequent_patterns.{name}")
    assert getattr(module, name) is getattr(ours, name)


@pytest.mark.parametrize("sparse", [False, True])
def test_the_empty_label_is_a_column(sparse):
    baskets = [["tea", "", ""], ["jam", "tea"], [""]]
    one, other = TransactionEncoder().fit(baskets), ours.TransactionEncoder().fit(iter(baskets))
    assert one.columns_ == other.columns_ == ["", "jam", "tea"]
    assert (one.transform(baskets, sparse) != other.transform(baskets, sparse)).sum() == 0


def test_the_line_of_progress_and_the_empty_frame(capsys):
    printed = []
    for module in (theirs, ours):
        found = module.apriori(onehot(0), 0.1, verbose=1, low_memory=True)
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    one, other = (each.association_rules(found, min_threshold=2) for each in (theirs, ours))
    assert one.equals(other)
