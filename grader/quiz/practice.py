"""Fresh questions, marked at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from string import ascii_uppercase as LETTERS

import numpy as np

from ..model.results import Mark
from ..util.problems import GraderError, did_you_mean
from .keys import draw
from .kinds import QuestionGenerator
from .marking import mark
from .sheets import Frozen
from .terminal import as_text
from .typed import Variant, expected


@dataclass(frozen=True)
class PracticeQuestion:
    source: QuestionGenerator
    variant: Variant
    key: Frozen

    @property
    def text(self) -> str:
        options = zip(LETTERS, self.variant.get("options", ()), strict=False)
        listed = "".join(f"\n  {letter}. {as_text(option)}" for letter, option in options)
        return f"{as_text(self.variant['prompt'])}{listed}\n\n{expected(self.variant)}"

    @property
    def solution(self) -> str:
        lead = "One right answer" if self.key.keys() & {"checker", "needs"} else "Right answer"
        return f"{lead}: {self.key['answer']}\n{as_text(self.key['solution'])}".strip()

    def mark(self, given: str) -> Mark:
        return mark(self.source.name, given, self.variant, self.key)


def draw_questions(
    bank: Mapping[str, QuestionGenerator], topics: Sequence[str], count: int, seed: int | None = None
) -> Iterator[PracticeQuestion]:
    """Draw from the named topics and generators, or from all. None comes twice before all have come once."""
    known = {*bank, *(source.topic for source in bank.values())}
    for topic in topics:
        if topic not in known:
            hint = did_you_mean(topic, {source.topic for source in bank.values()})
            raise GraderError(f"There is no topic or question '{topic}'. {hint}")
    sources = [bank[name] for name in sorted(bank) if not topics or {name, bank[name].topic} & set(topics)]
    rng = np.random.default_rng(seed)
    for place in islice(cycle(rng.permutation(len(sources))), count):
        yield PracticeQuestion(sources[place], *draw(sources[place], rng, rng)[1:])
