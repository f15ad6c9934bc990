"""A client that uploads files and fills in the form, as the Your data page's scripts do."""

import base64
import csv
import html
import io
import json
import re
import secrets

from tests.app.client import Client, extract_text
from tests.harness import ROOT

TABLES = ROOT / "tests" / "core" / "tables"
EVALUATIONS = TABLES / "evaluations"
CONFIRMED_LOSSES = {"meaning": "losses", "L": "1", "is_confirmed": True}


class UploadClient(Client):
    """`files` is a path (a directory stands for its files), bytes, or a dict from name to bytes."""

    def __init__(self, files, **answers):
        super().__init__("your_data")
        self.upload_files(files, **answers)

    def upload_files(self, files, replaced_id=None, **answers):
        if isinstance(files, bytes):
            files = {"t.csv": files}
        elif not isinstance(files, dict):
            files = {path.name: path.read_bytes() for path in (sorted(files.iterdir()) if files.is_dir() else [files])}
        self.data, self.answers = b"".join(files.values()), answers
        descriptors = [{"name": name, "size": len(data)} for name, data in files.items()]
        self.header = {"id": secrets.token_hex(), "files": descriptors, "replaced_id": replaced_id}
        return self.synchronize_upload()

    def synchronize_upload(self, **fields):
        """Send a message, and then every chunk that the server requests."""
        self.send_message(**fields)
        for _ in range(20):
            if (offset := self.view["client_state"].get("offset")) is None:
                return self
            self.send_message(**self.read_chunk(offset))
        raise AssertionError("The upload did not complete in 20 messages.")

    def read_chunk(self, offset):
        end = offset + len(self.data) // 3 + 1
        return {"offset": offset, "chunk": base64.b64encode(self.data[offset:end]).decode()}

    def send_message(self, **fields):
        self.send_request({"page_message": self.header | {"answers": self.answers} | fields, "set": {"source": "own"}})
        self.answers = json.loads(self.view["client_state"]["answers"])

    def list_changes(self, includes_menus=True):
        """Return the (label, change) of each button, and then of each menu item."""
        markup = self.view["slots"]["details"] + self.view["slots"]["aside"]
        matches = re.findall(r'<button [^>]*data-change="([^"]*)"[^>]*>(.*?)</button>', markup)
        matches += re.findall(r'<option value="([^"]*)">(.*?)</option>', markup) if includes_menus else []
        return [(extract_text(label), json.loads(html.unescape(change))) for change, label in matches]

    def answer_questions(self, *steps):
        """Each step is the start of a button's or menu item's label, or a dict of typed values."""
        for step in steps:
            if isinstance(step, str):
                matches = [change for label, change in self.list_changes() if label.startswith(step)]
                assert matches, (step, self.get_text("details"))
                step = matches[0]
            self.synchronize_upload(change=step)
        return self

    def confirm_table(self, *steps):
        for step in [*steps, "Confirm"]:
            assert not self.is_certified
            self.answer_questions(step)
        assert self.is_certified
        return self

    @property
    def is_certified(self):
        return bool(self.view["charts"])

    @property
    def can_confirm(self):
        return any(label.startswith("Confirm") for label, _ in self.list_changes())

    @property
    def problem(self):
        match = re.search(r'<div class="refusal".*?</p>', self.view["slots"]["details"], re.DOTALL)
        return extract_text(match and match[0])


def read_csv_rows(client, chart=1):
    return list(csv.DictReader(io.StringIO(client.export_csv(chart))))


def read_pick_row(client):
    return next(row for row in read_csv_rows(client) if row["pick"] == "True")


def read_mean_losses(client):
    return {row["model"]: float(row["empirical_risk"]) for row in read_csv_rows(client)}


def assert_python_reproduces_report(client, capsys):
    source = client.get_share_field("Python")
    assert "models=[" in source or not isinstance(client, UploadClient)
    exec(source, {})
    output = capsys.readouterr().out
    assert " ".join(output.splitlines()[0].split()) in client.get_text("details")
    return output
