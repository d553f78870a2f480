import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import decode

quickly = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz Dvořák"]),
        ("cp1251", ["Иван Петров", "Анна Смирнова"]),
        ("cp1252", ["Jürgen Groß", "Hélène Côté"]),
        ("cp1253", ["Νίκος Παππάς"]),
        ("cp1254", ["Şule Yıldız", "Ali Doğan"]),
        ("gbk", ["王伟", "李娜"]),
        ("shift_jis", ["山田 太郎", "佐藤 花子"]),
    ],
)
def test_a_roster_as_windows_saves_it(encoding, names):
    text = "name,id\r\n" + "".join(f"{name},0123456{i}\r\n" for i, name in enumerate(names))
    assert decode(text.encode(encoding)) == text


@quickly
@given(
    start=st.sampled_from(
        ["", "BM", "ID3", "%PDF-", "+/v8", "~{", "\x1b$B", '<meta charset="utf-16">', "# coding: cp1251\n"]
    ),
    rest=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=12),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_utf8_is_never_misread(start, rest, encoding):
    assert decode((start + rest).encode(encoding)) == start + rest


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_far_into_the_file(encoding):
    text = "Sam Else,01234567\n" * 20_000 + "Jürgen Müller,07654321\n"
    assert decode(text.encode(encoding))[-30:] == text[-30:]


def test_the_head_of_a_file_may_end_within_a_letter():
    assert decode("Jürgen 王".encode()[:-1]) == "Jürgen \ufffd"


@quickly
@given(st.binary(max_size=40))
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert text.encode().decode() == text
