"""From the command line's arguments to `Inputs`.

What a plain file does not need is imported only when it is used, to keep start-up short.
"""

import os
import stat
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from logtui.model.lines import Source
from logtui.sources.base import Feed, Inputs
from logtui.sources.disk import READ_FLAGS, DiskFile, Identity, InPlace, read_at
from logtui.sources.errors import BINARY, InputError, unreadable
from logtui.sources.folders import Listing, in_reading_order, is_named_as_data, skipped
from logtui.sources.limits import MAX_EXPANDED_BYTES
from logtui.sources.saved_forms.forms import PLAIN, Form

if TYPE_CHECKING:
    from logtui.sources.following.follower import Follower
    from logtui.sources.following.rotation import Fingerprint

STDIN = "stdin"
_STDIN_PATHS = ("-", "/dev/stdin", "/dev/fd/0")


def open_inputs(
    targets: Sequence[str],
    *,
    command: Sequence[str] = (),
    live: bool = False,
    wait: bool = False,
    max_bytes: int | None = None,
) -> Inputs:
    """Open files, folders, URLs, Slurm jobs, `-` or a command. Raises InputError.

    `live`: files may grow, as in the viewer. `wait`: they need not exist yet.
    `max_bytes`: how far an archive or download may expand.
    """
    targets = list(map(_with_scheme, targets))
    limit = MAX_EXPANDED_BYTES if max_bytes is None else max_bytes
    inputs = Inputs(_title(targets, command), [], live, limit)
    try:
        _Opener(inputs, wait and live).open_all(in_reading_order(targets))
        if command:
            from logtui.sources.piped.command import Command

            Command(inputs, command)
        inputs.poll(in_order=True)
    except BaseException:
        inputs.close()
        raise
    return inputs


def _with_scheme(target: str) -> str:
    """A browser shows an address without one."""
    on_github = target.lower().startswith(("github.com/", "www.github.com/", "api.github.com/"))
    return f"https://{target}" if on_github and not os.path.exists(target) else target


def _is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def _title(targets: Sequence[str], command: Sequence[str]) -> str:
    def short(target: str) -> str:
        if _is_url(target):  # without a password or a signed query
            return target.partition("://")[2].split("?")[0].split("#")[0].rpartition("@")[2]
        if target in _STDIN_PATHS:
            return STDIN
        if target.startswith("/dev/fd/"):  # the name that a shell gives to `<(...)`
            return "pipe"
        return os.path.basename(os.path.abspath(target)) or target

    names = [*([" ".join(map(_short_word, command))] if command else []), *map(short, targets)]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"


def _short_word(word: str) -> str:
    return os.path.basename(word) if os.path.isabs(word) and " " not in word else word


class _Finished(Feed):
    """A finished file. As a feed, it is added after the archives that were named before it."""

    def __init__(self, inputs: Inputs, source: Source) -> None:
        self._inputs, self._source = inputs, source

    def poll(self) -> None:
        self._inputs.sources.append(self._source)
        self.finished = True


class _Opener:
    def __init__(self, inputs: Inputs, wait: bool) -> None:
        self._inputs, self._wait = inputs, wait
        self._seen: set[Identity] = set()  # a file and a link to it are read once
        self._binary: list[str] = []

    def open_all(self, targets: list[str]) -> None:
        for target in targets:
            self._open(target)
        if self._binary == targets != []:
            raise InputError(f"{targets[0]}: {BINARY}")
        if self._binary:  # `logs/*` may well take in a checkpoint
            self._inputs.tell(*skipped(self._binary, "binary"))

    def _open(self, target: str) -> None:
        try:
            if _is_url(target):
                self._download(target)
            elif target.startswith("slurm:") and not os.path.exists(target):
                from logtui.sources.slurm.job import SlurmJob

                SlurmJob(self._inputs, target.removeprefix("slurm:"), self._open_job_file)
            elif target in _STDIN_PATHS:
                if os.isatty(0):
                    raise InputError("standard input is a terminal; pipe a log in, or name a file")
                self._open_pipe(STDIN, os.dup(0))  # at once: the viewer puts the terminal there
            elif self._wait and not os.path.exists(target):
                self._follower.follow(target, awaited=True)
            else:
                self._open_path(target)
        except OSError as error:
            raise unreadable(target, error) from error

    def _open_path(self, path: str) -> None:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            self._open_folder(path)
        elif not stat.S_ISREG(mode):
            self._open_pipe(path, os.open(path, READ_FLAGS))
        else:
            self._inputs.descriptors.hold_folder(os.path.dirname(path))
            file, form = self._inspect(path)
            if form.binary:
                self._binary.append(path)
            elif self._take(file, form, required=True):
                self._follower.follow(path)

    def _open_job_file(self, path: str) -> None:
        """It may be late to appear on a shared file system."""
        try:
            self._open_path(path)
        except FileNotFoundError:
            if self._inputs.live:
                self._follower.follow(path)
        except OSError as error:
            self._inputs.lose(str(unreadable(path, error)))

    def _open_pipe(self, name: str, descriptor: int) -> None:
        from logtui.sources.piped.pipes import read_pipe

        read_pipe(self._inputs, name, descriptor)

    def _download(self, url: str) -> None:
        from logtui.sources.reader_thread import ReaderThread

        def work() -> None:
            # Imported on the thread, so that the viewer is up meanwhile.
            from logtui.sources.remote.github.fetching import download

            download(reader, url)

        reader = ReaderThread(self._inputs, _title([url], ()), "connecting")
        self._inputs.output_paused = True  # GitHub serves nothing of a job while it runs
        reader.start(work)

    def _open_folder(self, root: str) -> None:
        listing = Listing(root)
        paths = listing.new_files()
        self._inputs.descriptors.hold_folder(root)
        if any(path.endswith(".txt") for path in paths) and not listing.unreadable:
            from logtui.sources.unpacking.archives import read_unpacked_run

            if read_unpacked_run(self._inputs, root, paths):
                return
        binary, denied, followed, finished = [], list(listing.unreadable), [], []
        for path in paths:
            try:
                file, form = self._inspect(path)
            except OSError:
                denied.append(path)
                continue
            if form.binary or is_named_as_data(path):
                binary.append(path)
            elif self._take(file, form, required=False):
                followed.append(path)
                continue
            finished.append(file)
        notices = []
        for names, why in ((binary, "binary"), (denied, "unreadable")):
            if names:
                self._inputs.tell(*skipped(names, why))
                notices.append(self._inputs.notices[-1])
        if len(binary) + len(denied) - len(listing.unreadable) == len(paths):
            if not self._wait:
                raise InputError("; ".join([f"{root}: has no logs in it", *notices]))
            self._inputs.tell(f"waiting for logs to appear in {root}")
        if self._inputs.live:
            self._follower.follow_folder(listing, followed, finished)

    def _inspect(self, path: str) -> tuple[DiskFile, Form]:
        descriptors = self._inputs.descriptors
        file = descriptors.open(path)
        read_at(descriptors.of(file), 0, 1)  # unlike `DiskFile.read`, this raises
        return file, file.form()

    def _take(self, file: DiskFile, form: Form, required: bool) -> bool:
        """Begin to read a finished file, or return True for one that should be followed."""
        if self._inputs.live and form.is_text:
            return True
        if file.identity not in self._seen:
            self._seen.add(file.identity)
            if form == PLAIN:
                self._inputs.add(_Finished(self._inputs, InPlace(file)))
            else:
                self._unpack(file.path, required=required)
        return False

    def _unpack(
        self, path: str, shown: Sequence["Fingerprint"] = (), required: bool = False
    ) -> None:
        from logtui.sources.reader_thread import ReaderThread
        from logtui.sources.unpacking.layers import read_file

        reader = ReaderThread(self._inputs, path, "unpacking", required)
        reader.start(lambda: read_file(reader, path, shown), in_turn=True)

    @cached_property
    def _follower(self) -> "Follower":
        from logtui.sources.following.follower import Follower

        self._inputs.add(follower := Follower(self._inputs, self._unpack))
        return follower
