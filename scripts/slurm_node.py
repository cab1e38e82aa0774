"""Run a command beside a private Slurm cluster of one node, which listens on loopback only.

    python -m scripts.slurm_node bash        # then sbatch, squeue, scontrol, logtui slurm:1

Needs Debian's `slurm-wlm`, and root. Nothing is read from /etc/slurm, and the daemons and their
files go when the command ends. There is no accounting database, so `sacct` does not answer.
"""

import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MinJobAge=3600
KillWait=2
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=16
PartitionName=main Nodes=node1 Default=YES State=UP
"""


def obstacle() -> str | None:
    """Why the node cannot be started here."""
    if not all(map(shutil.which, PROGRAMS)):
        return "Slurm is not installed"
    if os.geteuid():
        return "slurmd needs root"
    # Slurm listens on the address of this machine's name, whatever NodeAddr says.
    if not ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
        return "this machine's name is not a loopback address"
    return None


def wait_until(done: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)


@contextmanager
def node() -> Iterator[Callable[..., str]]:
    """Sets SLURM_CONF meanwhile, and gives `slurm`, which runs a client."""
    if why := obstacle():
        raise RuntimeError(why)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        stack.enter_context(_configured(folder))
        munge = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "log", "seed")]
        stack.enter_context(_daemon("munged", "-F", f"--socket={folder}/munge.socket", *munge))
        wait_until((folder / "munge.socket").exists, "munged")
        stack.enter_context(_daemon("slurmctld", "-D"))
        stack.enter_context(_daemon("slurmd", "-D", "-N", "node1"))
        wait_until(lambda: slurm("sinfo", "-h", "-o", "%t") == "idle", "the node")
        stack.callback(wait_until, lambda: not slurm("squeue", "-h"), "the jobs to end")
        stack.callback(slurm, "scancel", "--partition=main")
        yield slurm


def slurm(*command: str) -> str:
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout.strip()


@contextmanager
def _configured(folder: Path) -> Iterator[None]:
    folder.chmod(0o755)  # munged insists that anyone can reach its socket
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    for name in ("state", "spool"):
        (folder / name).mkdir()
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        ports = {"controller_port": one.getsockname()[1], "node_port": two.getsockname()[1]}
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder, **ports))
    before = dict(os.environ)
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    try:
        yield
    finally:
        del os.environ["SLURM_CONF"]
        os.environ.update(before)


@contextmanager
def _daemon(*command: str) -> Iterator[None]:
    quiet = subprocess.DEVNULL
    # In its own session, so that Ctrl+C in the command does not reach it.
    with subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            yield
        finally:
            process.terminate()


if __name__ == "__main__":
    if why := obstacle():
        sys.exit(f"slurm_node: {why}")
    with node():
        sys.exit(subprocess.call(sys.argv[1:] or ["bash"]))
