import pickle

import pytest

import orangish as og
from orangish.errors import InvalidValue, Mention, MissingDependency, MissingFile, in_python, option
from orangish.extras import require


def test_an_error_carries_the_options_that_it_names():
    with pytest.raises(og.TooManyResults) as caught:
        og.AssociationRulesSparseInducer([range(9)], result_limit=10)
    named = [(each.name, each.value) for each in caught.value.options]
    assert named == [("result_limit", 10), ("support", None), ("max_size", 2)]


@pytest.mark.parametrize("kind", [InvalidValue, MissingFile])
def test_mentions_survive_adding_and_pickling(kind):
    error = pickle.loads(pickle.dumps(kind("max_size: " + option("k", 3) + in_python("!") + ".")))
    assert (str(error), error.options) == ("max_size: k=3!.", [Mention("k", 3, "k=3")])
    assert error.message.worded(lambda mention: f"<{mention.name}>") == "max_size: <k><None>."


def test_whole_numbers_are_checked_alike_everywhere():
    rules = og.AssociationRulesSparseInducer([range(3)], max_size=2.0)
    assert len(rules.top(2.0)) == 2
    assert len(og.Table("lenses").discretize(bins=2.0)) == 24
    with pytest.raises(og.OrangishError, match="whole number"):
        rules.top(2.5)


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [("pyarrow requires NumPy 2.0 or newer", '"pyarrow<26"'), ("bad symbol", "SciPy and pandas")],
)
def test_a_dependency_that_does_not_import_comes_with_a_remedy(
    tmp_path, monkeypatch, cause, remedy
):
    (tmp_path / "unfit.py").write_text(f"raise ImportError({cause!r})")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingDependency, match=remedy):
        require("unfit", "Reading")
