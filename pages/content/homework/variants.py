"""Maps a student's ID to a variant, and a variant to numbers.

Both mappings are a stored format: a downloaded key must match the students' problems in every later release. They use
only SHA-256 and integer arithmetic, so they do not depend on the platform or on a random generator.
"""

import hashlib
import unicodedata
from collections.abc import Sequence

VARIANT_COUNT = 10**9


def normalize_name(text: str) -> str:
    """Return `text` in NFKC form and lower case, without whitespace or invisible format characters."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in folded if not char.isspace() and unicodedata.category(char) != "Cf")


def compute_variant(assignment: str, student_id: str) -> int:
    return _hash_text(f"{normalize_name(assignment)}\n{normalize_name(student_id)}") % VARIANT_COUNT


def choose_number(options: Sequence[float], variant: int, problem_key: str, name: str) -> float:
    return options[_hash_text(f"{variant}\n{problem_key}\n{name}") % len(options)]


def _hash_text(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big")
