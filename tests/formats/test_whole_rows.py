"""Where a line is a whole row: joined cells, keys, titles and context, each with a near miss."""

import numpy as np
import pandas as pd
import pytest

import orangish as og
from tests.formats.sales import baskets, read, sales, true_baskets
from tests.formats.views import noted

LINES = sales("date", "buyer", "clock")
ORDERS = LINES.groupby("order", as_index=False).agg(
    {"ware": "|".join, "date": "first", "buyer": "first"}
)
RAGGED = "".join(cell.replace("|", ",") + "\n" for cell in ORDERS.ware)


def listed(table):
    return [row.basket() for row in table]


def test_pieces_that_mix_are_items_with_their_customers_and_times():
    table = read(ORDERS, {"buyer": "Customer"})
    assert baskets(table) == true_baskets(LINES)
    assert table.customers == list(ORDERS.buyer)
    assert np.array_equal(table.times, ORDERS.date.to_numpy("datetime64[us]"))


def test_pieces_that_keep_their_places_are_names():
    lines = LINES.assign(ware=LINES.ware + np.where(LINES.index % 2, ", large", ", small"))
    singles = lines.drop_duplicates("order")
    for each in (lines, singles):
        assert baskets(read(each, {"order": "Order", "ware": "Item"})) == true_baskets(each)


def test_a_list_among_attributes_is_a_question():
    people = ORDERS[["ware"]].assign(age=ORDERS.order % 7 + 0.5, pet=["cat", "dog"] * 60)
    with pytest.raises(og.OrangishError, match="not evident") as raised:
        read(people)
    assert baskets(read(people, **raised.value.suggestion)) == true_baskets(LINES)
    assert baskets(read(people, item="xwarex")) == true_baskets(LINES)
    assert len(read(people, layout="table").domain.variables) == 2


def test_an_x_marks_a_quantity_only_if_every_cell_starts_with_one(write):
    table = og.read(write('order,items\n1,"2x saw, 1x glue"\n2,"1 x saw, -1x saw, 3x tape"\n'))
    assert listed(table) == [["saw", "glue"], ["tape"]]
    table = og.read(write('order,items\n1,"2x zoom, strap"\n2,"strap, lens"\n'))
    assert listed(table)[0] == ["2x zoom", "strap"]


def test_keys_before_items(write):
    table = og.read(write("T1,tea,jam\nT2,bun\nT3,jam,bun,tea\n"))
    assert (list(table.keys), listed(table)[0]) == (["T1", "T2", "T3"], ["tea", "jam"])
    table = og.Table.from_baskets(write("I1,I2,I5\nI2,I4\nI3,I1\n"))
    assert (table.keys, listed(table)[0]) == (None, ["I1", "I2", "I5"])


def test_a_title_above_baskets(write):
    table = og.read(write("Till roll of May\n" + RAGGED))
    assert baskets(table) == true_baskets(LINES)
    assert noted(table, "Skipped 1 title line")
    rare = og.read(write("spirit level\n" + RAGGED))
    assert listed(rare)[0] == ["spirit level"]
    assert noted(rare, "skip=1")


@pytest.mark.parametrize("sep", ["::", "||", "~~"])
def test_a_separator_of_several_characters(write, sep):
    text = LINES.iloc[:, :2].to_csv(index=False).replace(",", sep).replace("saw", f'"a{sep}b"')
    table = og.read(write(text))
    assert table.plan.sep == sep
    assert baskets(table) == true_baskets(LINES.replace("saw", f"a{sep}b"))
    assert listed(og.read(write("a§b\nb\n", "a.basket"), sep="§")) == [["a", "b"], ["b"]]


def test_two_bars_may_be_an_empty_cell(write):
    assert og.read(write("order||item|qty\n1||tea|1\n1||jam|2\n")).plan.sep == "|"


FLAGS = pd.crosstab(LINES.order, LINES.ware).reset_index()


def test_context_beside_flags(write):
    wide = FLAGS.assign(day=ORDERS.date, customer=ORDERS.buyer, hour=8 + FLAGS.order % 9)
    table = og.read(write(wide.to_csv(index=False)))
    assert baskets(table) == true_baskets(LINES)
    assert (table.plan.time, table.customers) == ("day", list(ORDERS.buyer))
    assert table.plan.keep == ["hour"]


def test_counts_and_a_fruit_are_items(write):
    wide = FLAGS.assign(saw=FLAGS.saw * 3).rename(columns={"glue": "Date"})
    assert baskets(og.read(write(wide.to_csv(index=False)))) == true_baskets(
        LINES.replace("glue", "Date")
    )


def test_spmf_words_and_comments(write):
    path = write("# by hand\ntea jam -1 bun -1 -2\n% more\nbun -1 -2\n", "a.txt")
    assert (
        og.Sequences.from_items(path).sizes_text()
        == og.Sequences([[["tea", "jam"], ["bun"]], [["bun"]]]).sizes_text()
    )
    with pytest.raises(og.OrangishError, match="holds sequences"):
        og.read(path)
    for name in ("a.txt", "a.dat"):
        assert listed(og.read(write("# by hand\n1 2\n% more\n2 3\n", name))) == [
            ["1", "2"],
            ["2", "3"],
        ]
    assert listed(og.read(write("#tea #jam\n#bun\n", "tags.dat"), "baskets"))[1] == ["#bun"]


@pytest.mark.parametrize("as_file", [False, True])
def test_a_table_reads_back_from_its_frame(as_file):
    lines = sales("moment", "buyer", "town", "each")
    names = {"buyer": "Customer", "town": "Store", "each": "Price"}
    table = read(lines, names) if as_file else og.read(lines.rename(columns=names))
    table.weights = np.arange(len(table)) % 3 + 1
    frame = table.to_pandas()
    again = og.read(frame)
    pd.testing.assert_frame_equal(again.to_pandas(), frame, check_like=True)
    assert (again.places, list(again.weights)) == (table.places, list(table.weights))


def test_attributes_read_back_with_their_customers_and_times():
    table = og.Table("lenses")
    table.customers = np.arange(24) // 2
    table.times = np.datetime64("2024-01-01") + np.arange(24).astype("timedelta64[D]")
    pd.testing.assert_frame_equal(
        og.read(table.to_pandas()).to_pandas(), table.to_pandas(), check_categorical=False
    )
