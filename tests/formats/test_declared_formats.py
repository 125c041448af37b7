"""`.basket`, `.dat`, `.tab` and `.arff`."""

import pytest

from orangish.common.fields import DONT_CARE, DONT_KNOW
from orangish.errors import FormatError, InvalidValue, OrangishWarning
from tests.formats.readers import read_baskets, read_long, read_onehot, read_table
from tests.formats.views import cells, kinds, noted, rows


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_basket(write, line_end):
    text = "a b, Te\ta ,,#x, ? | comment\n   \n| comment\n007=2, 007 = 1.5, NA, NA\n| last"
    baskets = read_table(write(text.replace("\n", line_end), "a.basket"))
    assert rows(baskets) == [["a b", "Tea", "#x", "?"], ["007", "NA"]]
    assert baskets.quantities.tolist() == [1, 1, 1, 1, 3.5, 2]


def test_an_item_of_no_quantity_is_absent(write):
    baskets = read_table(write("a=, b\na=0\nc=-1, c=2\n", "a.basket"))
    assert rows(baskets) == [["b"], [], ["c"]]
    assert noted(baskets, "2 items with a quantity of zero")


def test_dat(write):
    baskets = read_table(write("3 1  2 3 \n\n 007\t1\n", "a.dat.gz"))
    assert rows(baskets) == [["3", "1", "2"], ["007", "1"]]
    assert (baskets.labels, baskets.notes) == (["3", "1", "2", "007"], [])


def test_a_title_in_a_dat_file_is_pointed_out(write):
    assert noted(read_table(write("March sales\n1 2\n2 3\n", "a.dat")), "'March'")


def test_baskets_have_no_class(write):
    with pytest.raises(InvalidValue, match="right_from"):
        read_table(write("1 2\n", "a.dat"), "1")


TAB = (
    "colour\tsize\tname\tnote\tbuys\n"
    "| a comment between header rows\n"
    "red dark\\ blue\tc\tstring\td\tdiscrete\n"
    "\t\tmeta\ti\tclass\n"
    "green\t1,5\tAnn\tx\tyes\n"
    "\t\t\t\t\n"
    "dark\\ blue\t4cm\t a|b \tx\tNo\n"
    "|\tcomment\n"
    "~\t?\t\tx\tmaybe\n"
    "NA\t2.25\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_tab(write, line_end):
    table = read_table(write(TAB.replace("\n", line_end), "a.tab"))
    assert cells(table) == {
        "colour": ["green", "dark blue", None, None],
        "size": [1.5, 4, None, 2.25],
        "name": ["Ann", "a|b", None, None],
        "buys": ["yes", "No", "maybe", None],
    }
    assert kinds(table) == [
        "discrete feature",
        "continuous feature",
        "string meta",
        "discrete class",
    ]
    colour, size, _, buys = table.columns
    assert (colour.values, buys.values) == (("red", "dark blue", "green"), ("No", "maybe", "yes"))
    assert colour.cells[2:].tolist() == [DONT_CARE, DONT_KNOW]
    assert size.decimals == 2
    assert noted(table, "'4cm'")


@pytest.mark.parametrize(
    ("flags", "order"), [("", ("none", "10", "2", "absent")), ("i", ("2", "absent", "10", "none"))]
)
def test_value_order_and_no_class(write, flags, order):
    text = f"a\tb\nd\td\n{flags}\n" + "".join(f"x\t{v}\n" for v in ("2", "absent", "10", "none"))
    column = read_table(write(text, "a.tab")).columns[-1]
    assert (column.values, column.role) == (order, "feature")


def test_a_first_row_that_looks_like_flags(write):
    assert cells(read_table(write("a\tb\nd\td\n\nc\tm\n", "a.tab"))) == {"a": ["c"], "b": ["m"]}


def test_class_var_replaces_the_marked_class(write):
    roles = [column.role for column in read_table(write(TAB, "a.tab"), " COLOUR").columns]
    assert roles == ["class", "feature", "meta", "feature"]


def test_basket_column(write):
    path = write("who\twords\ns\tbasket\nm\nAnn\ta b=2 a\nBob\t\n", "a.tab")
    assert rows(read_table(path).baskets) == rows(read_baskets(path)) == [["a", "b"], []]


def test_tab_header_in_other_files(write):
    text = "a,b\ndiscrete,continuous\nclass,\nx,1\n"
    assert kinds(read_table(write(text))) == ["discrete class", "continuous feature"]
    quoted = '"a"\t"b"\n"d"\t"c"\n""\t""\n"x"\t"1"\n'
    assert cells(read_table(write(quoted, "a.tab"))) == {"a": ["x"], "b": [1]}


@pytest.mark.parametrize("sep", "\t;,")
@pytest.mark.parametrize("title", ["", "Survey\nMarch\n\n"])
def test_tab_as_spreadsheets_save_it(write, sep, title):
    table = read_table(write(title + "a b\nd c\nclass \nx 1.5\n".replace(" ", sep), "a.tab"))
    assert cells(table) == {"a": ["x"], "b": [1.5]}
    assert kinds(table) == ["discrete class", "continuous feature"]


def test_unknown_flag(write):
    with pytest.warns(OrangishWarning, match="klass"):
        assert read_table(write("a\tb\nd\td\n-ordered\tklass\nx\ty\n", "a.tab")).n_rows == 1


ARFF = """% comment
@RELATION weather
@attribute 'sky colour' {blue, 'dark, grey', "it\\'s"}
@ATTRIBUTE heat REAL % comment
@attribute play{yes,no}
@attribute day date "yyyy-MM-dd"

@data
blue, 1.5, no, 2024-01-01
'dark, grey',?,yes,'2024-01-02' % comment
{0 "it\\'s", 2 no, 3 ?}
{3 ?}
"""


def test_arff(write):
    table = read_table(write(ARFF, "a.arff"))
    assert cells(table) == {
        "sky colour": ["blue", "dark, grey", "it's", "blue"],
        "heat": [1.5, None, 0, 0],
        "play": ["no", "yes", "no", "yes"],
        "day": ["2024-01-01", "2024-01-02", None, None],
    }
    assert kinds(table) == [
        "discrete feature",
        "continuous feature",
        "discrete class",
        "string meta",
    ]
    assert table.columns[2].values == ("yes", "no")


def test_declared_tables_in_other_layouts(write):
    flags = write("@attribute a {t}\n@attribute b numeric\n@data\nt,0\n?,2\n", "a.arff")
    assert rows(read_onehot(flags)) == [["a"], ["b"]]
    lines = read_long(write("n\titem\nc\td\n\n7\ta\n7\tb\n", "a.tab"), "n", "item")
    assert (rows(lines), lines.keys) == ([["a", "b"]], ["7"])
    with pytest.raises(FormatError, match="from_onehot"):
        read_baskets(flags)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".basket", "a\n\nb, c=x\n", "line 3: the quantity in 'c=x'"),
        (".basket", "a;b\nb;c\n", "sep=';'"),
        (".tab", "a\tb\nd\td\n\nx\ty\tz\n", "line 4 has 3 cells"),
        (".tab", "a\tb\nx\ty\nu\tv\nx\tv\n", "three tab-separated header rows"),
        (".tab", "a\tb\nd\td\nx\ty\nu\tv\n", "'x' is no flag"),
        (".tab", "a,b\nx y,u v\n,class\nx,u\n", "their sep"),
        (".tab", "a\tb\nd\tc\n\nx\t1\nx\tmany\n", "line 5: 'many' is not a number"),
        (".tab", "a\tb\nd\td\nc\tclass\nx\ty\n", "Mark only one"),
        (".tab", "a\ta\nd\td\n\nx\ty\n", "2 columns named 'a'"),
        (".arff", "@attribute a {x}\n@data\ny\n", "line 3: 'y' is not a declared value"),
        (".arff", "@attribute a {x}\n@data\nx,{2}\n", "line 3 has 2 cells"),
        (".arff", "@attribute a {x}\n@data\n{1 x}\n", "positions below 1"),
        (".arff", "@attribute a relational\n@data\n", "line 1: the type 'relational'"),
    ],
)
def test_malformed(write, suffix, text, message):
    with pytest.raises(FormatError, match=message):
        read_table(write(text, "a" + suffix))
