"""HTTP: proxies, redirects, progress, and errors of one line."""

import os
import ssl
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import closing

import httpx
import socksio

from logtui.sources.errors import InputError, Unreadable
from logtui.sources.limits import readable_size
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.stream import Stream
from logtui.sources.unpacking.layers import read_stream
from logtui.version import VERSION

TIMEOUT_SECONDS = 30
MAX_REDIRECTS = 10


class Web:
    def __init__(self) -> None:
        self._clients: dict[tuple[str, str], httpx.Client] = {}  # by scheme and proxy

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.close()

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> httpx.Response:
        """Its body is still to be read. httpx keeps `Authorization` from any other server."""
        try:
            target = httpx.URL(url)
            request = self._client_for(target).build_request("GET", target, headers=headers)
            for _ in range(MAX_REDIRECTS + 1):
                response = self._client_for(target).send(request, stream=True)
                if response.next_request is None:
                    return response
                response.close()
                request, target = response.next_request, response.next_request.url
        except httpx.TimeoutException as error:
            raise InputError(f"{target.host} gave no answer in {TIMEOUT_SECONDS} s") from error
        except (httpx.HTTPError, socksio.SOCKSError) as error:
            way = " through the proxy" if _proxy_for(target) else ""
            raise InputError(f"cannot reach {target.host or 'it'}{way} ({error})") from error
        except httpx.InvalidURL as error:
            raise InputError(f"is not a valid URL ({error})") from error
        raise InputError(f"redirects more than {MAX_REDIRECTS} times")

    def _client_for(self, url: httpx.URL) -> httpx.Client:
        """httpx would read every proxy setting itself, and fail on one that `url` does not need."""
        key = url.scheme, _proxy_for(url)
        return self._clients.get(key) or self._clients.setdefault(key, _client(*key))


def read_download(reader: ReaderThread, response: httpx.Response) -> None:
    if not response.is_success:
        raise InputError(status_of(response))
    stream = Stream(downloaded(reader, response))
    is_html = response.headers.get("content-type", "").startswith("text/html")
    if is_html and stream.head().lstrip().startswith(b"<"):
        raise InputError("is a web page; give the address of a raw log, a job or a run")
    read_stream(reader, reader.name, stream)


def status_of(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {response.reason_phrase}".strip()


def body_of(response: httpx.Response) -> Iterator[bytes]:
    try:
        with closing(response):
            yield from response.iter_bytes()
    except httpx.HTTPError as error:
        raise Unreadable("the download was cut off") from error


def downloaded(
    reader: ReaderThread, response: httpx.Response, shows_progress: bool = True
) -> Iterator[bytes]:
    """The body, as far as the reader's limit allows."""
    length = response.headers.get("content-length", "")
    total = int(length) if length.isdecimal() else 0
    of_total = f" of {readable_size(total)}" if total else ""
    with closing(response):
        reader.refuse_over_limit(total)
        for piece in reader.counted(body_of(response), "downloading"):
            if shows_progress:
                done = readable_size(response.num_bytes_downloaded)
                reader.activity = f"downloading {done}{of_total}"
            yield piece


def _proxy_for(url: httpx.URL) -> str:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all", "")
    # NO_PROXY may have an IPv6 address with or without its brackets.
    if not proxy or any(map(urllib.request.proxy_bypass, (url.netloc.decode(), url.host))):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _client(scheme: str, proxy: str) -> httpx.Client:
    try:
        trusted = httpx.create_ssl_context(trust_env=scheme == "https")
    except OSError as error:
        why = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        path = os.environ.get("SSL_CERT_FILE")
        raise InputError(f"SSL_CERT_FILE names {path}, which cannot be used: {why}") from error
    try:
        return httpx.Client(
            timeout=TIMEOUT_SECONDS,
            headers={"User-Agent": f"logtui/{VERSION}"},
            verify=trusted,
            proxy=proxy or None,
            trust_env=False,
        )
    except (ValueError, httpx.InvalidURL) as error:  # whose text may hold a password
        raise InputError(
            f"the proxy in {scheme.upper()}_PROXY or ALL_PROXY is not a valid"
            " http, https, socks5 or socks5h URL"
        ) from error
