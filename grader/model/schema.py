"""What a handout declares about its files and about a prediction."""

from dataclasses import dataclass

Label = bool | int | float | str


@dataclass(frozen=True)
class Layout:
    """The data files. A `.csv` is a table with a header; a `.npy` is an array of inputs."""

    train: str | None = "train.csv"
    test: str = "test.csv"
    labels: str | None = None
    """A file for the training labels, one per line without a header, if they are not in the table."""
    target_first: bool = False
    placeholder: int | float | None = None
    """Fills the target column of the test table. None leaves that column out."""

    @property
    def files(self) -> list[str]:
        return [name for name in (self.train, self.test, self.labels) if name]


@dataclass(frozen=True)
class Schema:
    """All that the reader knows. It returns an array in the order of the test file, as the kind says."""

    kind: str
    """The name of a kind in `predictions/kinds`."""
    rows: int
    target: str = "target"
    classes: tuple[Label, ...] = ()
    class_names: tuple[str, ...] = ()
    """Another way to write each class, such as "happy" for 0."""
    width: int = 1
    low: float | None = None
    high: float | None = None
    placeholder: float | None = None
    id_column: str | None = None
    ids: tuple[str, ...] | None = None
    test_columns: tuple[str, ...] = ()
    """The header of the test table as handed out."""
    targets: tuple[str, ...] = ()
    """The names of the `width` columns, where several targets each have their own."""
    files: tuple[str, ...] = ()
    """The path of each test row's file, where each has its own. It names the row as its id does."""

    @property
    def target_columns(self) -> list[str]:
        """The headings of the labels in the training table."""
        if self.targets or self.width == 1:
            return list(self.targets or [self.target])
        return [f"{self.target}_{number}" for number in range(1, self.width + 1)]
