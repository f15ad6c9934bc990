"""Builds links, and parses query strings as people really send them."""

import base64
import difflib
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import parse_qsl, urlencode

from oracle_core import Refusal
from oracle_ui.framework.html import sanitize_text
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.framework.page import Preset
from oracle_ui.framework.parameters import Parameter
from oracle_ui.framework.site import Site

Query = dict[str, str]

HIDDEN_VALUES_KEY = "sealed"  # its value encodes the parameters that a page hides
_TRACKING_KEYS = {"fbclid", "gclid", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid", "ttclid", "igshid"}
_TRACKING_KEYS |= {"igsh", "si", "ref", "ref_src", "authuser", "usp", "mkt_tok", "li_fat_id"}
_TRACKING_PREFIXES = ("utm_", "mc_", "_g", "_hs", "hsa_", "pk_", "mtm_")
_MAX_UNKNOWN_NAMES = 60


def encode_query(query: Mapping[str, str]) -> str:
    """Return the query string of the non-empty values."""
    return urlencode({key: text for key, text in query.items() if text}, safe=":,")


def build_link(path: str, query: Mapping[str, str], cleared_keys: Iterable[str] = ()) -> str:
    """Return a link relative to the app's base URL. Following it drops the sticky `cleared_keys`."""
    cleared = [f"{key}=" for key in cleared_keys if not query.get(key)]
    text = "&".join(filter(None, [encode_query(query), *cleared]))
    return f"{path}?{text}" if text else path


def build_preset_link(site: Site, preset: Preset, cleared_keys: Iterable[str] = ()) -> str:
    page = site.get_page(preset.path)
    query = page.format_values(page.get_values(**preset.values))
    if preset.chart > 1:
        query["chart"] = str(preset.chart)
    return build_link(page.path, query, cleared_keys)


def parse_query(text: str, known_keys: Collection[str], suggested: Iterable[Parameter] = ()) -> tuple[Query, list[str]]:
    """Return the values of the query string `text` under their canonical keys, and a warning for each unusable name.

    A warning may propose the key of one of the `suggested` parameters.
    """
    given = {sanitize_text(name): sanitize_text(value) for name, value in parse_qsl(text, keep_blank_values=True)}
    keys_by_lower_case = {key.lower(): key for key in known_keys}
    query = {name: value for name, value in given.items() if name in known_keys}
    unknown_names = [name for name in given if name not in known_keys]
    warnings = []
    for name in unknown_names[:_MAX_UNKNOWN_NAMES]:
        normalized = name.replace("amp;", "").strip().lower()  # a link copied out of HTML has &amp; for &
        key = keys_by_lower_case.get(normalized)
        if key and query.setdefault(key, given[name]) != given[name]:
            warnings.append(f"The link’s {quote_input(name)} was not used: it also gives another value for {key}.")
        elif not key and normalized and not _is_tracking_key(normalized):
            suggestion = suggest_name(normalized, _index_by_spelling(suggested))
            warnings.append(f"The link’s {quote_input(name)} was not used: no setting has that name.{suggestion}")
    if len(unknown_names) > _MAX_UNKNOWN_NAMES:
        warnings.append(f"{len(unknown_names) - _MAX_UNKNOWN_NAMES:,} more of the link’s names were not used.")
    return query, warnings


def suggest_name(name: str, names_by_spelling: Mapping[str, str]) -> str:
    """Return a "Did you mean" sentence for the spelling that is closest to `name`, or "" if none is close."""
    prefixed = [spelling for spelling in names_by_spelling if len(name) > 2 and spelling.startswith(name)]
    matches = prefixed or difflib.get_close_matches(name[:40], list(names_by_spelling), n=1, cutoff=0.65)
    return f" Did you mean {names_by_spelling[matches[0]]}?" if matches else ""


def encode_hidden_values(queries_by_path: Mapping[str, Query]) -> str:
    """Encode each page's hidden values, so that they cannot be read off the address bar. This is not encryption."""
    text = " ".join(build_link(path, query) for path, query in queries_by_path.items())
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def decode_hidden_values(token: str) -> dict[str, Query]:
    try:
        text = base64.urlsafe_b64decode(token + "==").decode()
    except ValueError:
        raise Refusal("it is damaged or cut short") from None
    parts = (link.partition("?") for link in text.split())
    return {path: {key: sanitize_text(value) for key, value in parse_qsl(query)} for path, _, query in parts}


def _is_tracking_key(name: str) -> bool:
    return name in _TRACKING_KEYS or name.startswith(_TRACKING_PREFIXES)


def _index_by_spelling(parameters: Iterable[Parameter]) -> dict[str, str]:
    """Map each parameter's key and symbol, in lower case, to its key."""
    return {
        name.lower(): parameter.key for parameter in parameters for name in (parameter.key, parameter.symbol) if name
    }
