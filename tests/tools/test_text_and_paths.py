import pytest
from hypothesis import given
from hypothesis import strategies as st

from prgate.tools.errors import BadInputError
from prgate.tools.paths import clean_path
from prgate.tools.text import decode, is_binary, split_lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
def test_text_is_recognised_in_any_common_encoding(encoding):
    data = "café = 1\r\n".encode(encoding)
    assert (decode(data), is_binary(data)) == ("café = 1\r\n", False)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0"]), st.binary())
def test_decoded_text_can_always_be_stored(mark, data):
    assert not any("\ud800" <= character <= "\udfff" for character in decode(mark + data))


def test_a_stray_nul_does_not_make_source_binary():
    assert not is_binary(b"// \0\n" + b"run();\n" * 50)
    assert all(map(is_binary, [b"\0" * 100, b"\1\0" * 100, bytes(range(256)), b"\xff\xfe" + b"\0\1\0\0\0\0" * 9]))


def test_text_that_quotes_utf_16_is_not_taken_for_it():
    assert decode(b"diff\n+" + ("wide" * 500).encode("utf-16-le")).startswith("diff\n")


def test_only_a_newline_ends_a_line():
    assert split_lines("a\r\n\x0c\u2028b\n\n") == ["a\r", "\x0c\u2028b", ""]
    assert (split_lines(""), split_lines("a")) == ([], ["a"])


@pytest.mark.parametrize(
    ("path", "cleaned"), [("", ""), (".", ""), ("/", ""), ("./a//b/", "a/b"), ("a\\b", "a/b"), ("a/../..b", "..b")]
)
def test_paths_are_normalised(path, cleaned):
    assert clean_path(path) == cleaned


@pytest.mark.parametrize("path", ["..", "a/../../b", "..\\b", "/x", "//host/x", "C:\\x", "a\0b", "\ud800"])
def test_paths_cannot_leave_the_repository(path):
    with pytest.raises(BadInputError):
        clean_path(path)
