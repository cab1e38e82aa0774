"""What a death by each signal means, whichever signature reported it."""

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import Tier, cause, either, wrapper

# fmt: off
DEATHS = {
    4: cause("crash", "Illegal instruction", (),
        evidence="SIGILL often means that the code was built for another CPU"),
    6: wrapper(kinds.ABORTED, "Aborted", (), tier=Tier.USUAL,
        evidence="the reason for an abort is usually printed before it"),
    7: cause("crash", "Bus error", (),
        evidence="SIGBUS often means that /dev/shm, or the disk of a mapped file, is full"),
    8: cause("crash", "Floating point exception", (),
        evidence="SIGFPE is usually an integer division by zero"),
    9: either(kinds.KILLED, "Killed", (), tier=Tier.PRECISE,
        evidence="no reason was found, but memory often ran out",
        hint="Look for the OOM killer in `dmesg`, or in the scheduler's accounting."),
    11: cause("segfault", "Segmentation fault", ()),
    15: wrapper(kinds.TERMINATED, "srun: error: oak1: task 0: Terminated", (), tier=Tier.WEAK),
}
# fmt: on
