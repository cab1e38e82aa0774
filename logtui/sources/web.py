"""HTTP for a reader thread: redirects, progress, and errors of one line."""

import contextlib
from collections.abc import Iterator, Mapping

import httpx

from logtui.sources.base import InputError
from logtui.sources.limits import readable_size
from logtui.sources.reader_thread import ReaderThread, Unreadable
from logtui.sources.stream import Stream
from logtui.sources.unpacking import read_stream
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
        agent = {"User-Agent": f"logtui/{VERSION}"}
        self._client = httpx.Client(timeout=TIMEOUT_SECONDS, headers=agent)

    def close(self) -> None:
        self._client.close()

    @contextlib.contextmanager
    def get(self, url: str, private: Mapping[str, str]) -> Iterator[httpx.Response]:
        """The `private` headers go only to the scheme, host and port of `url` itself."""
        try:
            target = httpx.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                self.reader.check()
                with self._client.stream("GET", target, headers=private) as response:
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
        except httpx.HTTPError as error:
            raise InputError(f"cannot reach {target.host or 'it'} ({error})") from error
        except httpx.InvalidURL as error:
            raise InputError(f"is not a valid URL ({error})") from error
        raise InputError(f"redirects more than {MAX_REDIRECTS} times")

    def read(self, url: str, name: str, private: Mapping[str, str]) -> None:
        with self.get(url, private) as response:
            stream = Stream(self._pieces(response))
            is_html = response.headers.get("content-type", "").startswith("text/html")
            if is_html and stream.head().lstrip().startswith(b"<"):
                raise InputError("is a web page; give the address of a raw log, a job or a run")
            read_stream(self.reader, name, stream)

    def _pieces(self, response: httpx.Response) -> Iterator[bytes]:
        length = response.headers.get("content-length", "")
        total = int(length) if length.isdecimal() else 0
        self.reader.refuse_over_limit(total)
        of_total = f" of {readable_size(total)}" if total else ""
        decoded = 0
        try:
            for piece in response.iter_bytes():
                decoded += len(piece)
                self.reader.check()
                self.reader.refuse_over_limit(decoded)
                done = readable_size(response.num_bytes_downloaded)
                self.reader.activity = f"downloading {done}{of_total}"
                yield piece
        except httpx.HTTPError as error:
            raise Unreadable("the download was cut off") from error
