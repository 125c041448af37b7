import gzip
import random
import subprocess
import sys

import pytest

import orangish as og
from orangish.errors import FileAccessError, FormatError, InvalidValue, MissingFile
from orangish.formats import limits
from tests.formats.readers import read_baskets, read_table
from tests.formats.views import rows

TEXT = "café,crème brûlée\nthé,café\n"
BASKETS = [["café", "crème brûlée"], ["thé", "café"]]


@pytest.mark.filterwarnings("ignore:.*which is a guess")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.basket", "A.CSV", "a.txt.gz"])
def test_encodings_and_names(write, encoding, name):
    assert rows(read_baskets(write(TEXT.encode(encoding), name))) == BASKETS


@pytest.mark.filterwarnings("ignore:.*which is a guess")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.basket", "a.csv"])
def test_any_mix_of_letters_and_symbols_keeps_its_spelling(write, encoding, name):
    rng = random.Random(0)
    labels = [
        "Oreo™",
        "€10",
        "£5 card",
        "crème brûlée",
        "½ pint",
        "5°C",
        "Cola®",
        "“fresh”",
        "tea",
        "é",
    ]
    for _ in range(40):
        baskets = [rng.sample(labels, 2) for _ in range(rng.choice([20, 60]))]
        found = read_baskets(write("\n".join(map(",".join, baskets)).encode(encoding), name))
        assert rows(found) == baskets
        assert any("windows-1252" in note for note in found.notes) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gbk", ["全脂牛奶", "其他蔬菜", "面包卷", "苏打", "酸奶"]),
        ("shift_jis", ["牛乳", "りんご", "ヨーグルト", "お茶", "食パン"]),
        ("cp1250", ["żółty ser", "masło", "chleb żytni", "śmietana", "jabłka"]),
        ("cp1251", ["МОЛОКО", "ХЛЕБ РЖАНОЙ", "СМЕТАНА", "ЯБЛОКИ", "ЧАЙ"]),  # noqa: RUF001
        ("cp1250", ["ŻÓŁTY SER", "MASŁO", "CHLEB ŻYTNI", "ŚMIETANA", "JABŁKA"]),
        ("cp874", ["นมสด", "ข้าวหอมมะลิ", "ไข่ไก่", "น้ำปลา", "กาแฟ"]),
        ("cp1255", ["חלב", "לחם", "גבינה לבנה", "ביצים", "שובר ₪50"]),
        ("cp1251", ["молоко", "хлеб ржаной", "сметана", "яблоки", "чай"]),
    ],
)
def test_a_legacy_encoding_is_found_and_named(write, encoding, labels):
    path = write((",".join(labels) + "\n" + labels[0]).encode(encoding))
    with pytest.warns(og.OrangishWarning, match="which is a guess"):
        assert rows(read_baskets(path)) == [labels, labels[:1]]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("koi8_r", "Хлеб,Молоко,Сыр,Чай,Яйца"), ("cp866", "ХЛЕБ,МОЛОКО,СЫР")],
)
def test_a_guessed_encoding_can_read_the_lines_that_it_was_guessed_from(write, encoding, text):
    with pytest.warns(og.OrangishWarning, match="which is a guess"):
        assert len(rows(read_baskets(write(f"{text}\n".encode(encoding) * 3)))) == 3


def test_a_named_encoding(write):
    path = write("żurek,chleb\n".encode("cp1250"))
    assert rows(read_baskets(path, encoding="cp1250")) == [["żurek", "chleb"]]
    with pytest.raises(FormatError, match="line 1 is not utf-8"):
        read_baskets(path, encoding="utf-8")
    with pytest.raises(InvalidValue, match="encoding='klingon'"):
        read_baskets(path, encoding="klingon")


def test_utf_16_without_its_mark_is_not_misread(write):
    with pytest.raises(FormatError, match="encoding"):
        read_baskets(write("tea,jam\ntea,bun\n".encode("utf-16-le")))


def test_paths_that_cannot_be_read(write, tmp_path):
    write(TEXT, "sales.basket")
    with pytest.raises(MissingFile, match=r"Did you mean 'sales\.basket'"):
        read_table(tmp_path / "sale.basket")
    with pytest.raises((FileAccessError, MissingFile)):  # the latter on Windows
        read_table("a" * 5000 + ".csv")
    with pytest.raises(FormatError, match=r"unknown suffix '\.log'"):
        read_table(write("{}", "a.log"))


@pytest.mark.parametrize("sep", ["", ";\n", '"', 1])
def test_bad_separators(write, sep):
    with pytest.raises(InvalidValue, match="sep="):
        read_baskets(write(TEXT), sep=sep)


@pytest.mark.parametrize("suffix", [".csv", ".dat", ".basket", ".tab", ".arff"])
@pytest.mark.parametrize("content", ["", " \n\r\n"])
def test_empty_files(write, suffix, content):
    with pytest.raises(FormatError, match="empty"):
        read_table(write(content, "a" + suffix))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".dat"])
def test_damaged_files(write, suffix):
    with pytest.raises(FormatError, match="damaged"):
        read_table(write(gzip.compress(b"1 2\n" * 100)[:-9], "a" + suffix))


def test_size_limits(write, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(FormatError, match="Unpack it first"):
        read_table(write("1\n" * 1_000_000, "bomb.dat.gz"))
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10)
    with pytest.raises(FormatError, match="limit, 10 bytes"):
        read_table(write("1 2 3\n" * 2, "a.dat"))


def test_short_rows_are_not_padded_past_the_limit(write):
    text = (
        "\t".join(f"c{i}" for i in range(20_000)) + "\n" + "d\t" * 20_000 + "\n\n" + "a\n" * 20_000
    )
    with pytest.raises(FormatError, match="250,000,000 cells"):
        read_table(write(text, "wide.tab"))


def test_text_needs_no_extra(write):
    script = (
        "import sys\n"
        "from tests.formats.readers import read_long\n"
        "assert read_long(sys.argv[1], 'order', 'item').labels == ['tea']\n"
        "assert not {'pyarrow', 'pandas', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, write("order,item\n1,tea\n")], check=True)
