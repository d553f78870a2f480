"""The pages that grading wrote for the teams."""

from grader import Course, GraderError, Results, TeamResult


def team_page(course: Course, results: Results, team: TeamResult) -> bytes:
    page = course.reports(results.challenge) / "teams" / f"{team.key}.html"
    if not page.is_file():
        raise GraderError(f"{page} is missing. Run `grade {results.challenge}` to write it again.")
    return page.read_bytes()
