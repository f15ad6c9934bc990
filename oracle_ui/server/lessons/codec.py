"""Lesson formats 1 and 2, in a link and in a file (docs/lessons.md). Every input is untrusted."""

import base64
import json
import re
import zlib
from dataclasses import asdict, replace

from oracle_core import Refusal
from oracle_ui.framework.lesson import ClickerAction, Excerpt, Lesson, Step
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.framework.site import Site

from .. import links
from ..messages import Message, get_object_field, get_text_field
from ..url_state import CHART

FORMAT = 2
MAX_LINK_LENGTH = 8000  # the request line that common web servers accept
MAX_DECOMPRESSED_BYTES = 200_000
MAX_STEP_COUNT = 100
MAX_ACTION_COUNT = 20  # in one step
MAX_TITLE_LENGTH = 80  # also of an action's label and value
MAX_TEXT_LENGTH = 600  # of a note, a question or an answer

_TEXT_FIELDS = ("note", "question", "answer")
_DAMAGED = "it is damaged. Ask its author for it again"
_TRUNCATED = "it is cut short. Copy the whole link, or ask its author for it again"


def encode_lesson(lesson: Lesson) -> str:
    """Return the value of a link's `lesson` parameter."""
    text = json.dumps(asdict(lesson), ensure_ascii=False, separators=(",", ":"))
    return f"{FORMAT}.{base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip('=')}"


def decode_lesson(site: Site, token: str) -> Lesson:
    """Return the validated lesson in `token`, the value of a link's `lesson` parameter."""
    version, _, payload = token.partition(".")
    if not re.fullmatch("[0-9]{1,4}", version):
        raise Refusal(f"{quote_input(token)} is neither one of {', '.join(site.lessons)} nor a packed lesson")
    _check_version(int(version))
    if len(token) > MAX_LINK_LENGTH:
        raise Refusal(f"it is longer than {MAX_LINK_LENGTH:,} characters")
    decompressed = _decompress_payload(payload)
    try:
        data = json.loads(decompressed)
    except (ValueError, RecursionError):
        raise Refusal(_DAMAGED) from None
    return validate_lesson(site, parse_lesson(data, int(version)))


def parse_lesson_file(text: str) -> Lesson:
    """Return the lesson in a file. It is not validated, so that a draft which exceeds a limit can still be edited."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise Refusal("it is not valid JSON, or it is cut short") from None
    if not isinstance(data, dict) or "steps" not in data:
        raise Refusal("it is not a lesson, since it has no steps")
    version = data.get("format", 1)
    _check_version(version)
    return parse_lesson(data, version)


def parse_lesson(data: object, version: int = FORMAT) -> Lesson:
    """Convert decoded JSON to a lesson. A field of the wrong type counts as absent, as do unknown ones."""
    steps = data.get("steps") if isinstance(data, dict) else None
    if not isinstance(data, dict) or not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise Refusal(_DAMAGED)
    title = get_text_field(data, "title")
    if version == 1:
        return Lesson(title, [_parse_format_1_step(step) for step in steps], has_math=False)
    return Lesson(title, [_parse_step(step) for step in steps], data.get("has_math") is True, _parse_excerpt(data))


def validate_lesson(site: Site, lesson: Lesson) -> Lesson:
    """Return `lesson` with only `site`'s parameters in its links. Raise a `Refusal` if it exceeds a limit."""
    if not 1 <= len(lesson.steps) <= MAX_STEP_COUNT:
        raise Refusal(f"a lesson takes 1 to {MAX_STEP_COUNT} steps, and this has {len(lesson.steps):,}")
    _check_length("the title", lesson.title, MAX_TITLE_LENGTH)
    return replace(lesson, steps=[validate_step(site, step, number) for number, step in enumerate(lesson.steps, 1)])


def validate_step(site: Site, step: Step, number: int) -> Step:
    _check_length(f"the link of step {number}", step.link, MAX_LINK_LENGTH)
    for name in _TEXT_FIELDS:
        _check_length(f"the {name} of step {number}", getattr(step, name), MAX_TEXT_LENGTH)
    if len(step.actions) > MAX_ACTION_COUNT:
        raise Refusal(f"step {number} has {len(step.actions):,} clicks, and the limit is {MAX_ACTION_COUNT}")
    for action in step.actions:
        _check_length(f"a click of step {number}", max(action.value, action.label, key=len), MAX_TITLE_LENGTH)
    path, _, query_string = step.link.partition("?")
    if path not in (page.path for page in site.pages):
        raise Refusal(f"step {number} leads to {quote_input(path)}, which is not a page of this app")
    query, _ = links.parse_query(query_string, site.keys | {CHART.key, links.HIDDEN_VALUES_KEY})
    return replace(step, link=links.build_link(path, query))


def _check_version(version: object) -> None:
    if version not in (1, FORMAT):
        name = version if isinstance(version, int) else quote_input(str(version))
        raise Refusal(f"it is in lesson format {name}, and this copy of the app reads only formats 1 and {FORMAT}")


def _check_length(name: str, text: str, max_length: int) -> None:
    if len(text) > max_length:
        raise Refusal(f"{name} has {len(text):,} characters, and the limit is {max_length:,}")


def _decompress_payload(payload: str) -> bytes:
    if not re.fullmatch("[A-Za-z0-9_-]*", payload):
        raise Refusal(_DAMAGED)
    if len(payload) % 4 == 1:  # no complete base64 text has such a length
        raise Refusal(_TRUNCATED)
    stream = zlib.decompressobj()
    try:
        decompressed = stream.decompress(base64.urlsafe_b64decode(payload + "=="), MAX_DECOMPRESSED_BYTES + 1)
    except zlib.error:
        raise Refusal(_DAMAGED) from None
    if len(decompressed) > MAX_DECOMPRESSED_BYTES:
        raise Refusal(f"it unpacks to more than {MAX_DECOMPRESSED_BYTES // 1000} kB")
    if not stream.eof:
        raise Refusal(_TRUNCATED)
    return decompressed


def _parse_format_1_step(data: Message) -> Step:
    link, note, question, answer = (get_text_field(data, name) for name in ("link", *_TEXT_FIELDS))
    return Step(link, note, question, answer)


def _parse_step(data: Message) -> Step:
    controls, actions = data.get("controls"), data.get("actions")
    return replace(
        _parse_format_1_step(data),
        controls=[key for key in controls if isinstance(key, str) and key.isidentifier()]
        if isinstance(controls, list)
        else None,
        actions=[
            ClickerAction(*(get_text_field(action, name) for name in ("key", "value", "label")))
            for action in (actions if isinstance(actions, list) else ())
            if isinstance(action, dict)
        ],
    )


def _parse_excerpt(data: Message) -> Excerpt | None:
    fields = get_object_field(data, "excerpt")
    if not fields:
        return None
    number, step_count = fields.get("number"), fields.get("step_count")
    if type(number) is not int or type(step_count) is not int or not 1 <= number <= step_count <= MAX_STEP_COUNT:
        raise Refusal(_DAMAGED)
    return Excerpt(get_text_field(fields, "draft_id", MAX_TITLE_LENGTH), number, step_count)
