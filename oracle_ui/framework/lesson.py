"""A lesson: a sequence of links with notes. The fields are those of lesson format 2 (docs/lessons.md)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ClickerAction:
    """A change that one press of Next makes within a step. A slider is animated; any other parameter is set."""

    key: str
    value: str  # as it is written in a link
    label: str = ""  # announces the action on the Next button


@dataclass(frozen=True)
class Step:
    link: str  # a page's path and query
    note: str
    question: str = ""
    answer: str = ""
    controls: Sequence[str] | None = None  # the keys of the visible controls; None leaves the choice to the page
    actions: Sequence[ClickerAction] = field(default_factory=list)


@dataclass(frozen=True)
class Excerpt:
    """The position of a single step in a lesson that is too long for a link, and is read from the browser's storage."""

    draft_id: str
    number: int  # counted from 1
    step_count: int


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: Sequence[Step]
    has_math: bool = True  # `$...$` in a note, question or answer is LaTeX. All other text is plain.
    excerpt: Excerpt | None = None  # if set, `steps` holds only that step


@dataclass(frozen=True)
class BuiltInLesson:
    title: str
    build_steps: Callable[[], Sequence[Step]]  # called on first use, since the core computes the notes' numbers
