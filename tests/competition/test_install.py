"""`lexscore data`, with the demo data standing in for a release, and a server on loopback."""

import functools
import hashlib
import http.server
import threading

import pytest

from lexscore.competition import install
from tests.support import DEMO, read, write, zipped

FILES = read(DEMO / "test")


@pytest.fixture
def address(tmp_path, monkeypatch):
    served = write(tmp_path / "served", {"release.zip": zipped({f"Top/{n}": c for n, c in FILES.items()})})
    write(served, {"cut.zip": (served / "release.zip").read_bytes()[:999], "moved.html": "<p>Moved"})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(served))
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    url = f"http://127.0.0.1:{server.server_port}"
    checksums = {name: (hashlib.sha256(content).hexdigest(),) for name, content in FILES.items()}
    release = install.release_of("semeval2017")._replace(url=f"{url}/release.zip", checksums=checksums)
    monkeypatch.setattr(install, "release_of", lambda name: release)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield url
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("source", [[], ["--from", "served/release.zip"], ["--from", DEMO]])
def test_installs_from_the_address_a_zip_or_a_folder(cli, address, tmp_path, source):
    assert cli("data", "semeval2017", *source).status == 0
    assert read(tmp_path / "reference_data/semeval2017") == {**FILES, "phase.yaml": b"task: semeval2017\n"}
    assert "already" in cli("data", "semeval2017", *source).out


@pytest.mark.parametrize(
    ("name", "phrase"), [("absent.zip", "404"), ("cut.zip", "damaged"), ("moved.html", "no data file")]
)
def test_a_failed_download_installs_nothing(cli, address, tmp_path, name, phrase):
    outcome = cli("data", "semeval2017", "--from", f"{address}/{name}")
    assert outcome.status == 2
    assert phrase in outcome.err
    assert not (tmp_path / "reference_data").exists()


def test_names_each_file_that_differs_or_is_missing(cli, address, tmp_path):
    files = {**FILES, "de.test.gold.txt": "1\n", "en-fa.test.data.txt": "a\tb\n"}
    del files["it.test.gold.txt"]
    outcome = cli("data", "semeval2017", "--from", write(tmp_path / "old", files))
    assert outcome.err.count("differs from that in the release of 10 January 2017") == 2
    assert all(name in outcome.err for name in ("de.test.gold", "en-fa.test.data", "it.test.gold"))
    assert not (tmp_path / "reference_data").exists()


def test_other_work_is_not_overwritten(cli, address, tmp_path):
    write(tmp_path / "mine", {"notes.txt": "keep"})
    assert cli("data", "semeval2017", "--to", "mine").status == 2
    assert read(tmp_path / "mine") == {"notes.txt": b"keep"}
