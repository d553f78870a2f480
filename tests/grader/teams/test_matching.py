import pytest

from grader import Matcher, Member

MISREAD = [
    ("Łukasz Żółć", "cp1250", "cp1252"),
    ("Işıl Ağış", "cp1254", "cp1252"),
    ("Åsa Öß", "cp1252", "cp1251"),
    ("Zoë Bø", "utf-8", "cp1252"),
    ("Иван Петров", "cp1251", "cp1252"),
    ("王伟", "gbk", "cp1251"),
    ("王伟", "cp1252", "cp1252"),
]


@pytest.mark.parametrize(("name", "saved", "read"), MISREAD)
@pytest.mark.parametrize("mark", [{"id": "0123456"}, {"email": "a@example.org"}])
def test_a_misread_name_does_not_hide_a_student(name, saved, read, mark):
    right, wrong = Member(name, **mark), Member(name.encode(saved, "replace").decode(read), **mark)
    assert Matcher({1: right}).find(wrong) == 1
    assert Matcher({1: wrong}).find(right) == 1


def test_a_misread_name_fits_the_name_typed_without_accents():
    roster = Matcher({1: Member("Işıl Ağış".encode("cp1254").decode("cp1252"), "1")})
    assert roster.find(Member("Agis, Isil", "1")) == 1


@pytest.mark.parametrize(("owner", "other"), [("Иван Петров", "Олег Жданов"), ("王伟", "李娜")])
def test_another_name_in_the_same_script_is_not_misread(owner, other):
    assert Matcher({1: Member(owner, "1")}).find(Member(other, "1")) is None


def test_a_misread_name_alone_is_not_sure():
    assert Matcher({1: Member("Иван Петров", "1")}).find(Member("Èâàí Ïåòðîâ")) is None
