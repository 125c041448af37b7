import pytest
from matplotlib import font_manager, get_data_path

from orangish import OrangishWarning
from orangish.common.short_names import short_names
from orangish.plot.labels import text_style


@pytest.fixture
def bundled_fonts(monkeypatch):
    fonts = [f for f in font_manager.fontManager.ttflist if f.fname.startswith(get_data_path())]
    removed = font_manager.FontEntry("no such file.ttf", "A Sans")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [removed, *fonts])


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["abcdefghi", "abcdefghij"], ["abcdefghi", "abcde…hij"]),
        (["牛乳とパンと卵"], ["牛乳…卵"]),
        (["aaaaaa1aaaa", "aaaaaa2aaaa"], ["aaaaa…aaa [1]", "aaaaa…aaa [2]"]),
        (["น้ำ" * 20], ["น้ำน้…น้ำ"]),
        ([7, "7"], ["7 [1]", "7 [2]"]),
        (["a\n b", "\0", "\ud800"], ["a b", r"\x00", r"\ud800"]),
    ],
)
def test_short_names(labels, names):
    assert short_names(labels, 9) == dict(zip(labels, names, strict=True))


@pytest.mark.usefixtures("bundled_fonts")
def test_another_font_is_added_only_for_letters_that_need_it():
    assert text_style(["tea", "чай"])["fontfamily"] == ["sans-serif"]
    assert text_style(["\N{CIRCLED LATIN CAPITAL LETTER A}"])["fontfamily"][1].startswith("STIX")


@pytest.mark.usefixtures("bundled_fonts")
def test_a_missing_font_is_reported_once():
    with pytest.warns(OrangishWarning, match="'乳牛'.*Install") as caught:
        text_style(["牛乳", "牛"])
    assert len(caught) == 1
