"""How a challenge differs from its release."""

from ..course.release import Record, Release
from ..exercises.frozen import private_file
from ..metrics.kaggle.metric_file import FOLDER
from ..model.data_folder import INDEX
from ..model.handout import CASES, MANIFEST, QUIZ, Manifest
from ..util import storage

README = "handout/README.html"
PARTS = {
    "truth.npy": "the hidden labels",
    "scored_rows.npy": "the rows that count",
    "public_rows.npy": "the rows that count",
    "baseline.npy": "the baseline",
    "baselines.npy": "the named baselines",
    "quiz_keys.json": "the quiz keys",
    f"handout/{QUIZ}": "the quiz",
    README: "the task page",
    **dict.fromkeys([f"handout/{INDEX}", "row_contents.npy", "test_files.npy"], "the folder of files"),
}
FIELDS = {
    "the metric": ("metric", "builtin_metric"),
    "the baseline": ("baseline",),
    "the named baselines": ("baselines",),
    "the pass mark": ("pass_mark",),
    "the form of a prediction": ("schema",),
    "the deadline": ("deadline",),
    "the rules": ("require", "max_team_size", "score_from", "counts"),
}


def changes(release: Release, record: Record, manifest: Manifest, files: dict[str, bytes]) -> list[str]:
    """Name the parts in which a new release, with this record, manifest and files, would differ."""
    old, layout = release.handout.manifest, manifest.layout
    # The release's id follows from the rest.
    page = files[README].replace(manifest.release.encode(), old.release.encode())
    now, then = record.files | {README: storage.checksum(page)}, release.record.files
    data = {f"handout/{name}": "the training rows" for name in layout.files}
    parts = data | {f"handout/{layout.test}": "the test rows"} | PARTS
    parts |= {name: "the metric" for name in {*now, *then} if name.startswith(f"{FOLDER}/")}
    for each in old, manifest:
        parts |= {private_file(at): f"the exercise {info.name}" for at, info in enumerate(each.exercises)}
    differing = {name for name in {*now, *then} if now.get(name) != then.get(name)}
    differing -= {f"handout/{MANIFEST}", f"handout/{CASES}"}  # These follow from the rest too.
    found = [part for name, part in parts.items() if name in differing]
    for part, names in FIELDS.items():
        found += [part for name in names if getattr(manifest, name) != getattr(old, name)]
    for name in sorted(differing - parts.keys()):
        found.append(name.removeprefix("handout/") if name.startswith("handout/") else "the data for flags")
    if (record.needs_plugin, record.bound) != (release.record.needs_plugin, release.record.bound):
        found.append("the exhibits of the reports")
    if record.also != release.record.also:
        found.append("the metrics beside the score")
    return list(dict.fromkeys(found))
