"""The upload handler: it receives the files in chunks, parses them once, and stores the preview in the shared cache.

Every message describes the upload and carries all answers, so it may be repeated, or reach a new server process.
The browser keeps the files, and sends them again if the cache has evicted them.
"""

import base64
import binascii
import io
import re
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import PurePosixPath
from typing import Any

from oracle_core import Refusal
from oracle_core.tables import MAX_BYTES, MAX_MODELS, Sheet, load_source, load_truth_file, module_needed
from oracle_ui.server.cache import CACHE
from oracle_ui.server.messages import Message, get_object_field, get_text_field
from oracle_ui.server.scheduler import LONG_JOB_MS, schedule_job

from .answers import DISPLAY_KEYS, Answers, apply_change, parse_reading_options, select_reusable
from .dataset import Dataset, wrap_losses
from .preview import TablePreview, build_preview

BUSY_MESSAGE = "The server is busy with other visitors’ tables. Try again in a minute."
_MAX_CHUNK_LENGTH = 2**21  # characters of base64
_BYTES_PER_MS = 5000  # parsed and checked, for the slowest formats
_TRUTH_FILE_NAME = re.compile(r"(?<![a-z])(solution|(ground)?truth|gold|label|answer|target|y_?true)s?(?![a-z])", re.I)
# An upload's cache keys are (id, stage). Only the latest stages are reserved, since each can be rebuilt from the last.
_BYTES, _SHEETS, _PREVIEW = _STAGES = "bytes", "sheets", "preview"


@dataclass
class Upload:
    """The part of an upload that the session holds. The files' contents are only in the cache."""

    id: str
    file_sizes: dict[str, int]  # by name, in the order of their bytes
    is_pasted: bool
    answers: Answers = field(default_factory=dict)
    retry_message: str = ""  # why the last message could not be served, through no fault of the files
    has_archive: bool = False  # whether a file is compressed, so that its size does not bound its cost
    columns_hash: int = 0
    previous_answers: dict[int, Answers] = field(default_factory=dict)  # of the last upload, by its `columns_hash`

    @property
    def title(self) -> str:
        first, *others = self.file_sizes
        return f"{len(self.file_sizes):,} files" if others else first

    @property
    def size(self) -> int:
        return sum(self.file_sizes.values())

    @property
    def truth_file(self) -> str | None:
        """The stated file of true values or, by default, the only one of several that is named like one."""
        candidates = [self.answers["truth_file"]] if "truth_file" in self.answers else self.file_sizes
        names = [name for name in candidates if name in self.file_sizes and len(self.file_sizes) > 1]
        names = [name for name in names if "truth_file" in self.answers or _TRUTH_FILE_NAME.search(name)]
        return names[0] if len(names) == 1 else None

    def get_offset(self) -> int:
        """Return the number of bytes that the server holds."""
        buffer: io.BytesIO | None = CACHE.get((self.id, _BYTES))
        return buffer.tell() if buffer else 0

    def get_preview(self) -> TablePreview | None:
        """Return the preview for the current answers, if it is cached."""
        preview: TablePreview | None = self._get_cached(_PREVIEW, self._get_preview_inputs())
        return preview

    def get_dataset(self) -> Dataset | None:
        """Return the losses, if the user has confirmed them."""
        preview = self.get_preview()
        if not (preview and preview.losses and self.answers.get("is_confirmed")):
            return None
        reader, files = f"read_{preview.settings['meaning']}", self._name_model_files()
        arguments = preview.arguments | parse_reading_options(self.answers)
        arguments |= {"truth_file": self.truth_file} if self.truth_file else {}
        source = files if len(files) > 1 else next(iter(files.values()))
        listed = "".join(f", {key}={value!r}" for key, value in arguments.items())
        return wrap_losses(self.title, preview.losses, [reader], [f"losses = {reader}({source!r}{listed})"])

    def store_chunk(self, offset: object, chunk: str) -> None:
        """Append `chunk` if it is the next one. The first reserves room for all, so that the upload can finish."""
        try:
            data = base64.b64decode(chunk.encode(), validate=True)
        except binascii.Error:
            return
        buffer = CACHE.get((self.id, _BYTES)) or io.BytesIO()
        if offset != buffer.tell() or buffer.tell() + len(data) > self.size:
            return
        if offset == 0 and not CACHE.put((self.id, _BYTES), buffer, self.size, is_reserved=True):
            self.retry_message = BUSY_MESSAGE
        buffer.write(data)
        if offset != self.size and buffer.tell() == self.size:
            self.has_archive = any(module_needed(file.read(8)) for file in self._open_files(buffer).values())

    def update_preview(self) -> None:
        """Build and store the preview, unless it is cached or bytes are missing."""
        if self.get_preview() or (self.get_offset() < self.size and not CACHE.get((self.id, _SHEETS))):
            return
        CACHE.discard((self.id, _PREVIEW))
        with schedule_job(max(self.size / _BYTES_PER_MS, LONG_JOB_MS * self.has_archive)):
            try:
                sheets = self._load_sheets()
                if not sheets:
                    return
                preview = build_preview(*sheets, self.answers)
            except ConnectionError as error:  # the static site could not download a reader
                self.retry_message = str(error)
                return
            except Refusal as refusal:
                preview = TablePreview(self.answers)
                preview.record_error(refusal)
            self.columns_hash = hash(frozenset(preview.column_names)) if preview.column_names else 0
            if preview.losses:
                CACHE.release((self.id, _BYTES))
                CACHE.release((self.id, _SHEETS))
            if not CACHE.put((self.id, _PREVIEW), (self._get_preview_inputs(), preview), is_reserved=True):
                self.retry_message = BUSY_MESSAGE

    def _load_sheets(self) -> tuple[Sheet, Sheet | None] | None:
        """Return the models' sheet and the truth file's, parsing them unless they are cached. None without bytes."""
        options = parse_reading_options(self.answers)
        sheets: tuple[Sheet, Sheet | None] | None = self._get_cached(_SHEETS, (options, self.truth_file))
        if sheets:
            return sheets
        CACHE.discard((self.id, _SHEETS))
        buffer = CACHE.get((self.id, _BYTES)) or io.BytesIO()
        if buffer.tell() < self.size:
            return None
        files = self._open_files(buffer)
        sources = {model: files[name] for model, name in self._name_model_files().items()}
        sheet = load_source(sources if len(sources) > 1 else next(iter(sources.values())), options)
        sheets = sheet, load_truth_file(files[self.truth_file], options) if self.truth_file else None
        CACHE.release((self.id, _BYTES))
        nbytes = sum(item.nbytes for item in sheets if item)
        if not CACHE.put((self.id, _SHEETS), ((options, self.truth_file), sheets), nbytes, is_reserved=True):
            CACHE.put((self.id, _BYTES), buffer, self.size, is_reserved=True)  # to be parsed again at the next answer
        return sheets

    def _open_files(self, buffer: io.BytesIO) -> dict[str, io.BytesIO]:
        data, ranges = buffer.getvalue(), pairwise(accumulate(self.file_sizes.values(), initial=0))
        return {name: io.BytesIO(data[start:end]) for name, (start, end) in zip(self.file_sizes, ranges, strict=True)}

    def _name_model_files(self) -> dict[str, str]:
        """Return the files' names by model. A model is named by its file's stem, unless two stems are equal."""
        truth_file = self.truth_file
        names = [name for name in self.file_sizes if name != truth_file]
        by_stem = {PurePosixPath(name).stem: name for name in names}
        return by_stem if len(by_stem) == len(names) else {name: name for name in names}

    def _get_preview_inputs(self) -> Answers:
        return {key: value for key, value in self.answers.items() if key not in DISPLAY_KEYS}

    def _get_cached(self, stage: str, inputs: object) -> Any:
        cached_inputs, value = CACHE.get((self.id, stage)) or (None, None)
        return value if cached_inputs == inputs else None


def handle_upload_message(upload: Upload | None, message: Message) -> Upload | None:
    """Apply a message from upload_client.js, and return the session's upload. An invalid message changes nothing."""
    if message.get("remove"):
        _discard_uploads(upload.id if upload else "")
        return None
    upload_id, file_sizes = get_text_field(message, "id", 100), _parse_file_sizes(message.get("files"))
    if not upload_id or not file_sizes:
        return upload
    if not upload or upload.id != upload_id:
        _discard_uploads(upload_id, upload.id if upload else "", get_text_field(message, "replaced_id", 100))
        previous = upload.previous_answers if upload else {}
        if upload and upload.columns_hash and (reusable := select_reusable(upload.answers)):
            previous = {upload.columns_hash: reusable}
        upload = Upload(upload_id, file_sizes, message.get("is_pasted") is True, previous_answers=previous)
    upload.answers = apply_change(get_object_field(message, "answers"), get_object_field(message, "change"))
    upload.retry_message = ""
    if "offset" in message:
        upload.store_chunk(message["offset"], get_text_field(message, "chunk", _MAX_CHUNK_LENGTH))
    upload.update_preview()
    return upload


def _parse_file_sizes(files: object) -> dict[str, int]:
    """Return the sizes by name from a list of {name, size}, or {} if it is invalid or over the limits."""
    if not isinstance(files, list) or len(files) > MAX_MODELS + 1:
        return {}
    sizes = {
        get_text_field(file, "name", 255): file["size"]
        for file in files
        if isinstance(file, dict) and isinstance(file.get("size"), int) and file["size"] >= 0
    }
    return sizes if len(sizes) == len(files) and sum(sizes.values()) <= MAX_BYTES else {}


def _discard_uploads(*upload_ids: str) -> None:
    for upload_id in upload_ids:
        for stage in _STAGES:
            CACHE.discard((upload_id, stage))
