"""HTTP requests with timeouts, retries, a size limit and one error message per failure."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from truetalent.errors import InputError

_DEFAULT_URLS = {
    "RETROSHEET": "https://www.retrosheet.org",
    "REGISTER": "https://raw.githubusercontent.com/chadwickbureau/register/master",
    "MLB": "https://statsapi.mlb.com",
}
TIMEOUT_SECONDS = 20.0
# The largest archive has a quarter of this size.
MAXIMUM_BYTES = 100_000_000
RETRY = Retry(
    total=2,
    read=False,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    respect_retry_after_header=False,
)
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_ADVICE = {403: "The server refuses this client, as it may behind a VPN."}


class NotFoundError(InputError):
    """The server answered with status 404."""


@dataclass(frozen=True)
class Response:
    """The `content` of `url`, and the headers that make the next request for it conditional."""

    url: str
    content: bytes
    conditions: Mapping[str, str]


def _read_body(response: requests.Response, url: str) -> bytes:
    content = bytearray()
    for chunk in response.iter_content(2**16):
        content += chunk
        if len(content) > MAXIMUM_BYTES:
            raise InputError(f"Cannot download {url}: it exceeds {MAXIMUM_BYTES:,} bytes.")
    if content[:1000].lstrip().startswith(b"<"):
        raise InputError(f"Cannot download {url}: the server sent a web page. Try again later.")
    return bytes(content)


def _describe_failure(error: Exception) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no response within the timeout of {TIMEOUT_SECONDS:g} s"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the response is truncated"
    if isinstance(error, requests.exceptions.SSLError):
        return "the TLS connection failed"
    return "the connection failed" if isinstance(error, requests.ConnectionError) else str(error)


def fetch_url(
    source: str, path: str, conditions: Mapping[str, str] | None = None
) -> Response | None:
    """Return `path` of `source`, or None if `conditions` show that it is unchanged."""
    base_url = os.environ.get(f"TRUETALENT_{source}_URL") or _DEFAULT_URLS[source]
    url = f"{base_url.rstrip('/')}/{path}"
    headers = {"User-Agent": "truetalent", **(conditions or {})}
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            with session.get(
                url, headers=headers, timeout=TIMEOUT_SECONDS, stream=True
            ) as response:
                status = response.status_code
                if status == HTTPStatus.NOT_MODIFIED and conditions:
                    return None
                if status != HTTPStatus.OK:
                    error_type = NotFoundError if status == HTTPStatus.NOT_FOUND else InputError
                    advice = _ADVICE.get(status, "Try again later.")
                    raise error_type(f"Cannot download {url}: HTTP status {status}. {advice}")
                next_conditions = {
                    condition: response.headers[name]
                    for name, condition in _CONDITIONS.items()
                    if name in response.headers
                }
                return Response(url, _read_body(response, url), next_conditions)
    except (requests.RequestException, HTTPError) as error:
        raise InputError(
            f"Cannot download {url}: {_describe_failure(error)}. Check the network and "
            f"TRUETALENT_{source}_URL, and try again."
        ) from error
