from pathlib import Path

import click

from ...authoring.releasing import release_challenge
from ...course.folder import Course
from ..common import FOLDER, pass_course, say, show_problems, shown


@click.command("release")
@click.argument("name")
@click.option("--live", is_flag=True, help="Set aside test rows for a live leaderboard.")
@click.option("--data", type=FOLDER, help="Read the data from this folder, if the challenge can.")
@click.option("--replace", is_flag=True, help="Release anew from the same secret. The old release is kept.")
@click.option("--redraw", is_flag=True, help="With --replace: draw new data, as after a leak.")
@click.option(
    "--reuse-labels", is_flag=True, help="Accept test rows whose labels a handout of this course shows."
)
@pass_course
def command(
    course: Course, name: str, live: bool, data: Path | None, replace: bool, redraw: bool, reuse_labels: bool
) -> None:
    """Check a challenge, freeze its data and write the handout."""
    released = release_challenge(
        course, name, replace=replace, redraw=redraw, reuse_labels=reuse_labels, data=data, live=live
    )
    show_problems(released.problems)
    manifest = released.release.handout.manifest
    if released.new:
        say(f"Released {name} as {manifest.release}.", "green")
    elif released.problems and not replace:
        say(f"{name} stays released as {manifest.release}.")
    else:
        say(f"{name} is already released as {manifest.release}; nothing changed.")
    side = "above" if manifest.metric.higher_is_better else "below"
    say(f"The baseline has {manifest.metric.name} {manifest.baseline:.6g}.")
    for baseline, score in manifest.baselines.items():
        say(f"The baseline '{baseline}' has {score:.6g}.")
    say(f"Teams pass {side} {manifest.pass_mark}.")
    if not course.rules(name).deadline:
        say(f"There is no deadline: set one under [challenges.{name}] in course.toml.")
    say(f"Give the teams {shown(course.handout(name))}.zip, and back up private/.")
