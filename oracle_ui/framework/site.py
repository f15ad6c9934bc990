"""The whole site: its pages and its teaching material."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from .exercise import Exercise
from .lesson import BuiltInLesson
from .page import Page, Preset
from .parameters import Parameter


@dataclass(frozen=True)
class GlossaryEntry:
    """A term. `definition` is a `format_html` template. An entry with a `symbol` is a row of the notation table."""

    name: str
    definition: str
    symbol: str = ""  # LaTeX
    symbol_name: str = ""  # what the symbol denotes, if that is not `name`
    _: KW_ONLY
    formal_term: str = ""  # the term that the literature uses
    summary: str = ""  # a few words; entries that have one are listed on every page


@dataclass(frozen=True)
class WorkedExample:
    title: str
    preset: Preset
    conclusion: str


@dataclass(frozen=True, eq=False)
class Site:
    navigation: dict[str, Sequence[Page]]  # by group name; the home page has the path ""
    glossary: dict[str, GlossaryEntry]
    examples: Sequence[WorkedExample]
    questions: Sequence[Exercise]
    pitfalls: Sequence[Exercise]
    lessons: dict[str, BuiltInLesson]  # by their names in a link; the first is offered to newcomers
    unlisted_pages: Sequence[Page] = ()  # offered in the Lessons menu, and not in the navigation

    @cached_property
    def listed_pages(self) -> list[Page]:
        """The pages of `navigation`, in its order."""
        return [page for group in self.navigation.values() for page in group]

    @cached_property
    def pages(self) -> list[Page]:
        """Every page, the home page first."""
        return sorted([*self.listed_pages, *self.unlisted_pages], key=lambda page: page.path != "")

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [parameter for page in self.pages for parameter in page.defaults]

    @cached_property
    def keys(self) -> set[str]:
        return {parameter.key for parameter in self.parameters}

    @cached_property
    def sticky_keys(self) -> list[str]:
        return sorted({parameter.key for parameter in self.parameters if parameter.is_sticky})

    def get_page(self, path: str) -> Page:
        return next(page for page in self.pages if page.path == path)
