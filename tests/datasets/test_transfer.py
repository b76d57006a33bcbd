"""Retrying and resuming, with a file of many chunks."""

import gzip
import socket
import time

import numpy as np
import pytest
from urllib3.util import connection

from featsift.datasets import DatasetError, _download, _http

BODY, OTHER = (np.random.default_rng(seed).bytes(200_000).hex().encode() for seed in (0, 1))
PAGE = (200, {"Content-Type": "text/html"}, b"\n<!DOCTYPE html><title>Log in</title>")


@pytest.fixture
def get(server, tmp_path):
    """Download the server's file, with a check against ``expected`` if that is given."""
    server.files["/file"] = BODY

    def download(expected=None, name="file", url=None):
        def check(path):
            return None if path.read_bytes() == expected else "wrong checksum"

        _download.download(url or f"{server.url}/file", tmp_path / name, name, check if expected else None)
        return _download.partial_path(tmp_path / name).read_bytes()

    return download


@pytest.fixture
def leave_half(server, get):
    """A command that gets half of the file before it fails."""

    def leave():
        server.faults["/file"] = ["cut", 404]
        with pytest.raises(DatasetError, match="answered 404"):
            get()
        server.sent = 0

    return leave


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


@pytest.mark.parametrize("fault", [408, 429, 500, 502, 503, 504, 522, "hang up", "silent"])
def test_a_busy_server_is_asked_again(server, get, fault, monkeypatch, capsys):
    if fault == "silent":
        monkeypatch.setattr(_http, "TIMEOUT_SECONDS", 0.5)
    server.faults["/file"] = [fault]
    assert get() == BODY
    assert "Trying again in 0 s: " in capsys.readouterr().err


def test_a_slow_server_is_waited_for_longer_than_a_connection(server, get, monkeypatch):
    monkeypatch.setattr(_http, "CONNECT_SECONDS", 0.2)
    server.faults["/file"] = "slow"
    assert get() == BODY and len(server.asked) == 1


def test_waits_double_unless_the_server_names_one(server, get, waits, monkeypatch):
    monkeypatch.setattr(_http, "BACKOFF_SECONDS", 2)
    after = [(429, {"Retry-After": value}, b"") for value in ("7", "soon")]
    server.faults["/file"] = [503, 503, 503, *after]
    assert get() == BODY and waits == [4, 8, 7, 32]


def test_a_long_retry_after_is_reported_and_not_waited_for(server, get, waits):
    server.faults["/file"] = (429, {"Retry-After": "3600"}, b"")
    with pytest.raises(DatasetError, match=r"429 \(Too Many Requests\), and asks for a wait of 3600 s"):
        get()
    assert (waits, len(server.asked)) == ([], 1)


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_is_final(server, get, status):
    server.faults["/file"] = status
    with pytest.raises(DatasetError, match=f"answered {status}"):
        get()
    assert len(server.asked) == 1


def test_an_outage_is_waited_out_once_and_other_files_are_still_tried(server, get):
    server.faults["/file"] = 504
    for _ in range(9):
        with pytest.raises(DatasetError, match=r"answered 504 \(Gateway Timeout\)$"):
            get()
    assert len(server.asked) == 9 + _http.RETRIES

    server.faults["/file"] = [None, 504]
    assert get() == get(name="next") == BODY


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (socket.gaierror(-3, "Temporary failure in name resolution"), "its name is not found"),
        (OSError(101, "Network is unreachable"), "Network is unreachable"),
        (ConnectionRefusedError(111, "Connection refused"), "Connection refused"),
        (TimeoutError(), "no connection in 10 s"),
    ],
)
def test_offline_nothing_is_waited_for_and_a_slow_failure_is_met_once(get, waits, monkeypatch, error, cause):
    attempts, clock = [], time.monotonic

    def connect(*_, **__):
        attempts.append(error)
        raise error

    monkeypatch.setattr(connection, "create_connection", connect)
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 10 * len(attempts))
    for _ in range(14):
        with pytest.raises(DatasetError, match=rf"out of reach \({cause}\)"):
            get()
    assert (len(attempts), waits) == (1, [])


@pytest.mark.parametrize("fault", ["cut", 503])
def test_a_server_that_has_answered_may_refuse_a_connection(server, get, monkeypatch, fault):
    refusals, real = [False, True, True, False], connection.create_connection

    def connect(*arguments, **options):
        if refusals.pop(0):
            raise ConnectionRefusedError
        return real(*arguments, **options)

    monkeypatch.setattr(connection, "create_connection", connect)
    server.faults["/file"] = [fault]
    assert get() == BODY and not refusals


def test_a_failed_handshake_and_a_loop_of_redirects_are_named(server, get):
    server.faults["/file"] = (302, {"Location": "/file"}, b"")
    with pytest.raises(DatasetError, match="redirects without end"):
        get()
    with pytest.raises(DatasetError, match="secure connection"):
        get(url=server.url.replace("http", "https"))


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("encoding", [None, "asked"])
@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_a_broken_transfer_goes_on_where_it_stopped(server, get, monkeypatch, fault, encoding, chunked):
    if fault == "stall":
        monkeypatch.setattr(_http, "TIMEOUT_SECONDS", 0.3)
    server.faults["/file"], server.gzip, server.chunked = [fault], encoding, chunked
    assert get() == BODY
    assert server.sent < 1.1 * len(BODY)


def test_attempts_that_make_progress_are_not_counted(server, get):
    server.faults["/file"], server.longest_range = ["cut"], 10_000
    assert get() == BODY and len(server.asked) > 3 * _http.RETRIES


def test_attempts_that_make_none_are(server, get):
    server.faults["/file"], server.supports = "cut", set()
    with pytest.raises(DatasetError, match="cut off"):
        get(BODY)
    assert len(server.asked) == 1 + _http.RETRIES


@pytest.mark.parametrize(
    ("supports", "expected", "resumes"),
    [
        ({"Range", "If-Range", "ETag"}, None, True),
        ({"Range", "If-Range", "Last-Modified"}, None, True),
        ({"Range"}, BODY, True),
        ({"Range"}, None, False),
        ({"ETag"}, BODY, False),
    ],
    ids=["etag", "date", "checksum", "nothing-tells-the-version", "range-ignored"],
)
def test_the_next_command_resumes(server, get, leave_half, supports, expected, resumes):
    server.supports = supports
    leave_half()
    assert get(expected) == BODY
    assert (server.sent < 0.6 * len(BODY)) == resumes


@pytest.mark.parametrize("new", [OTHER, OTHER[:1000]], ids=["as-long", "shorter"])
@pytest.mark.parametrize(
    ("supports", "checked"),
    [({"Range", "If-Range", "ETag"}, False), ({"Range", "ETag"}, False), ({"Range"}, True)],
    ids=["if-range", "if-range-ignored", "checksum"],
)
def test_a_file_that_has_changed_is_taken_whole(server, get, leave_half, supports, checked, new):
    server.supports = supports
    leave_half()
    server.files["/file"] = new
    assert get(new if checked else None) == new


def test_a_part_from_another_address_or_with_a_damaged_note_is_not_trusted(server, get, leave_half, tmp_path):
    leave_half()
    server.files["/other"] = OTHER
    assert get(url=f"{server.url}/other") == OTHER and "Range" not in server.headers[-1]
    (tmp_path / "partial-file.json").write_text('{"url')
    assert get() == BODY


def test_a_resumed_file_must_still_match_its_checksum(get, leave_half, tmp_path):
    leave_half()
    with pytest.raises(DatasetError, match="wrong checksum"):
        get(OTHER)
    assert not list(tmp_path.glob("partial-*"))


def test_a_complete_partial_file_is_not_sent_again(server, get):
    assert get() == get() == BODY and server.sent == len(BODY) + 1
    assert get(BODY) == BODY and len(server.asked) == 2


def test_a_login_page_does_not_cost_the_part_that_arrived(server, get, leave_half):
    leave_half()
    server.faults["/file"] = [PAGE]
    with pytest.raises(DatasetError, match="sent a web page"):
        get()
    assert get() == BODY and server.sent < 0.6 * len(BODY)


def test_a_range_of_compressed_bytes_is_not_appended(server, get):
    server.faults["/file"], server.gzip = ["cut"], "always"
    assert get(BODY) == BODY


def test_damaged_compression_is_not_resumed(server, get):
    server.faults["/file"], server.gzip = ["damage"], "asked"
    assert get() == BODY and "Range" not in server.headers[1]


@pytest.mark.parametrize("encoding", ["label", "asked"])
def test_a_gzip_file_is_stored_as_it_is(server, get, encoding):
    server.files["/file"] = archive = gzip.compress(BODY, 1)
    server.faults["/file"], server.gzip = ["cut"], encoding
    assert get(name="file.tar.gz") == archive and server.sent < 1.1 * len(archive)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("encoding", [None, "asked"])
def test_the_progress_bar_moves(server, get, monkeypatch, encoding, chunked):
    seen = []

    class Bar(_download.tqdm):
        def update(self, count):
            super().update(count)
            seen.append((self.n, self.total))

    monkeypatch.setattr(_download, "tqdm", Bar)
    server.gzip, server.chunked = encoding, chunked
    get()
    assert len(set(seen)) > 10
    assert seen[-1] == ((len(BODY), None) if chunked else (server.sent, server.sent))
