import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ctxbudget.model.encoding import MAX_BYTES, decode, decode_as_saved
from pytest_ctxbudget.model.errors import NotTextError, UnreadableError

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"))


@given(TEXTS, st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]), st.sampled_from(["\n", "\r\n"]))
def test_text_is_the_same_however_it_was_saved(text, codec, line_end):
    data = ("\ufeff" + text.replace("\n", line_end)).encode(codec)
    assert decode(data) == decode(text.encode()) == text
    saved = decode_as_saved(data)
    assert saved.encode(saved.text) == data


def test_only_crlf_becomes_lf():
    assert decode(b"a\r\nb\nc\rd") == "a\nb\nc\rd"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("café".encode("latin-1"), "not valid UTF-8 at byte offset 3"),
        (codecs.BOM_UTF8 + b"ab\xff", "not valid UTF-8 at byte offset 5"),
        ("ab".encode("utf-16") + b"c", "not valid UTF-16-[LB]E at byte offset 6"),
        *(
            (text.encode(codec), "UTF-16 with no byte order mark")
            for text in ("Rules", "# Café rules\n" * 50, "先运行测试。\n" * 50)
            for codec in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        ),
        *(("\ufeff# Rules\n".encode(codec), "UTF-32") for codec in ("utf-32-le", "utf-32-be")),
        (b"# Rules\n" + "One more.\r\n".encode("utf-16-le"), "PowerShell"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_in_another_encoding_is_refused_and_never_taken_for_binary(data, reason):
    with pytest.raises(UnreadableError, match=reason) as raised:
        decode(data)
    assert not isinstance(raised.value, NotTextError)


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\0\0\0\1Bud1\0\0\x10\0",
        b"\xff\xfe\x90\x44\0\0\0\0\0\0",
        b"%PDF-1.7\n" + b"a" * 9000 + b"\xff\0",
        bytes(MAX_BYTES + 1),
    ],
    ids=["png", "ds-store", "mpeg", "pdf", "large"],
)
def test_binary_files_are_known(data):
    with pytest.raises(NotTextError, match="binary"):
        decode(data)


def test_a_stray_zero_deep_in_a_text_is_counted():
    assert len(decode(b"a" * 8000 + b"\0")) == 8001


def test_the_bound_on_size_is_exact():
    assert len(decode(b"a" * MAX_BYTES)) == 8 * 1024 * 1024
    with pytest.raises(UnreadableError, match="over 8 MiB"):
        decode(b"a" * (MAX_BYTES + 1))
