import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prgate.tools.errors import BadInputError
from prgate.tools.paging import MAX_RESULT_CHARS, json_page, text_page

LISTS = ["findings", "files"]
awkward_text = st.text('ab\n\r"\\\0é😀', max_size=200)


def text_pages(text, **options):
    pages, cursor = [], ""
    while cursor or not pages:
        page, cursor = text_page(text, cursor, **options)
        pages.append(page)
    return pages


def json_pages(document, **options):
    pages = [json_page(document, LISTS, ["id"], "", **options)]
    while pages[-1]["next_cursor"] is not None:
        pages.append(json_page(document, LISTS, ["id"], pages[-1]["next_cursor"], **options))
    return pages


@given(awkward_text, st.integers(14, 300))
def test_text_pages_fit_when_escaped_and_add_up_to_the_whole(text, size):
    pages = text_pages(text, size=size)
    assert "".join(pages) == text
    assert all(len(json.dumps(page)) <= size for page in pages)


def test_text_is_cut_at_line_ends_and_pages_are_well_filled():
    *full, _ = text_pages("a line of code\n" * 10_000)
    assert all(page.endswith("\n") and 30_000 < len(page) < MAX_RESULT_CHARS for page in full)


def test_one_huge_line_is_cut_inside():
    pages = text_pages("😀" * 20_000)
    assert "".join(pages) == "😀" * 20_000
    assert max(len(json.dumps(page)) for page in pages) < MAX_RESULT_CHARS


def test_stale_garbled_and_moved_cursors_are_refused():
    text = "line\n" * 100
    _, cursor = text_page(text, "", 100)
    for content, bad in [(text + "x", cursor), (text, "2"), (text, cursor[:-1]), (text, "1" + cursor), (text, "é")]:
        with pytest.raises(BadInputError, match="no cursor to start again"):
            text_page(content, bad, 100)


@given(st.lists(st.text(max_size=20), max_size=40), st.lists(st.integers(), max_size=40), awkward_text)
def test_json_pages_fit_and_give_back_every_item_once(findings, files, summary):
    document = {"id": "r1", "summary": summary[:30], "findings": [{"t": text} for text in findings], "files": files}
    first, *later = pages = json_pages(document, size=600)
    assert all(len(json.dumps(page)) <= 600 for page in pages)
    assert {name: [item for page in pages for item in page[name]] for name in LISTS} == {n: document[n] for n in LISTS}
    assert first["summary"] == summary[:30]
    assert first["totals"] == {"findings": len(findings), "files": len(files)}
    assert all(page.keys() == {"id", "findings", "files", "next_cursor"} for page in later)


def test_a_json_cursor_survives_a_change_of_other_fields_but_not_of_the_lists():
    document = {"id": "r1", "cost": 1, "findings": [], "files": list(range(20_000))}
    cursor = json_page(document, LISTS, ["id"], "")["next_cursor"]
    assert json_page(document | {"cost": 2}, LISTS, ["id"], cursor)["files"]
    with pytest.raises(BadInputError):
        json_page(document | {"findings": [1]}, LISTS, ["id"], cursor)


def test_what_cannot_fit_on_a_page_is_clipped_visibly_and_the_rest_is_kept():
    findings = [{"id": "F1", "quote": "é" * 100_000, "title": "t" * 500}, {"id": "F2", "quote": "x" * 30_000}]
    document = {"id": "r1", "verdict": "HOLD", "summary": "s" * 100_000, "findings": findings, "files": []}
    pages = json_pages(document)
    assert all(len(json.dumps(page)) <= 36_000 for page in pages)
    assert pages[0]["verdict"] == "HOLD"
    assert pages[0]["summary"].endswith("more characters]")
    clipped, whole = (finding for page in pages for finding in page["findings"])
    assert "[clipped:" in clipped["quote"]
    assert (clipped["title"], whole) == (findings[0]["title"], findings[1])
    assert len(findings[0]["quote"]) == 100_000


@pytest.mark.parametrize("bulk", [["short"] * 20_000, {f"key{n}": n for n in range(10_000)}], ids=["list", "map"])
def test_a_field_of_countless_short_values_is_clipped_too(bulk):
    (page,) = json_pages({"id": "r1", "bulk": bulk, "verdict": "HOLD"})
    assert len(json.dumps(page)) <= 36_000
    assert "[clipped" in json.dumps(page["bulk"])
    assert page["verdict"] == "HOLD"
