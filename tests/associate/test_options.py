"""What `help`, completion and a type checker see."""

import inspect
import pydoc
import re
from typing import get_args

import pytest
from sklearn.base import clone

import orangish as og
from orangish.associate.options import Option
from orangish.rules.measures import MEASURES
from orangish.rules.names import MeasureName

INDUCERS = [
    og.AssociationRulesSparseInducer,
    og.AssociationRulesInducer,
    og.SignificantRulesInducer,
]


@pytest.mark.parametrize("inducer", INDUCERS)
def test_every_option_is_a_documented_keyword(inducer):
    options = {name for name in dir(inducer) if isinstance(getattr(inducer, name), Option)}
    parameters = inspect.signature(inducer).parameters
    assert set(parameters) - {"data", "weight_id"} == options
    assert inducer().get_params() == {name: parameters[name].default for name in options}
    documented = re.findall(r"^ *([\w, ]+) : ", inducer.__doc__, re.MULTILINE)
    assert options <= set(", ".join(documented).split(", "))
    assert "min_count: float | None = None" in pydoc.render_doc(inducer)
    assert clone(inducer(min_count=3)).min_count == 3


def test_every_measure_has_a_typed_name_and_a_property():
    assert get_args(MeasureName) == tuple(MEASURES)
    assert {*MEASURES, "left", "right"} <= set(dir(og.AssociationRule))


def test_subpackages_are_listed():
    assert {"classification", "plot", "spark", "teach"} <= set(dir(og))
