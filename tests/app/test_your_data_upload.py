"""The upload protocol, and all sessions' uploads in one small cache."""

import gc
import weakref
from unittest.mock import Mock

import pytest

from oracle_ui.server.cache import IDLE_TIMEOUT_SECONDS, RESERVATION_SECONDS, SharedCache
from oracle_ui.server.scheduler import LONG_JOB_MS
from pages.site import SITE
from pages.views.your_data import preview, upload
from tests.app.client import Client
from tests.app.upload_client import CONFIRMED_LOSSES, EVALUATIONS, TABLES, UploadClient, read_mean_losses

CLEAN = TABLES / "clean.csv"
LARGE_TABLE = b"a,b\n" + b"0.125,0.75\n0.5,0.0625\n0.2,0.25\n" * 15_000  # 465 kB, and 720 kB of losses


@pytest.fixture
def clock():
    return Mock(return_value=0)


@pytest.fixture
def cache(monkeypatch, clock):
    """Room for the losses of two large tables."""
    monkeypatch.setattr(upload, "CACHE", SharedCache(2_000_000, IDLE_TIMEOUT_SECONDS, clock))
    return upload.CACHE


def spy_on(monkeypatch, module, name):
    monkeypatch.setattr(module, name, Mock(wraps=getattr(module, name)))
    return getattr(module, name)


def test_file_is_parsed_once_and_roles_computed_once_per_answer(monkeypatch):
    parse, propose = spy_on(monkeypatch, upload, "load_source"), spy_on(monkeypatch, preview, "preview_table")
    client = (
        UploadClient(CLEAN).confirm_table("Losses").answer_questions({"pick": "linear"}).set_values(delta=0.1, chart=3)
    )
    assert (
        client.prefetch_frames("delta")
        and client.get_share_field("Python")
        and client.export_csv(1)
        and client.send_request(None)
    )
    assert (parse.call_count, propose.call_count) == (1, 2)


def test_rendering_never_parses_evicted_upload(monkeypatch, cache):
    client = UploadClient(CLEAN, **CONFIRMED_LOSSES)
    parse = spy_on(monkeypatch, upload, "load_source")
    for stage in ("sheets", "preview"):
        cache.discard((client.header["id"], stage))
    assert not client.set_values(delta=0.1).is_certified and parse.call_count == 0
    assert client.view["client_state"]["offset"] == len(client.data) and client.synchronize_upload().is_certified


def test_example_never_replaces_lost_upload():
    client = UploadClient(CLEAN, **CONFIRMED_LOSSES)
    expected, recipient = read_mean_losses(client), Client(client.link)
    assert "needed again" in recipient.get_text("lead") and "RBF" not in recipient.all_text
    assert "RBF SVM" in recipient.set_values(source="example").get_text("lead")
    client.session = Client().session  # another replica
    assert read_mean_losses(client.synchronize_upload()) == expected


def test_repeated_misordered_and_invalid_messages_are_harmless():
    client = UploadClient(EVALUATIONS / "id_to_result").confirm_table("Scores")
    client.header["id"] = "again"
    step = len(client.data) // 3 + 1
    for offset in (step, 0, 0, 2 * step, step, 0, step, 2 * step, 2 * step, 0):
        client.send_message(offset=offset, chunk="not base64")
        client.send_message(**client.read_chunk(offset))
    for files in (None, [], [3], [{"name": "a", "size": -1}], [{"name": "a", "size": 2**30}]):
        client.send_message(id="other", files=files)
    assert read_mean_losses(client) == {"alpha": 0.25, "beta": 0.5}
    for _ in range(2):
        client.send_request({"page_message": {"remove": True}, "set": {"source": "example"}})
    assert "RBF SVM" in client.get_text("lead") and "upload_id" not in client.view["client_state"]


def test_failed_reader_download_can_be_retried(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(upload, "load_source", Mock(side_effect=ConnectionError("The reader did not download.")))
        client = UploadClient(CLEAN, **CONFIRMED_LOSSES)
    assert client.get_text("lead") == "The reader did not download." and "Try again" in client.get_text("details")
    assert client.synchronize_upload().is_certified


def test_each_upload_is_certified_or_told_to_retry(cache, clock):
    clients = [UploadClient(LARGE_TABLE, **CONFIRMED_LOSSES) for _ in range(5)]
    assert [client.is_certified for client in clients] == [True] * 2 + [False] * 3
    assert all("busy" in client.get_text("lead") for client in clients[2:])
    assert UploadClient(CLEAN, **CONFIRMED_LOSSES).is_certified

    clock.return_value += RESERVATION_SECONDS + 1
    assert clients[1].set_values(delta=0.1).is_certified and clients[4].synchronize_upload().is_certified
    assert clients[1].set_values(delta=0.2).is_certified  # it was not idle
    assert not clients[0].set_values(delta=0.1).is_certified and "RBF" not in clients[0].all_text
    clock.return_value += RESERVATION_SECONDS + 1
    assert clients[0].synchronize_upload().is_certified


def test_upload_after_reload_frees_previous_one(cache):
    client = UploadClient(LARGE_TABLE, **CONFIRMED_LOSSES)
    for _ in range(3):
        client.session = Client().session
        assert client.upload_files(LARGE_TABLE, replaced_id=client.header["id"], **CONFIRMED_LOSSES).is_certified
    client.send_request({"page_message": {"remove": True}})
    assert len(cache) == 0


@pytest.mark.parametrize("name", ["clean.csv", "long.csv", "summary_row.csv", "timeouts.csv"])
def test_idle_upload_is_freed_while_session_lives(cache, clock, name):
    gc.disable()
    try:
        client = UploadClient(TABLES / name, **CONFIRMED_LOSSES)
        buffer, (_, (sheet, _)), (_, table) = (cache.get((client.header["id"], key)) for key in upload._STAGES)
        references = list(map(weakref.ref, (buffer, sheet, table)))
        del buffer, sheet, table, _
        clock.return_value += IDLE_TIMEOUT_SECONDS + 1
        assert len(cache) == 0 and not any(reference() for reference in references)
    finally:
        gc.enable()


def test_large_or_compressed_upload_is_scheduled_as_long_job(monkeypatch):
    schedule = spy_on(monkeypatch, upload, "schedule_job")
    for file in (CLEAN, EVALUATIONS / "hidden_rows.xlsx", b"\0" * 3_000_000):
        UploadClient(file)
    assert [call.args[0] >= LONG_JOB_MS for call in schedule.call_args_list] == [False, True, True]


def test_largest_sample_is_served_without_upload_cache(monkeypatch):
    monkeypatch.setattr(upload, "CACHE", SharedCache(0, IDLE_TIMEOUT_SECONDS))
    client = Client("your_data?source=models&family=kernels&M=200&n=10000&seed=1")
    assert client.view["charts"] and client.prefetch_frames("delta")
    page = SITE.get_page("your_data")
    values = page.get_values(
        source=next(item for item in page.defaults if item.key == "source").parse_text(client.values["source"])
    )
    assert page.estimate_cost(values | {"chart": "1"}) < LONG_JOB_MS < page.estimate_cost(values | {"chart": "4"})
