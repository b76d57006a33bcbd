import errno
import hashlib
import io
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from featsift.datasets import Copy, DatasetConfig, DatasetError, File, _http, cache_folder, load
from featsift.datasets.tables import Reading, read_sheet

X, Y = np.arange(12, dtype=np.uint8).reshape(4, 3), np.array([[-1], [1], [1], [-1]])
ARFF = b"""@relation toy
@attribute a numeric
@attribute b {1,4,7,10}
@attribute class {no,yes}
@attribute c numeric
@data
0,1,no,2
3,4,yes,5
6,7,yes,8
9,10,no,11
"""


def mat(table=X):
    buffer = io.BytesIO()
    savemat(buffer, {"X": table, "Y": Y})
    return buffer.getvalue()


def toy(*copies):
    return DatasetConfig("toy", "Toy", "classification", [4, 3], list(copies), classes=2)


def served(server, body, checked=True):
    server.files["/toy.mat"] = body
    checksum = hashlib.sha256(body).hexdigest() if checked else None
    return Copy("mat", [File("set/toy.mat", f"{server.url}/toy.mat", sha256=checksum)])


def cached():
    return sorted(path.name for path in cache_folder().rglob("*toy*"))


def assert_is_toy(dataset):
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.X.dtype.kind == "f"
    assert dataset.y.tolist() == [0, 1, 1, 0]


def test_downloads_once_with_progress(server, capsys):
    config = toy(served(server, mat()))
    assert_is_toy(load(config))
    assert_is_toy(load(config))
    assert server.asked == ["/toy.mat"]
    assert "set/toy.mat: 100%" in capsys.readouterr().err


def test_the_mirror_is_tried_before_any_download(server, tmp_path, monkeypatch):
    (tmp_path / "other.mat").write_bytes(mat())
    monkeypatch.setenv("FEATSIFT_MIRROR", str(tmp_path))
    dataset = load(toy(served(server, mat()), Copy("mat", [File("other.mat")], note="It differs.")))
    assert (dataset.note, server.asked) == ("It differs.", [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "cut off"), ("silent", "silent for 0.1 s"), ("wrong", "checksum is"), ("gone", "answered 404")],
)
def test_a_failed_download_names_the_cause_and_leaves_nothing_in_place(server, monkeypatch, fault, cause):
    body = mat()
    config = toy(served(server, body))
    server.faults["/toy.mat"] = fault
    if fault == "silent":
        monkeypatch.setattr(_http, "TIMEOUT_SECONDS", 0.1)
    elif fault == "wrong":
        server.files["/toy.mat"] = mat(X + 1)
    elif fault == "gone":
        server.files.clear()
    with pytest.raises(DatasetError, match=cause):
        load(config)
    assert cached() == (["partial-toy.mat", "partial-toy.mat.json"] if fault == "cut" else [])

    server.faults, server.files = {}, {"/toy.mat": body}
    assert_is_toy(load(config))
    assert cached() == ["toy.mat"]


def test_offline_says_what_to_save_and_where(server):
    body = mat()
    config = toy(served(server, body))
    server.shutdown()
    server.server_close()
    destination = cache_folder() / "set/toy.mat"
    with pytest.raises(DatasetError, match="out of reach") as caught:
        load(config)
    assert f"Save {server.url}/toy.mat as {destination}" in str(caught.value)
    destination.write_bytes(body)
    assert_is_toy(load(config))


@pytest.mark.parametrize("checked", [True, False], ids=["checksum-known", "checksum-noted-at-first-fetch"])
def test_a_cached_file_that_changes_is_refused_and_kept(server, checked):
    config = toy(served(server, mat(), checked))
    load(config)
    (cache_folder() / "set/toy.mat").write_bytes(mat(X + 1))
    with pytest.raises(DatasetError, match="is damaged"):
        load(config)
    assert "toy.mat" in cached()


@pytest.mark.parametrize(
    ("body", "cause"),
    [(mat(X[:, :2]), "has the shape"), (b"no matrix", "cannot be read")],
    ids=["shape", "format"],
)
def test_without_a_checksum_the_content_is_checked_and_kept_aside(server, body, cause):
    config, partial = toy(served(server, body, checked=False)), cache_folder() / "set/partial-toy.mat"
    with pytest.raises(DatasetError, match=cause) as caught:
        load(config)
    assert "toy.mat" not in cached()
    assert partial.read_bytes() == body and str(partial) in str(caught.value)

    server.files["/toy.mat"] = mat()
    assert_is_toy(load(config))
    assert cached() == ["toy.mat", "toy.mat.sha256"]


def test_a_web_page_is_not_taken_for_the_file(server):
    with pytest.raises(DatasetError, match="sent a web page") as caught:
        load(toy(served(server, b"<html>", checked=False)))
    assert cached() == [] and "<" not in str(caught.value)


def test_the_files_that_arrived_are_not_asked_for_again(server):
    halves = {"/a.csv": b"0,1,2,a\n3,4,5,b\n", "/b.csv": b"6,7,8,b\n9,10,11,a\n"}
    files = [
        File(name[1:], server.url + name, sha256=hashlib.sha256(body).hexdigest())
        for name, body in halves.items()
    ]
    config = toy(Copy("csv", files, {"header": None}))
    server.files, server.faults = halves, {"/b.csv": [404]}
    with pytest.raises(DatasetError) as caught:
        load(config)
    assert "a.csv" not in str(caught.value)
    assert_is_toy(load(config))
    assert server.asked == ["/a.csv", "/b.csv", "/b.csv"]


def test_a_cache_that_cannot_be_written_to_fails_only_the_dataset(server, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(DatasetError, match="cannot be written to"):
        load(toy(served(server, mat())))


def test_the_next_copy_stands_in_and_has_the_same_digest(server):
    server.files["/toy.data"] = b"0,1,2,a\n3,4,5,b\n6,7,8,b\n9,10,11,a\n"
    gone = Copy("mat", [File("gone.mat", f"{server.url}/gone.mat")])
    uci = Copy("csv", [File("toy.data", f"{server.url}/toy.data")], {"header": None})
    assert load(toy(gone, uci)).digest == load(toy(served(server, mat()))).digest


@pytest.fixture
def from_openml(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("OPENML_CACHE_DIR", str(tmp_path))
    import openml

    monkeypatch.setattr(openml.config, "server", f"{server.url}/api/v1/xml")
    fields = {
        "id": 7,
        "name": "toy",
        "version": 1,
        "description": "A toy.",
        "format": "ARFF",
        "upload_date": "2020-01-01T00:00:00",
        "url": f"{server.url}/toy.arff",
        "status": "active",
        "md5_checksum": hashlib.md5(ARFF).hexdigest(),
    }
    body = "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())
    description = (
        f'<oml:data_set_description xmlns:oml="http://openml.org/openml">{body}</oml:data_set_description>'
    )
    server.files |= {"/api/v1/xml/data/7": description.encode(), "/toy.arff": ARFF}
    return toy(Copy("arff", [File("openml/toy.arff", openml_id=7)], {"target": "class"}))


def test_openml_by_id(server, from_openml):
    assert_is_toy(load(from_openml))
    assert_is_toy(load(from_openml))
    assert server.asked == ["/api/v1/xml/data/7", "/toy.arff"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("silent", "silent for 0.1 s"), ("wrong", "MD5 checksum"), ("gone", "answered 404")],
)
def test_openml_failures(server, from_openml, monkeypatch, fault, cause):
    if fault == "silent":
        monkeypatch.setattr(_http, "TIMEOUT_SECONDS", 0.1)
        server.faults["/api/v1/xml/data/7"] = fault
    elif fault == "wrong":
        server.files["/toy.arff"] = ARFF.replace(b"11", b"12")
    else:
        server.files.clear()
    with pytest.raises(DatasetError, match=cause) as caught:
        load(from_openml)
    assert "https://www.openml.org/d/7" in str(caught.value)
    assert cached() == []


def openml_error(code, message):
    fields = f"<oml:code>{code}</oml:code><oml:message>{message}</oml:message>"
    return 412, {}, f'<oml:error xmlns:oml="http://openml.org/openml">{fields}</oml:error>'.encode()


BUSY = [
    (openml_error(107, "Database connection error."), "OpenML is overloaded"),
    ((503, {}, b"<html><body><h1>Down</h1></body></html>"), "answered 503"),
    ((504, {}, b"<html><body><hr>Gateway</body></html>"), "answered 504"),
    ((200, {}, b"<html><body>A Database Error Occurred</body></html>"), "something other than"),
    ("cut", "cut off"),
]


@pytest.mark.parametrize(("answer", "cause"), BUSY, ids=[cause for _, cause in BUSY])
def test_a_busy_openml_is_asked_again_and_at_last_named(server, from_openml, answer, cause):
    server.faults["/api/v1/xml/data/7"] = answer
    with pytest.raises(DatasetError, match=cause) as caught:
        load(from_openml)
    assert "<" not in str(caught.value) and cause in caught.value.reason
    assert len(server.asked) == 1 + _http.RETRIES

    _http._hosts.clear()
    server.faults = {"/api/v1/xml/data/7": [answer] * 2, "/toy.arff": [504]}
    assert_is_toy(load(from_openml))


def test_an_unknown_dataset_is_asked_for_once(server, from_openml):
    server.faults["/api/v1/xml/data/7"] = openml_error(111, "Unknown dataset")
    with pytest.raises(DatasetError, match=r"openml:7 .* OpenML answered: Unknown dataset \(code 111\)"):
        read_sheet("openml:7", Reading())
    assert len(server.asked) == 1


def test_a_file_that_openml_has_moved_is_found(server, from_openml):
    server.files["/moved.arff"] = server.files.pop("/toy.arff")
    with pytest.raises(DatasetError, match="answered 404"):
        load(from_openml)
    description = server.files["/api/v1/xml/data/7"]
    server.files["/api/v1/xml/data/7"] = description.replace(b"toy.arff", b"moved.arff")
    assert_is_toy(load(from_openml))


def test_a_download_that_we_fail_to_read_is_not_made_again(server, from_openml):
    from_openml.copies[0].options["target"] = "misspelt"
    with pytest.raises(DatasetError, match="it has no column 'misspelt'"):
        load(from_openml)
    from_openml.copies[0].options["target"] = "class"
    assert_is_toy(load(from_openml))
    assert server.asked.count("/toy.arff") == 1


def test_a_users_table_comes_from_openml_once(server, from_openml):
    for _ in range(2):
        assert read_sheet("openml:7", Reading()).find("class", "--target").nominal
    assert server.asked == ["/api/v1/xml/data/7", "/toy.arff"]
