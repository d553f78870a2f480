"""R scripts, notebooks and R Markdown."""

import os
import shutil

import pytest

from grader import File, Refusal
from grader.runs import run_own_code
from grader.runs.program_files import read_program

READ = "test <- read.csv('test.csv')\n"
SAVE = "write.csv(data.frame(y = as.integer(test[, 1] + 0.8 * test[, 2] > 0)), 'predictions.csv')\n"
KERNEL = {"name": "ir", "language": "R"}
MARKDOWN = f"""---
title: Größe
---
```{{r setup, include=FALSE}}
knitr::opts_chunk$set(
  echo = TRUE)
```
Text, and an example:
```
stop("only shown")
```
```{{r, eval = FALSE}}
stop("skipped")
```
```{{r}}
#| error: true
stop("tolerated")
```
```{{r}}
{READ}{SAVE}```
"""
PROGRAMS = {
    "from another computer": {
        "model.R": "rm(list = ls())\ninstall.packages('x')\nsetwd('C:/Users/Zoë')\n"
        + "setwd(dirname(rstudioapi::getActiveDocumentContext()$path))\n"
        + "stopifnot(file.exists('../input/train.csv'), !file.exists('x.csv'), !length(commandArgs(TRUE)))\n"
        + READ.replace("test.csv", r"C:\\ml\\Test (1).csv")
        + "View(test); plot(test); require(stats)\n"
        + SAVE.replace("predictions.csv", "/kaggle/working/submission.csv")
        + "read.csv('/kaggle/working/submission.csv'); q()\nstop()"
    },
    "helper": {"z.R": "source('D:/lib/a.R')\nsave_all()", "lib/a.R": f"{READ}save_all <- function() {SAVE}"},
    "two steps": {"fit.R": f"{READ}saveRDS(test, 'm.rds')", "predict.R": f"test <- readRDS('m.rds')\n{SAVE}"},
    "a last plot fails": {"a.r": READ + SAVE + "plot(no_such_thing)"},
    "markdown": {"a.Rmd": MARKDOWN},
}


@pytest.fixture(autouse=True)
def rscript():
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("R is not installed")


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(run, team, name):
    summary = run(PROGRAMS[name])
    assert summary.outcome == "reproduced", summary.problems
    assert summary.output.predictions.tolist() == team.honest.tolist()


@pytest.mark.parametrize(
    ("cells", "location", "words", "missing"),
    [
        (["x <- 1\n\nlog(y)"], "a.R:3", "object 'y' not found", None),
        (["x <- 1\nif x"], "a.R:2", "unexpected symbol", None),
        (["x <- 1", "\nlibrary(no.such)"], "a.ipynb, cell 3, line 2", "not installed", "no.such"),
        (["require(no.such)\nforest()"], "a.R:2", "not installed", "no.such"),
    ],
)
def test_errors_are_located(run, notebook, cells, location, words, missing):
    summary = run({"a.R": cells[0]} if len(cells) == 1 else {"a.ipynb": notebook(*cells, kernel=KERNEL)})
    assert summary.outcome == "crashed"
    assert summary.problems[0].location == location
    assert words in summary.problems[0].message
    assert summary.missing == missing


def test_the_seed_decides_what_is_drawn(run):
    files = {"a.R": "writeLines(paste(rbinom(400, 1, 0.5)), 'p.txt')"}
    first, again, other = (run(files, seed=seed).output.predictions.tolist() for seed in (0, 0, 1))
    assert first == again
    assert first != other


def test_a_team_tries_its_own_code(team, monkeypatch):
    files = [File.of("a.R", (READ + SAVE).encode())]
    assert "likely to pass" in run_own_code(files, team.release.handout, sandbox=False)[0].message
    monkeypatch.setenv("PATH", "")
    assert "R programs need Rscript" in run_own_code(files, team.release.handout, sandbox=False)[0].message


def test_another_language_is_not_run_as_python(notebook):
    with pytest.raises(Refusal, match="in Julia"):
        read_program(File.of("a.ipynb", notebook("x = 1", kernel={"language": "julia"}).encode()))
