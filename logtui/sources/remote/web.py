"""HTTP for a reader thread: proxies, redirects, progress, and errors of one line."""

import contextlib
import os
import ssl
import threading
import urllib.request
from collections.abc import Iterator, Mapping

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


class Refused(InputError):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"HTTP {response.status_code} {response.reason_phrase}".strip())
        self.response = response
        self.body = next(response.iter_bytes(), b"")[:1000].decode(errors="replace")


class Web:
    def __init__(self, reader: ReaderThread) -> None:
        self.reader = reader
        self._clients: dict[tuple[str, str], httpx.Client] = {}  # by scheme and proxy
        self._lock = threading.Lock()
        self._downloaded = 0

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.close()

    @contextlib.contextmanager
    def get(self, url: str, private: Mapping[str, str]) -> Iterator[httpx.Response]:
        """The `private` headers go only to the scheme, host and port of `url` itself."""
        try:
            target = httpx.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                self.reader.check()
                with self._client_for(target).stream("GET", target, headers=private) as response:
                    if not response.has_redirect_location:
                        if not response.is_success:
                            raise Refused(response)
                        yield response
                        return
                previous, target = target, target.join(response.headers["location"])
                if (target.scheme, target.netloc) != (previous.scheme, previous.netloc):
                    private = {}
        except httpx.TimeoutException as error:
            raise InputError(f"{target.host} gave no answer in {TIMEOUT_SECONDS} s") from error
        except (httpx.HTTPError, socksio.SOCKSError) as error:
            way = " through the proxy" if _proxy_for(target) else ""
            raise InputError(f"cannot reach {target.host or 'it'}{way} ({error})") from error
        except httpx.InvalidURL as error:
            raise InputError(f"is not a valid URL ({error})") from error
        raise InputError(f"redirects more than {MAX_REDIRECTS} times")

    def read(self, url: str) -> None:
        with self.get(url, {}) as response:
            stream = Stream(self.pieces(response))
            is_html = response.headers.get("content-type", "").startswith("text/html")
            if is_html and stream.head().lstrip().startswith(b"<"):
                raise InputError("is a web page; give the address of a raw log, a job or a run")
            read_stream(self.reader, self.reader.name, stream)

    def pieces(self, response: httpx.Response, shows_progress: bool = True) -> Iterator[bytes]:
        length = response.headers.get("content-length", "")
        total = int(length) if length.isdecimal() else 0
        self.reader.refuse_over_limit(total)
        of_total = f" of {readable_size(total)}" if total else ""
        try:
            for piece in response.iter_bytes():
                self._downloaded += len(piece)
                self.reader.check()
                self.reader.refuse_over_limit(self._downloaded)
                if shows_progress:
                    done = readable_size(response.num_bytes_downloaded)
                    self.reader.activity = f"downloading {done}{of_total}"
                yield piece
        except httpx.HTTPError as error:
            raise Unreadable("the download was cut off") from error

    def _client_for(self, url: httpx.URL) -> httpx.Client:
        """httpx would read every proxy setting itself, and fail on one that `url` does not need."""
        key = url.scheme, _proxy_for(url)
        with self._lock:
            if key not in self._clients:
                self._clients[key] = _client(*key)
            return self._clients[key]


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
