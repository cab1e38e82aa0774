"""A URL: a GitHub job or run through the API, and any other as it is, without a token."""

import contextlib

from logtui.sources.base import InputError
from logtui.sources.combined import CombinedInputs
from logtui.sources.reader_thread import ReaderThread


def download(document: CombinedInputs, url: str, name: str) -> None:
    reader = ReaderThread(document, name, "connecting")
    document.output_paused = True  # GitHub serves nothing of a job while it runs

    def work() -> None:
        # Imported on the thread, so that the viewer is up meanwhile.
        from logtui.sources.remote.github.addresses import page_at
        from logtui.sources.remote.github.fetching import Actions
        from logtui.sources.remote.web import Web

        try:
            page = page_at(url)
        except ValueError as error:
            raise InputError(f"is not a valid URL ({error})") from error
        with contextlib.closing(Web(reader)) as web:
            if page:
                Actions(web, page).read()
            else:
                web.read(url, name)

    reader.start(work)
