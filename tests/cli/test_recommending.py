import csv
import io
import shlex

import pytest
from click.testing import CliRunner

import orangish as og
from orangish.cli import main


def invoke(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def rows(line):
    return list(csv.DictReader(io.StringIO(invoke(line).stdout)))


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("recommending")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        invoke("recommend bakery -o m.parquet")
        invoke("recommend bakery -o own.parquet --with-customers")
        (path / "carts.csv").write_text("order,item\n1,Scone\n1,Tea\n2,Seeded roll\n3,Yak\n")
        (path / "stock.txt").write_text('product\n\n Jam\n"Soup"\nYak\n')
        yield path


def test_a_file_of_baskets():
    invoke("rules bakery --min-count 20 -o rules.parquet")
    for source in ("bakery", "m.parquet", "rules.parquet"):
        found = rows(f"recommend {source} --baskets carts.csv -n 1")
        assert [(row["basket"], row["offer"]) for row in found[:2]] == [
            ("1", "Clotted cream"),
            ("2", "Soup"),
        ]


def test_a_customer_alone_and_in_a_file(folder):
    sales = og.read("bakery")
    customer = next(filter(None, sales.customers))
    offer = og.Recommender(sales).recommend([], 1, customer)[0]
    assert offer.reason in invoke(f"recommend own.parquet --customer-id {customer}").stdout
    assert "is new" in invoke("recommend own.parquet --customer-id nobody").stderr
    (folder / "own.csv").write_text(f"order,item,customer\n1,Tea,{customer}\n1,Jam,{customer}\n")
    offers = og.Recommender(sales).recommend(["Tea", "Jam"], 5, customer)
    found = rows("recommend own.parquet --baskets own.csv")
    assert [float(row["score"]) for row in found] == [each.score for each in offers]


def test_carts_in_capitals(folder):
    (folder / "till.csv").write_text((folder / "carts.csv").read_text().upper())
    found = rows("recommend m.parquet --baskets till.csv")
    assert found == rows("recommend m.parquet --baskets carts.csv")
    assert "'SCONE'" in invoke("recommend m.parquet --baskets till.csv").stderr


def test_codes_that_lost_their_zeros(folder):
    (folder / "codes.basket").write_text("007,Gin\n" * 5 + "07,Rum\n" * 9 + "08,Tea\n" * 5)
    (folder / "eight.txt").write_text("8\n")
    assert [x["offer"] for x in rows("recommend codes.basket --table --only eight.txt")] == [
        "08"
    ] * 5
    (folder / "seven.basket").write_text("7\n")
    result = invoke("recommend codes.basket --baskets seven.basket")
    assert result.exit_code == 2
    assert "could be any of" in result.stderr


def test_no_open_carts(folder):
    (folder / "none.csv").write_text("order,item\n")
    result = invoke("recommend m.parquet --baskets none.csv")
    assert (result.exit_code, result.stdout.count("\n")) == (0, 1)


def test_a_stock_list_with_an_empty_column_beside_it(folder):
    (folder / "list.csv").write_text("Jam;\nSoup;\n")
    found = rows("recommend m.parquet --table --only list.csv")
    assert found == rows("recommend m.parquet --table --only stock.txt")


def test_a_table_from_a_stock_list():
    found = rows("recommend m.parquet --table --only stock.txt")
    assert {row["offer"] for row in found} == {"Jam", "Soup"}
    assert len(found) == 38


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("m.parquet carts.csv", "--baskets"),
        ("m.parquet absent.xlsx", "--baskets"),
        ("m.parquet", "Give one of"),
        ("m.parquet Tea --table", "Give one of"),
        ("m.parquet Tea --only carts.csv", "none of the known"),
        ("m.parquet Tea --customer-id 1", "--with-customers"),
        ("m.parquet --table -o m.parquet", "overwrite"),
        ("m.parquet --baskets carts.csv -o carts.csv", "overwrite"),
        ("m.parquet --baskets titanic", "titanic"),
        ("bakery --only stock.txt -o new.parquet", "--only does not apply"),
        ("m.parquet Tea --only stock.xlsx", "text file"),
        ("bakery Tea --with-customers", "--with-customers does not apply"),
    ],
)
def test_mistakes(line, words):
    result = invoke(f"recommend {line}")
    assert result.exit_code == 2
    assert words in result.stderr
