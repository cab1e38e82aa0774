"""Asks `scontrol` about a job, or `sacct` once the controller has forgotten it."""

import glob
import os
import re
import subprocess
from typing import NamedTuple

from logtui.sources.errors import InputError

CLIENT_SECONDS = 30
_ENDED = (
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED"),
    *("BOOT_FAIL", "DEADLINE", "REVOKED"),
)
# Each of scontrol's values runs to the next name, since a path may hold spaces.
_FIELD = r"(?m)(?<!\S)([A-Z][\w:/]*)=(.*?)(?= +[A-Z][\w:/]*=| *$)"
_ACCOUNTED = "JobID,JobIDRaw,State,ExitCode,User,WorkDir,JobName"


class UnknownJob(InputError):
    pass


class Task(NamedTuple):
    """A job, or one task of an array."""

    id: str
    state: str
    exit_code: str
    paths: tuple[str, ...]  # its output, and its errors if they go elsewhere

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED

    @property
    def has_files(self) -> bool:
        """Until it starts, a file of that name is an earlier job's."""
        return self.state not in ("PENDING", "CONFIGURING")


def find_tasks(job: str) -> list[Task]:
    if not re.fullmatch(r"[0-9]{1,10}(_[0-9]{1,10})?", job):
        raise InputError(f"slurm:{job}: a job's id is a number, such as slurm:77 or slurm:77_3")
    shown, complaint = _ask("scontrol", "show", "job", job)
    records = re.split(r"(?m)^(?=JobId=)", shown)[1:]
    tasks = [_controlled(dict(reversed(re.findall(_FIELD, record)))) for record in records]
    # The controller forgets each task of an array some minutes after it has ended.
    if not tasks or ("_" in tasks[0].id and "_" not in job):
        known = {task.id for task in tasks}
        tasks += [task for task in _accounted(job) if task.id not in known and "[" not in task.id]
    if tasks:
        return tasks
    if complaint and "Invalid job id" not in complaint:
        raise InputError(f"slurm:{job}: {complaint}")
    raise UnknownJob(f"slurm:{job}: Slurm knows no such job")


def _ask(*command: str) -> tuple[str, str]:
    """What the client prints, or else one line on why it did not answer."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLIENT_SECONDS,
            start_new_session=True,  # Ctrl+C is for logtui
        )
    except FileNotFoundError:
        return "", f"{command[0]} is not installed here; run logtui on the cluster"
    except subprocess.TimeoutExpired:
        return "", f"{command[0]} gave no answer in {CLIENT_SECONDS} s"
    except OSError as error:
        return "", f"cannot run {command[0]}: {error.strerror}"
    if done.returncode:
        said = os.fsdecode(done.stderr or done.stdout).strip().rpartition("\n")[2]
        return "", said or f"{command[0]} exited with {done.returncode}"
    return os.fsdecode(done.stdout), ""


def _controlled(fields: dict[str, str]) -> Task:
    number, array, index = fields["JobId"], fields.get("ArrayJobId"), fields.get("ArrayTaskId")
    fields |= {
        "JobID": f"{array}_{index}" if array else number,
        "JobIDRaw": number,
        "State": fields.get("JobState", ""),
        "User": fields.get("UserId", "").partition("(")[0],
    }
    return _task(fields)


def _accounted(job: str) -> list[Task]:
    # sacct knows the files' names from Slurm 24.05 on.
    for names in (f"StdOut,StdErr,{_ACCOUNTED}", _ACCOUNTED):
        table, _ = _ask("sacct", "--jobs", job, "--allocations", "--parsable2", "--format", names)
        if table:
            header, *rows = table.splitlines()
            columns = header.split("|")
            found = (dict(zip(columns, row.split("|"), strict=False)) for row in rows)
            return [_task(row) for row in found if "." not in row.get("JobID", ".")]
    return []


def _task(fields: dict[str, str]) -> Task:
    name, folder = fields["JobID"], fields.get("WorkDir", "")
    patterns = [fields[key] for key in ("StdOut", "StdErr") if fields.get(key)]
    paths = [os.path.join(folder, _expanded(pattern, fields)) for pattern in patterns]
    if not fields.get("StdOut"):
        paths += _named_after(name, folder)
    state = fields.get("State", "").partition(" ")[0]  # "CANCELLED by 1000"
    files = (_shortest(path) for path in paths if path != os.devnull)
    return Task(name, state, fields.get("ExitCode", ""), tuple(dict.fromkeys(files)))


def _expanded(pattern: str, fields: dict[str, str]) -> str:
    """As sbatch's manual has it, under "filename pattern"."""
    array, _, index = fields["JobID"].partition("_")
    number = fields.get("JobIDRaw", array)
    values = {"%": "%", "j": number, "J": number, "A": array, "a": index or "4294967294"}
    values |= {"n": "0", "t": "0", "s": "batch", "N": fields.get("BatchHost", "%N")}
    values |= {"u": fields.get("User", ""), "x": fields.get("JobName", "")}

    def fill(found: re.Match[str]) -> str:
        value = values[found[2]]
        return value.zfill(min(int(found[1] or 0), 10)) if value.isdecimal() else value

    return re.sub(rf"%([0-9]{{0,3}})([{''.join(values)}])", fill, pattern)


def _named_after(job: str, folder: str) -> list[str]:
    """Where Slurm has not kept the names: `slurm-77.out`, or `logs/train-77.err`."""
    root = glob.escape(folder)
    found = [p for depth in ("", "*") for p in glob.glob(os.path.join(root, depth, f"*{job}.*"))]
    wanted = rf"(?<![0-9_]){re.escape(job)}\.(?:out|err|log)$|\D_{re.escape(job)}\.(?:out|err|log)$"
    return sorted((path for path in found if re.search(wanted, path)), reverse=True)


def _shortest(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))
