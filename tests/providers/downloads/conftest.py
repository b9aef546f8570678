import pytest
from download_sources import build_files, serve_files

from truetalent.providers.downloads import http_client


@pytest.fixture
def server(tmp_path, monkeypatch):
    with serve_files(build_files()) as server:
        monkeypatch.setenv("TRUETALENT_HOME", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for source in ("RETROSHEET", "REGISTER", "MLB"):
            monkeypatch.setenv(f"TRUETALENT_{source}_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(http_client, "RETRY", http_client.RETRY.new(backoff_factor=0))
        yield server
