import datetime
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from orangish.errors import FormatError, InvalidType, InvalidValue
from orangish.formats.numbers import parse_numbers
from tests.formats.readers import evident_layout, read_table
from tests.formats.views import cells, kinds, noted

HEADER = "city,income,rooms,buys\n"
BODY = "Köln,1200.5,2,yes\nBonn,,3,no\nKöln,980,2,no\nBonn,77,?,yes\n"
CELLS = {
    "city": ["Köln", "Bonn", "Köln", "Bonn"],
    "income": [1200.5, None, 980, 77],
    "rooms": ["2", "3", "2", None],
    "buys": ["yes", "no", "no", "yes"],
}
KINDS = ["discrete feature", "continuous feature", "discrete feature", "discrete class"]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        (HEADER + BODY).replace(",", "\t").replace("\n", "\t\r"),
        (HEADER + BODY).replace(",", ";").replace("1200.5", "1.200,5 €"),
        HEADER + BODY.replace("1200.5", '"1,200.50"').replace("Bonn,,", "Bonn,#DIV/0!,"),
        "Survey,,,\nExported:,2024-01-01,,\n,,,\n" + HEADER + BODY,
        "One, two, three, four\n\n" + HEADER + BODY,
        HEADER + "\n" + BODY,
        (HEADER + BODY).replace("\n", "\n\n"),
        HEADER + ",EUR,,\n" + BODY,
        HEADER + BODY.replace("no\nKöln", f"no\n{HEADER}Köln"),
        HEADER + BODY + "Total,2257.5,,\n\nMade by the shop\n",
    ],
)
def test_ways_to_save_a_table(write, text):
    table = read_table(write(text))
    assert (cells(table), kinds(table)) == (CELLS, KINDS)
    assert evident_layout(write(text)) == "table"


@pytest.mark.parametrize(
    "text",
    [
        "home,away,goals\nA,B,1\nB,C,0\nC,A,2\n",
        "from,to,remark\nA,B,late\nB,C,\nC,A,\n",
        "Q1,Q2,Q3\nagree,agree,\ndisagree,agree,agree\nagree,agree,disagree\n",
        "colour,size\nred,big\nblue,\ngreen,small\n",
        "x,y,z\n10,20,30\n20,30,\n30,10,\n",
        "0,1,2\n0,1,2\n2,2,1\n1,0,0\n",
        "name,2019,2020\nA,10,20\nB,11,21\nC,12,22\n",
        ",colour\nAnn,red\nBob,blue\nCy,green\n",
        'name,remark\nAnn,"late, again"\nBob,"fine, thanks"\nCy,ok\n',
    ],
)
def test_tables_that_resemble_other_things(write, text):
    assert read_table(write(text)).n_rows == 3


def test_prefixes(write):
    table = read_table(write("cD#year,i#x,C#n,mS#who,B#words,a#b\n2020,a,1,Ann,p q,u\n"))
    assert cells(table) == {"year": ["2020"], "n": [1], "who": ["Ann"], "a#b": ["u"]}
    assert kinds(table) == [
        "discrete class",
        "continuous feature",
        "string meta",
        "discrete feature",
    ]
    assert table.baskets.labels == ["p", "q"]


def test_identifiers_free_text_and_empty_columns(write):
    lines = "".join(f"{n},{n % 2},NA,{n % 2},text {n},{n}\n" for n in range(21))
    table = read_table(write(",shop_id,blank,paid,remark,CustomerID\n" + lines))
    assert list(cells(table)) == ["column 1", "shop_id", "paid", "remark", "CustomerID"]
    assert [column.role for column in table.columns] == ["meta", "feature", "class", "meta", "meta"]
    assert noted(table, "no known value: 'blank'")
    assert kinds(read_table(write("Invoice,a,b\n51,0,1\n52,1,1\n")))[0] == "string meta"


def test_class_var(write):
    assert kinds(read_table(write(HEADER + BODY), "CITY"))[::3] == [
        "discrete class",
        "discrete feature",
    ]
    with pytest.raises(InvalidValue, match="Did you mean 'buys'"):
        read_table(write(HEADER + BODY), "buy")
    assert read_table(write("first,second\na,b\nb,\nc,a\n"), "first").n_rows == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n", "no header"),
        (HEADER + BODY + "Bonn,1,200,2,no\n", "line 6 has 5 cells"),
        ("a\tb\n1,234\tx\n", "decimals or thousands"),
        ("C#a,b\nmany,x\n", "line 2: 'many' is not a number"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(FormatError, match=message):
        read_table(write(text))


@pytest.mark.parametrize(
    ("texts", "decimal", "numbers"),
    [
        (["1,5", "1.234", "-2"], None, [1.5, 1234, -2]),
        (["1,234", "1.5"], None, [1234, 1.5]),
        (["1.234"], ",", [1234]),
        (["1\u00a0234,5", "\u22123"], None, [1234.5, -3]),
        (
            ["$2.39", "(3)", "3-", "12%", "1e-2", ".5", "\uff17"],
            None,
            [2.39, -3, -3, 12, 0.01, 0.5, 7],
        ),
        (["1_000", "1-2", "(3", "e5", "-", "1.2.3"], None, [np.nan] * 6),
    ],
)
def test_numbers(texts, decimal, numbers):
    np.testing.assert_array_equal(parse_numbers(texts, decimal).values, numbers)


FRAME = pd.DataFrame(CELLS).astype({"rooms": "Int64"})


@pytest.mark.parametrize("frame", [FRAME, FRAME.astype(object), pl.from_pandas(FRAME)])
def test_frames(frame):
    assert (cells(read_table(frame)), kinds(read_table(frame))) == (CELLS, KINDS)


def test_a_frames_types_are_kept():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["low", "high"], ["low", "middle", "high"]),
            "zip": ["10115", "NA"],
            "heat": [1.0, 2.0],
            3: [True, False],
        }
    )
    for source in (
        frame,
        pl.from_pandas(frame.rename(columns=str)).cast(
            {"size": pl.Enum(["low", "middle", "high"])}
        ),
    ):
        values = [column.values for column in read_table(source).columns]
        assert values == [("low", "middle", "high"), ("10115", "NA"), (), ("False", "True")]


@pytest.mark.parametrize("source", [[["a"]], np.eye(2), None])
def test_other_sources(source):
    with pytest.raises(InvalidType, match="from_baskets"):
        read_table(source)


def test_parquet_and_excel(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.to_excel(tmp_path / "a.xlsx", engine="xlsxwriter", index=False)
    for name in ("a.parquet", "a.xlsx"):
        assert cells(read_table(tmp_path / name)) == CELLS


def test_excel_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "text", "paid"])
        sheet.write_row(1, 0, [datetime.date(2024, 3, 1), 'a\t"b"', True])
    expected = {"day": ["2024-03-01"], "text": ['a\t"b"'], "paid": ["True"]}
    assert cells(read_table(tmp_path / "a.xlsx")) == expected


def test_excel_limits(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(FormatError, match="1,048,576 rows of 16,384 columns"):
        read_table(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = 10**9
    with pytest.raises(FormatError, match="unpacks to over"):
        read_table(tmp_path / "b.xlsx")
