"""Challenges that a TOML file describes, as `grade new` writes it."""

import grader
from grader import Loader, hookimpl


@hookimpl
def grader_loaders() -> list[Loader]:
    # Looked up on use, so that grading does not import the code for authors.
    return [Loader(".toml", lambda path, metrics: grader.load_table_challenge(path, metrics))]
