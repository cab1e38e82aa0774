"""From the command line's arguments to `Inputs`.

What a plain file does not need is imported only when it is used, to keep start-up short.
"""

import os
import stat
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from logtui.sources.base import Feed, Inputs
from logtui.sources.disk import READ_FLAGS, DiskFile, Identity, read_at
from logtui.sources.errors import Binary, InputError, cause_of
from logtui.sources.folders import Listing, in_reading_order, is_named_as_data, skipped
from logtui.sources.limits import MAX_EXPANDED_BYTES
from logtui.sources.saved_forms.forms import PLAIN

if TYPE_CHECKING:
    from logtui.sources.following.follower import Follower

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
    words = [os.path.basename(w) if os.path.isabs(w) and " " not in w else w for w in command]
    names = [*([" ".join(words)] if words else []), *map(_short_name, targets)]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"


def _short_name(target: str) -> str:
    if _is_url(target):  # without a password or a signed query
        return target.partition("://")[2].split("?")[0].split("#")[0].rpartition("@")[2]
    if target in _STDIN_PATHS:
        return STDIN
    if target.startswith("/dev/fd/"):  # the name that a shell gives to `<(...)`
        return "pipe"
    return os.path.basename(os.path.abspath(target)) or target


class _Finished(Feed):
    """A finished file. As a feed, it is added after the archives that were named before it."""

    def __init__(self, inputs: Inputs, file: DiskFile) -> None:
        self._inputs, self._file = inputs, file

    def poll(self) -> None:
        self._inputs.sources.append(self._file)
        self.finished = True


class _Opener:
    def __init__(self, inputs: Inputs, wait: bool) -> None:
        self._inputs, self._wait = inputs, wait
        self._seen: set[Identity] = set()  # a file and a link to it are read once

    def open_all(self, targets: list[str]) -> None:
        binary = []  # `logs/*` may well take in a checkpoint
        for target in targets:
            try:
                self._open(target)
            except Binary:
                binary.append(target)
            except OSError as error:
                raise InputError(f"{target}: {cause_of(error)}") from error
        if binary == targets != []:
            raise InputError(f"{targets[0]}: {Binary()}")
        if binary:
            self._inputs.tell(*skipped(binary, "binary"))

    def _open(self, target: str) -> None:
        if _is_url(target):
            self._download(target)
        elif target in _STDIN_PATHS:
            if os.isatty(0):
                raise InputError("standard input is a terminal; pipe a log in, or name a file")
            self._open_pipe(STDIN, os.dup(0))  # at once: the viewer puts the terminal there
        elif target.startswith("slurm:") and not os.path.exists(target):
            from logtui.sources.slurm.job import SlurmJob

            SlurmJob(self._inputs, target.removeprefix("slurm:"), self._open_job_file)
        elif self._wait and not os.path.exists(target):
            self._follower.follow(target)
            self._follower.paths.awaited.add(target)
            self._inputs.tell(f"waiting for {target} to appear")
        else:
            self._open_path(target)

    def _open_path(self, path: str) -> None:
        mode = os.stat(path).st_mode
        if stat.S_ISDIR(mode):
            self._open_folder(path)
        elif stat.S_ISREG(mode):
            self._inputs.descriptors.hold_folder(os.path.dirname(path))
            self._open_file(path, in_folder=False)
        else:
            self._open_pipe(path, os.open(path, READ_FLAGS))

    def _open_job_file(self, path: str) -> None:
        """It may be late to appear on a shared file system."""
        try:
            self._open_path(path)
        except FileNotFoundError:
            if self._inputs.live:
                self._follower.follow(path)
        except (Binary, OSError) as error:
            self._inputs.lose(f"{path}: {cause_of(error)}")

    def _open_pipe(self, name: str, descriptor: int) -> None:
        from logtui.sources.piped.pipes import read_pipe

        read_pipe(self._inputs, name, descriptor)

    def _download(self, url: str) -> None:
        from logtui.sources.reader_thread import ReaderThread

        def work() -> None:
            # Imported on the thread, so that the viewer is up meanwhile.
            from logtui.sources.remote.github.fetching import download

            download(reader, url)

        reader = ReaderThread(self._inputs, _short_name(url), "connecting")
        self._inputs.output_paused = True  # GitHub serves nothing of a job while it runs
        reader.start(work)

    def _open_folder(self, root: str) -> None:
        inputs, listing = self._inputs, Listing(root)
        os.scandir(root).close()  # this raises, where the listing would go on
        paths = listing.new_files(root)
        inputs.descriptors.hold_folder(root)
        if any(path.endswith(".txt") for path in paths) and not listing.unreadable:
            from logtui.sources.unpacking.runs import read_unpacked_run

            if read_unpacked_run(inputs, root, paths):
                return
        left_out, has_logs = {"binary": [], "unreadable": [*listing.unreadable]}, False
        for path in paths:
            try:
                self._open_file(path, in_folder=True)
                has_logs = True
            except (Binary, OSError) as error:
                left_out["binary" if isinstance(error, Binary) else "unreadable"].append(path)
        notices = dict(skipped(names, why) for why, names in left_out.items() if names)
        if not (has_logs or self._wait):
            raise InputError("; ".join([f"{root}: has no logs in it", *notices]))
        for notice, lost in notices.items():
            inputs.tell(notice, lost)
        if not has_logs:
            inputs.tell(f"waiting for logs to appear in {root}")
        if inputs.live:
            self._follower.listings.append(listing)
            inputs.waker.folders.add(root)

    def _open_file(self, path: str, in_folder: bool) -> None:
        inputs = self._inputs
        file = inputs.descriptors.open(path)
        read_at(inputs.descriptors.of(file), 0, 1)  # unlike `DiskFile.read`, this raises
        form = file.form()
        is_data = form.binary or (in_folder and is_named_as_data(path))
        is_followed = inputs.live and form.is_text and not is_data
        if inputs.live and in_folder and not is_followed:
            self._follower.paths.skip(file)
        if is_data:
            raise Binary
        if is_followed:
            self._follower.follow(path, in_folder)
        elif file.identity not in self._seen:
            self._seen.add(file.identity)
            if form == PLAIN:
                inputs.add(_Finished(inputs, file))
            else:
                from logtui.sources.unpacking.layers import unpack_file

                unpack_file(inputs, path, form.packing, required=not in_folder)

    @cached_property
    def _follower(self) -> "Follower":
        from logtui.sources.following.follower import Follower

        self._inputs.add(follower := Follower(self._inputs))
        return follower
