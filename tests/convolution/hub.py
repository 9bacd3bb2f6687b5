"""Stand-ins for the Hugging Face Hub, on this computer."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
from huggingface_hub import constants


def with_no_hub(monkeypatch, cache):
    """Offline, and with nothing fetched."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@contextmanager
def hub_serving(content, monkeypatch, cache):
    """The real client then fetches `content`, whatever it asks for. Yields the paths that it has asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"b"', "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content[: len(content) // 2])
            time.sleep(0.3)  # long enough to be seen half done
            self.wfile.write(content[len(content) // 2 :])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a cancelled download hangs up
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        huggingface_hub.close_session()  # it has read the proxies already
        try:
            yield asked
        finally:
            huggingface_hub.close_session()
            server.shutdown()
            thread.join()
