import pytest

import orangish as og
from orangish.common.orange_names import OrangeSpellings, modern_name


class Options(OrangeSpellings):
    support = 0.3
    store_examples = False


def test_camel_case_reads_the_same_attribute():
    assert Options().storeExamples is False


def test_tables_and_their_parts():
    lenses = og.Table("lenses")
    assert lenses.domain.classVar is lenses.domain.class_var
    assert lenses.domain.attributes == lenses.domain.features
    assert (lenses[0].getclass(), lenses[0][0].isSpecial(), lenses[0][0].isDK()) == ("none", 0, 0)


def test_short_names_warn_at_the_users_line():
    with pytest.warns(DeprecationWarning, match="support") as caught:
        assert Options().supp == 0.3
    assert caught[0].filename == __file__


def test_other_names_are_left_alone():
    assert modern_name("maxLeft") == "maxLeft"
    assert not hasattr(Options(), "nLeft")
