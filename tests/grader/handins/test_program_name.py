import pytest

from grader import File, Refusal
from grader.handins.program_name import find_program, named_program
from grader.handins.team_file import TEMPLATE, read_team

PATHS = "all.zip/train.py", "all.zip/src/train.py", "Größe v2.ipynb", "fit.R", "a/x.py", "b/x.py", "notes.txt"
FILES = [File.of(path, b"") for path in PATHS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("line", "path"),
    [
        ('run = "train.py"', "all.zip/train.py"),
        ('run = "./src/train.py"  # not "fit.R"', "all.zip/src/train.py"),
        (r'run = "src\train.py"', "all.zip/src/train.py"),
        (r'run = "C:\\Users\\Zoë\\src\\Train.py"', "all.zip/src/train.py"),
        ("Run: “größe v2.ipynb”", "Größe v2.ipynb"),
        ("run = fit.r # ours", "fit.R"),
        ('run = ["Rscript fit.R"]', "fit.R"),
        ("[[members]]\r\nname = 'Ada Lovelace'\r\nrun = 'fit'", "fit.R"),
    ],
)
def test_as_people_type_it(line, path, encoding):
    file = File.of("team.toml", f'name = "Herons"\r\n{line}\r\n'.encode(encoding))
    assert find_program(named_program(file), FILES).path == path
    assert not [problem for problem in read_team(file)[1] if "unknown" in problem.message]


@pytest.mark.parametrize("text", [TEMPLATE, 'run = ""', '# run = "fit.R"', 'name = "run = 1"'])
def test_no_name(text):
    assert named_program(File.of("team.toml", text.encode())) is None


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("trian.py", "Did you mean 'train.py'"),
        ("x.py", "a/x.py, b/x.py"),
        ("notes.txt", "none of"),
        (".", "none of"),
    ],
)
def test_nothing_is_guessed(name, words):
    with pytest.raises(Refusal, match=words):
        find_program(name, FILES)


def test_a_typo_in_the_key():
    assert read_team(File.of("team.toml", b'runn = "a.py"'))[1][0].hint == "Did you mean 'run'?"
