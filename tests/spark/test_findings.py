"""`discover` on a cluster: as on one machine if the data fits, and else counted on all of it."""

import numpy as np
import pyarrow as pa
import pytest

import orangish as og
from orangish.spark import SparkTable
from tests.shops import visits
from tests.spark.test_mining import from_arrow

pytestmark = pytest.mark.spark

COUNTED = ("n_applies_left", "n_applies_right", "n_applies_both", "n_examples")


@pytest.fixture(scope="module")
def lines():
    """Item 1 comes with item 0, and item 3 on the visit after item 2. Some buyers are guests."""
    rng = np.random.default_rng(0)
    about, bought = visits(rng, None, 900)
    about = about.sort_values(["customer", "time"], ignore_index=True)
    bought[:, 2] = rng.random(len(bought)) < 0.1
    bought[:, 1] |= bought[:, 0] & (rng.random(len(bought)) < 0.7)
    bought[1:, 3] |= bought[:-1, 2]
    basket, item = np.nonzero(bought)
    lines = about.iloc[basket].assign(receipt=basket, product=[f"p{each}" for each in item])
    lines["customer"] = np.where(basket % 9, "c" + lines.customer.astype(str), "guest")
    lines.loc[item % 7 == 5, "customer"] = None  # only some lines of a basket tell its customer
    lines = lines.assign(quantity=rng.integers(0, 9, len(lines)), amount=item / 4 + 1)
    return pa.Table.from_pandas(lines.astype({"time": "M8[us]"}), preserve_index=False)


@pytest.fixture(scope="module")
def frame(spark, lines):
    from pyspark.sql.functions import expr

    text = lines.set_column(2, "time", lines["time"].cast(pa.string()))
    return from_arrow(spark, text).withColumn("time", expr("cast(time as timestamp_ntz)"))


def test_data_that_fits_gives_what_one_machine_does(frame, lines):
    found = og.discover(SparkTable.from_long(frame, "receipt", "product"))
    alone = og.discover(lines, basket="receipt", item="product")
    assert (str(found), found.notes) == (str(alone), alone.notes)
    assert found.together
    assert found.later


def test_the_findings_of_a_sample_are_counted_on_all_the_data(frame, lines):
    table = SparkTable.from_long(frame, "receipt", "product", sample_lines=len(lines) // 3 + 1)
    found, whole = og.discover(table), og.read(lines, basket="receipt", item="product")
    assert 0.25 < len(found.table) / len(whole) < 0.4
    (note,) = (note for note in found.notes if "sample of whole customers" in note)
    assert "All figures of changes and differences are the sample's" in note
    assert [{*found.together[0].items}, found.later[0].items] == [{"p0", "p1"}, ("p2", "p3")]
    for section, sums in (
        (found.together, ["n_customers", "n_anonymous", "revenue"]),
        (found.later, []),
    ):
        again = section.rules.evaluate(whole)
        for name in (*COUNTED, *sums):
            assert section.rules.measure(name) == pytest.approx(again.measure(name)), name
        assert section.rules.measure("excess") == pytest.approx(again.measure("excess"), 0.2)
        assert section[0].rule.test.is_guaranteed


def test_what_a_cluster_cannot_do_is_refused_by_name(spark, frame):
    with pytest.raises(og.OrangishError, match=r"since .* Filter or join"):
        og.discover(SparkTable.from_long(frame, "receipt", "product"), since="2024-06-01")
    with pytest.raises(og.OrangishError, match="from_long"):
        og.discover(SparkTable(spark.sql("select array('a') as items")))
    with pytest.raises(og.OrangishError, match="'buyer'"):
        SparkTable.from_long(frame, "receipt", "product", customer="buyer")
