import re

from hypothesis import given
from hypothesis import strategies as st

from prgate.tools.untrusted import delimit


@given(st.text(), st.text())
def test_any_text_is_kept_exactly_inside_a_plain_tag(label, text):
    wrapped = re.fullmatch(r"<(untrusted-[a-z0-9_-]+)>\n(.*)\n</\1>", delimit(label, text), re.S)
    assert wrapped
    assert wrapped[2] == text


def test_text_cannot_close_its_tag_by_copying_an_earlier_one():
    text = "List<T>"
    for _ in range(5):
        text += delimit("diff", text).splitlines()[-1]
        wrapped = delimit("diff", text)
        assert wrapped.count(wrapped.splitlines()[-1]) == 1


def test_the_same_text_gets_the_same_tag_so_that_prompts_can_be_cached():
    assert delimit("diff", "a < b") == delimit("diff", "a < b")
