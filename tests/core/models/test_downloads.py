import json
import random
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import pytest

from pagelens.errors import DownloadError, PagelensError, StoppedError
from pagelens.models import downloads
from tests import hub_server

WEIGHTS = random.Random(0).randbytes(400_000)
FILES = {"config.json": b'{"a": 1}', "model.safetensors": WEIGHTS}
TOTAL = sum(map(len, FILES.values()))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with hub_server.serving(monkeypatch, tmp_path / "cache") as hub:
        yield hub


@pytest.fixture
def model(hub):
    return hub.add("acme/tiny", FILES)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stop_part_way(hub, model):
    """Cancel on a connection that has gone silent. Returns the bytes that had arrived."""
    hub.stall_after = 10 * hub_server.CHUNK
    arrived = hub.stall_after + len(FILES["config.json"])
    stop = threading.Event()
    with pytest.raises(StoppedError):
        downloads.download(model, lambda done, _: done == arrived and stop.set(), stop)
    hub.stall_after = None
    return arrived


@pytest.mark.parametrize("reports_sizes", [True, False])
def test_a_download_counts_bytes_and_ends_complete(hub, model, reports_sizes):
    hub.reports_sizes = reports_sizes
    seen = []
    assert downloads.missing([model, model]) == [model]
    folder = downloads.download(model, lambda *counts: seen.append(counts))
    assert contents(folder) == FILES
    assert seen == sorted(seen, key=lambda counts: counts[0])
    assert (seen[0][0], seen[-1]) == (0, (TOTAL, TOTAL))
    assert len(seen) > 4


def test_a_present_model_needs_no_request(hub, model):
    folder = downloads.download(model)
    hub.requests.clear()
    assert downloads.local_folder(model) == downloads.download(model) == folder
    assert downloads.missing([model]) == hub.requests == []


def test_other_programs_find_the_download_in_the_cache(hub, model):
    folder = downloads.download(model)
    found = huggingface_hub.hf_hub_download(model.repo, "config.json", local_files_only=True)
    assert found == str(folder / "config.json")


def test_a_model_that_another_program_fetched_counts_once_it_is_whole(hub):
    shards = ["model-1-of-2.safetensors", "model-2-of-2.safetensors"]
    index = json.dumps({"weight_map": dict(zip("ab", shards, strict=True))}).encode()
    files = {"config.json": b"{}", shards[0]: b"1", "model.safetensors.index.json": index}
    files[shards[1]] = b"2"
    model = hub.add("acme/sharded", files, files=("*.json", "*.safetensors"))
    for name in files:
        assert downloads.local_folder(model) is None
        huggingface_hub.hf_hub_download(model.repo, name)
    assert contents(downloads.local_folder(model)) == files


def test_a_deleted_file_is_missed_and_fetched_alone(hub, model):
    (downloads.download(model) / "config.json").unlink()
    assert downloads.local_folder(model) is None
    assert contents(downloads.download(model)) == FILES
    assert hub.bytes_sent == TOTAL + len(FILES["config.json"])


def test_only_the_wanted_files_are_fetched_and_all_land_in_the_folder(hub):
    others = {"model.bin": b"x", "onnx/config.json": b"x", "..\\up.json": b"x"}
    model = hub.add("acme/many", FILES | others, files=("*.json", "*.safetensors", "merges.txt"))
    assert contents(downloads.download(model)) == FILES
    assert downloads.missing([model]) == []


def test_a_cancelled_download_resumes_where_it_stopped(hub, model):
    arrived = stop_part_way(hub, model)
    assert downloads.local_folder(model) is None
    seen = []
    assert contents(downloads.download(model, lambda done, _: seen.append(done))) == FILES
    assert (seen[0], hub.bytes_sent) == (arrived, TOTAL)


def test_a_server_that_cannot_resume_starts_again(hub, model):
    stop_part_way(hub, model)
    hub.resumes = False
    seen = []
    assert contents(downloads.download(model, lambda done, _: seen.append(done))) == FILES
    assert max(seen) == TOTAL


def test_a_part_is_never_joined_to_a_newer_version(hub, model):
    stop_part_way(hub, model)
    newer = FILES | {"model.safetensors": WEIGHTS[::-1]}
    hub.add(model.repo, newer)
    assert contents(downloads.download(model)) == newer


def test_dropped_connections_are_picked_up_while_they_get_further(hub, model):
    hub.drop_after = 100_000
    assert contents(downloads.download(model)) == FILES
    assert hub.bytes_sent == TOTAL


def test_dropped_connections_that_get_nowhere_fail(hub, model):
    hub.drop_after, hub.resumes = 100_000, False
    with pytest.raises(DownloadError, match="check the connection"):
        downloads.download(model)


def test_a_damaged_file_is_thrown_away(hub, model):
    hub.corrupts = True
    with pytest.raises(DownloadError, match="arrived damaged"):
        downloads.download(model)
    hub.corrupts = False
    assert downloads.local_folder(model) is None
    assert contents(downloads.download(model)) == FILES


@pytest.mark.parametrize(("status", "advice"), [(404, "does not offer"), (503, "try again later")])
def test_a_refusal_is_one_sentence_after_one_request(hub, model, status, advice):
    hub.status = status
    with pytest.raises(DownloadError, match=rf"^Could not download acme/tiny: .*{advice}.*\.$"):
        downloads.download(model)
    assert len(hub.requests) == 1


def test_being_offline_is_one_sentence(hub, model, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub_server.point_at(monkeypatch, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DownloadError, match="cannot be reached"):
            downloads.download(model)


def test_too_little_disk_is_refused_before_any_file_is_fetched(hub, model, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=TOTAL - 1))
    with pytest.raises(DownloadError, match="make room"):
        downloads.download(model)
    assert hub.bytes_sent == 0


def test_an_unusable_cache_folder_is_one_sentence(model, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(DownloadError, match="Could not save acme/tiny"):
        downloads.download(model)


def test_two_downloads_at_once_fetch_each_byte_once(hub, model):
    hub.delay = 0.005
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(downloads.download, [model, model])
    assert contents(first) == contents(second) == FILES
    assert hub.bytes_sent == TOTAL


def test_the_proxy_variables_are_honoured(hub, model, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub_server.point_at(monkeypatch, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("http_proxy", hub.url)
        monkeypatch.setenv("no_proxy", "")
        assert contents(downloads.download(model)) == FILES


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_private_certificate_authority_works_once_it_is_trusted(monkeypatch, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=hub"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with hub_server.serving(monkeypatch, tmp_path / "cache", tls) as hub:
        model = hub.add("acme/tiny", FILES)
        with pytest.raises(DownloadError, match=r"certificate .* is not trusted"):
            downloads.download(model)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        huggingface_hub.close_session()
        assert contents(downloads.download(model)) == FILES


def test_nothing_but_the_model_is_asked_for_and_nothing_is_told(hub, model, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    downloads.download(model)
    assert len(hub.requests) == 1 + 2 * len(FILES)
    for _, path, headers in hub.requests:
        assert model.repo in path
        assert "torch" not in headers["User-Agent"]
        assert "Authorization" not in headers


@pytest.mark.parametrize("fetch", [stop_part_way, lambda _, model: downloads.download(model)])
def test_remove_deletes_that_model_only(hub, model, tmp_path, fetch):
    forks = [hub.add(f"acme/fork{number}", FILES) for number in range(5)]
    for fork in forks:
        downloads.download(fork)
    fetch(hub, model)
    downloads.remove(model)
    downloads.remove(model)
    assert downloads.missing([model, *forks]) == [model]
    assert "models--acme--tiny" not in [path.name for path in (tmp_path / "cache").iterdir()]


def test_a_model_cannot_be_removed_while_it_arrives(model):
    with pytest.raises(PagelensError, match="is being downloaded"):
        downloads.download(model, lambda *_: downloads.remove(model))


def test_a_description_has_name_size_and_licence(hub):
    model = hub.add("acme/big", FILES, size_mb=7520)
    assert downloads.describe(model) == "acme/big (7.5 GB, MIT)"
