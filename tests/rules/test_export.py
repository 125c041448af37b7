import csv
import io
import os
import sys
import tempfile

import numpy as np
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from orangish import OrangishError
from orangish.common.writing import replacing
from orangish.rules.storage.export import export


def columns(*texts):
    return {"text": np.array(texts, object), "number": -np.arange(len(texts)) / 3}


def sheet(path):
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_name("title", load_merged_cells=False)
        .to_python()
    )


@pytest.mark.parametrize("text", ['é, "q"', "a\nb", "a\rb", "a - b", "x=-1", "007", "日本"])
def test_ordinary_text_comes_back_from_csv(tmp_path, text):
    export(columns("first", text), tmp_path / "out.CSV", "title")
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbftext,number\n")
    with open(tmp_path / "out.CSV", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[2] == [text, str(-1 / 3)]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@A1", " =1", "\t=1", "a;=1", "a\n=1"])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(text, separator):
    stream = io.StringIO()
    export({"a": np.array(["x"], object), "b": np.array([text], object)}, stream, "title")
    rows = csv.reader(io.StringIO(stream.getvalue()), delimiter=separator)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_text_stays_text_in_excel(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "007",
        "https://example.com",
        "<r><t>x</t></r>",
        "<r>&</r>",
        "_x0041_",
    ]
    export(columns(*texts), tmp_path / "out.xlsx", "title")
    assert [row[0] for row in sheet(tmp_path / "out.xlsx")] == ["text", *texts]


def test_numbers(tmp_path):
    table = {"count": np.array([1, 2, 3]), "value": np.array([np.inf, np.nan, 1e-300])}
    export(table, stream := io.StringIO(), "title")
    assert stream.getvalue() == 'count,value\n1,inf\n2,""\n3,1e-300\n'
    export(table, tmp_path / "out.xlsx", "title")
    assert sheet(tmp_path / "out.xlsx")[1:] == [[1, "inf"], [2, ""], [3, 1e-300]]
    export(table, tmp_path / "out.parquet", "title")
    assert pq.read_table(tmp_path / "out.parquet")["count"].to_pylist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "table", "words"),
    [
        ("old.xlsx", {"number": np.zeros(1_048_576)}, "1,048,575 rows"),
        ("old.xlsx", columns("x" * 32_768), "32,767 characters"),
        ("old.xlsx", columns("\udc80"), "no Unicode character"),
        ("old.csv", columns("fine", "\udc80"), "no Unicode character"),
        ("old.parquet", columns("\udc80"), "no Unicode character"),
        ("old.json", columns("fine"), ".parquet, .csv or .xlsx"),
    ],
)
def test_a_failure_leaves_the_old_file_and_no_other(tmp_path, name, table, words):
    (tmp_path / name).write_text("old")
    with pytest.raises(OrangishError, match=words):
        export(table, tmp_path / name, "title")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_bad_places(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(FileNotFoundError, match="no folder"):
        export(columns("a"), tmp_path / "nowhere" / "out.csv", "title")
    with pytest.raises(OrangishError, match="not an ordinary file"):
        export(columns("a"), tmp_path / "folder.csv", "title")
    with pytest.raises(OrangishError, match="file's name"):
        export(columns("a"), io.BytesIO(), "title")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")
def test_replacing_keeps_links_and_permissions(tmp_path):
    (tmp_path / "private").write_text("old")
    os.chmod(tmp_path / "private", 0o600)
    (tmp_path / "link").symlink_to("private")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "private").read_text() == "new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "step", ["packager.Packager._write_workbook_file", "worksheet.Worksheet.write_number"]
)
def test_a_full_disk_leaves_nothing_of_a_workbook(tmp_path, monkeypatch, step):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(f"xlsxwriter.{step}", fail)
    with pytest.raises(OrangishError, match="No space left"):
        export(columns("a"), tmp_path / "out.xlsx", "title")
    assert not list(tmp_path.iterdir())
