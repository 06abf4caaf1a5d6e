import codecs

import pytest

from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError
from sentry.support.text import Text

CLEAN = "// café\ncontract A {}\n"


@pytest.mark.parametrize(
    "raw",
    [
        *(
            CLEAN.encode(name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_text(raw):
    assert Text.decode(raw).data == CLEAN.encode()


def test_mixed_encodings_keep_both():
    assert Text.decode("é".encode() + "ü".encode("latin-1")).lines == ["éü"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"\x7fELF\x02\x01\x00\x00", "binary"),
        (codecs.BOM_UTF16_LE + b"\x00\xd8x", "binary"),
        (b"contract A {\r\n<<<<<<< HEAD\r\n=======\r\n>>>>>>> b\r\n}", "merge conflict at line 2"),
        (b" " * (MAX_BYTES + 1), "limit of 8 MB"),
    ],
    ids=["binary", "broken UTF-16", "conflict", "size"],
)
def test_a_refusal_names_the_cause(raw, cause):
    with pytest.raises(UnreadableError, match=cause):
        Text.decode(raw)


def test_art_in_a_comment_is_no_conflict():
    assert len(Text.decode(b"/*\n<<<<<<< fish\n*/").lines) == 3


def test_positions_count_code_points():
    text = Text.decode("a\n/*é😀*/x\n".encode())
    assert [text.position(offset) for offset in (0, 1, 2, text.data.index(b"x"))] == [(1, 1), (1, 2), (2, 1), (2, 7)]
    assert text.position(len(text.data)) == (3, 1)
    assert Text.decode(b"").position(0) == (1, 1)


def test_comments_leave_out_strings():
    text = Text(b"""s = "// no \\" /* no */"; // it's one\nt = '//'; /* "two" **/ /* open""")
    assert [text.slice(*span) for span in text.comments()] == ["// it's one", '/* "two" **/', "/* open"]
