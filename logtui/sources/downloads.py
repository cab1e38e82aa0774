"""A URL: a GitHub job or run through the API, and any other as it is, without a token."""

import contextlib

from logtui.sources.base import InputError
from logtui.sources.document import Document
from logtui.sources.job import Job


def download(document: Document, url: str, name: str) -> None:
    job = Job(document, name, "connecting")

    def work() -> None:
        # Imported on the thread, so that the viewer is up meanwhile.
        from logtui.sources.github import Actions, page_at
        from logtui.sources.web import Web

        try:
            page = page_at(url)
        except ValueError as error:
            raise InputError(f"is not a valid URL ({error})") from error
        with contextlib.closing(Web(job)) as web:
            if page:
                Actions(web, page).read()
            else:
                web.read(url, name, {})

    job.start(work)
