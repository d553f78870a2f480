"""The handout's list of libraries. It is no part of the release, so that an upgrade changes none."""

import platform

from ..course.folder import Course
from ..course.release import Release
from ..handins.requirements import REQUIREMENTS, installed_versions, requirements_text
from ..model.data_folder import DataFile, Digest
from ..util import storage
from ..util.problems import GraderError, Problem


def library_list(course: Course, release: Release) -> tuple[dict[str, DataFile], list[Problem]]:
    """Return requirements.txt by its path, for the Python that will run the code, or why there is none."""
    manifest = release.handout.manifest
    if not (manifest.has_data or manifest.exercises):
        return {}, []
    try:
        content = requirements_text(*_versions(course, release.name)).encode()
    except GraderError as error:
        hint = f"Then run `grade release {release.name}` again."
        return {}, [Problem("warning", f"The handout's {REQUIREMENTS} could not be written. {error}", hint)]
    digest = Digest(storage.checksum(content), len(content))
    return {REQUIREMENTS: DataFile(REQUIREMENTS, digest, digest, content)}, []


def _versions(course: Course, challenge: str) -> tuple[str, dict[str, str]]:
    if not (setting := course.rules(challenge).python):
        return platform.python_version(), installed_versions()
    from ..runs.environment import Environment, python_of

    environment = Environment.of(python_of(course.root, setting))
    return ".".join(map(str, environment.version)), installed_versions(environment.libraries)
