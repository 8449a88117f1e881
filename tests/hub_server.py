"""A model hub on the loopback interface that can be slow, fail, stall and drop connections.

with serving(monkeypatch, tmp_path / "cache") as hub:
    model = hub.add("acme/tiny", {"config.json": b"{}", "model.safetensors": bytes(300_000)})
    hub.delay = 0.05
    downloads.download(model)
"""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import huggingface_hub
from huggingface_hub import constants

from pagelens.models.catalogue import HubModel

CHUNK = 16_384


class Hub(ThreadingHTTPServer):
    daemon_threads = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.requests = []  # (method, path, headers)
        self.bytes_sent = 0  # of files
        self.delay = 0.0  # seconds after each CHUNK
        self.status = None  # answer everything with this HTTP error
        self.drop_after = None  # cut each connection after this many bytes of a file
        self.stall_after = None  # go silent after this many bytes of a file
        self.resumes = True
        self.reports_sizes = True
        self.corrupts = False
        self.closing = threading.Event()

    def add(self, repo, files, /, **fields):
        """Publish {name: bytes}, and return a catalogue entry for it."""
        self.repos[repo] = files
        defaults = {"files": tuple(files), "size_mb": 1, "licence": "MIT", "purpose": "is a test"}
        return HubModel(repo=repo, **defaults | fields)

    def stand_in_for(self, model, size=200_000):
        """Publish filler under the names of a real catalogue entry."""
        names = [pattern.replace("*", "model") for pattern in model.files]
        self.repos[model.repo] = {name: bytes(size // len(names)) for name in names}

    def handle_error(self, request, client_address):
        """A client that cancels breaks the pipe."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers))
        path = urlsplit(self.path).path
        parts = path.removeprefix("/api/models").strip("/").split("/")
        files = hub.repos.get("/".join(parts[:2]))
        if hub.status or files is None:
            return self.send_error(hub.status or 404)
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        if path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in files]
            body = json.dumps({"id": "/".join(parts), "sha": commit, "siblings": siblings}).encode()
            self._send_headers(200, {"Content-Length": len(body)})
            return self.wfile.write(body)
        return self._send_file(files["/".join(parts[4:])], commit)

    do_HEAD = do_GET

    def _send_file(self, content, commit):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
        headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"', "X-Repo-Commit": commit}
        if hub.reports_sizes:
            headers["Content-Length"] = len(content) - start
        self._send_headers(206 if start else 200, headers)
        if self.command == "HEAD":
            return
        body = (content[::-1] if hub.corrupts else content)[start:]
        for sent in range(0, len(body), CHUNK):
            if hub.drop_after is not None and sent >= hub.drop_after:
                return
            if hub.stall_after is not None and sent >= hub.stall_after:
                hub.closing.wait()
                return
            hub.bytes_sent += len(body[sent : sent + CHUNK])
            self.wfile.write(body[sent : sent + CHUNK])
            hub.closing.wait(hub.delay)

    def _send_headers(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


def point_at(monkeypatch, url):
    """Make `url` the hub of this process and its children."""
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@contextlib.contextmanager
def serving(monkeypatch, cache, tls=None):
    """A running hub, with the model cache moved to the folder `cache`."""
    hub = Hub()
    if tls:
        hub.socket = tls.wrap_socket(hub.socket, server_side=True)
        hub.url = hub.url.replace("http", "https")
    point_at(monkeypatch, hub.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    # The session reads the proxy and certificate variables when it is made.
    huggingface_hub.close_session()
    thread = threading.Thread(target=hub.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield hub
    finally:
        hub.closing.set()
        hub.shutdown()
        hub.server_close()
        thread.join()
        for download in [each for each in threading.enumerate() if each.name == "download"]:
            download.join(5)
        huggingface_hub.close_session()
