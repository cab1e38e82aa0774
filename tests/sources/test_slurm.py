"""`slurm:JOBID`, against stand-ins that print as Slurm's clients do, and once against a real node."""

import json
import os
import sys
from pathlib import Path

import pytest

from logtui.cli import main
from logtui.loading.log import Log
from logtui.model.status import Verdict
from logtui.sources.slurm import job as slurm_job
from logtui.watching.waiting import Waiter
from scripts import slurm_node
from tests.sources.helpers import append, until, write
from tests.support import STRICT

# Some of the lines of `scontrol show job`.
RECORD = """\
JobId={id} {array}JobName=fit
   UserId=ada(1000) GroupId=ada(1000) MCS_label=N/A
   JobState={state} Reason=None Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:0
   BatchHost=oak1
   WorkDir={folder}
   StdErr={folder}/{err}
   StdIn=/dev/null
   StdOut={folder}/{out}

"""
UNKNOWN_JOB = "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"


def client(name, script):
    os.chmod(write("new", f"#!/bin/sh\n{script}\n".encode()), 0o755)
    os.replace("new", f"bin/{name}")


def record(state, out="slurm-77.out", err=None, id=77, array=""):
    return RECORD.format(
        id=id, array=array, state=state, folder=os.getcwd(), out=out, err=err or out
    )


def scontrol_shows(*records):
    client("scontrol", f"printf %s '{''.join(records)}'")


@pytest.fixture
def stand_ins(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(slurm_job, "MIN_POLL_SECONDS", 0.01)


def checked(capsys, *words):
    status = main([*words, "--json", "--check"])
    return status, json.loads(capsys.readouterr().out)


def names(inputs):
    return [source.name for source in inputs.sources]


@pytest.mark.parametrize(
    ("state", "status", "verdict"),
    [
        ("COMPLETED", 0, "passed"),
        ("OUT_OF_MEMORY", 1, "failed"),
        ("TIMEOUT", 1, "failed"),
        ("RUNNING", 1, "incomplete"),
    ],
)
def test_the_ending_is_slurms(stand_ins, capsys, state, status, verdict):
    write("slurm-77.out", b"step 1 loss 2.0\n")
    scontrol_shows(record(state))
    found, report = checked(capsys, "slurm:77")
    assert (found, report["verdict"]) == (status, verdict)
    assert [state in f["message"] for f in report["failures"][:1]] == [True] * (verdict == "failed")


def test_the_files_of_an_array_are_found_by_their_patterns(stand_ins, read, capsys):
    paths = [f"my logs/{name}" for n in (0, 1) for name in (f"fit-77_00{n}.out", f"oak1.7{8 + n}%")]
    for path in paths:
        write(path, b"text\n")
    files = "my logs/%x-%A_%3a.out", "my logs/%N.%j%%"
    tasks = [(78 + n, f"ArrayJobId=77 ArrayTaskId={n} ") for n in (0, 1)]
    scontrol_shows(*(record("COMPLETED", *files, *task) for task in tasks))
    assert names(read("slurm:77")) == [*paths, "slurm:77"]
    assert checked(capsys, "slurm:77")[0] == 0


@pytest.mark.parametrize("keeps_names", [False, True])
def test_sacct_answers_for_a_forgotten_job(stand_ins, read, keeps_names):
    write("logs/fit-77.out", b"ours\n"), write("logs/fit-177.out", b"another's\n")
    header, row = "JobID|JobIDRaw|State|ExitCode|WorkDir", f"77|77|CANCELLED by 1|0:0|{os.getcwd()}"
    table = f"StdOut|{header}\nlogs/fit-%j.out|{row}" if keeps_names else f"{header}\n{row}"
    refusal = "" if keeps_names else "case $* in *StdOut*) exit 1;; esac"
    client("scontrol", UNKNOWN_JOB), client("sacct", f"{refusal}\necho '{table}'")
    inputs = read("slurm:77")
    assert (names(inputs), inputs.stated_verdict) == (["logs/fit-77.out", "slurm:77"], "failed")


def test_it_waits_in_the_queue_and_through_a_requeue_and_a_silent_controller(stand_ins, opened):
    write("slurm-77.out", b"an earlier job's\n")
    scontrol_shows(record("PENDING"))
    log = Log(opened("slurm:77", live=True), STRICT)
    waiter, inputs = Waiter(log, 60), log.inputs
    assert (waiter.look(0), waiter.look(9000), inputs.sources) == (False, False, [])
    write("slurm-77.out", b"srun: error: oak1: task 0: Terminated\n")
    for state in ("RUNNING", "PENDING"):
        scontrol_shows(record(state))
        until(lambda s=state: not waiter.look(9000) and inputs.output_paused == (s == "PENDING"))
    client("scontrol", "echo > asked; echo 'Unable to contact slurm controller' >&2; exit 1")
    until(Path("asked").exists)
    assert not waiter.look(90_000)
    append("slurm-77.out", b"last\n")
    scontrol_shows(record("FAILED"))
    until(lambda: waiter.look(90_000))
    assert (log.outcome.verdict, log.lines.text(1), waiter.stall) == (Verdict.FAILED, "last", "")


def test_a_missing_output_is_no_pass(stand_ins, capsys):
    scontrol_shows(record("COMPLETED"))
    status, report = checked(capsys, "slurm:77")
    assert (status, report["notices"]) == (1, ["the output of job 77 is not at slurm-77.out"])


@pytest.mark.parametrize(
    ("target", "script", "message"),
    [
        ("slurm:77", None, "scontrol is not installed here"),
        ("slurm:77", UNKNOWN_JOB, "Slurm knows no such job"),
        ("slurm:77", "echo JobId=77 JobState=PENDING", "still queued; add -f"),
        ("slurm:--all", "exit 9", "a job's id is a number"),
    ],
)
def test_what_goes_wrong_is_one_line(stand_ins, capsys, target, script, message):
    if script:
        client("scontrol", script)
    assert main([target, "--check"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.skipif(sys.platform != "linux", reason="needs Slurm")
def test_jobs_on_a_real_node(capsys):
    if why := slurm_node.obstacle():
        pytest.skip(why)
    with slurm_node.node() as slurm:

        def submit(script, *options):
            return "slurm:" + slurm("sbatch", "--parsable", *options, f"--wrap={script}")

        late = submit("echo out; echo err >&2", "--begin=now+3", "--error=%x-%j.err")
        killed = submit("echo step 1 loss 2.0; kill -9 $$")
        array = submit("echo task; exit $SLURM_ARRAY_TASK_ID", "--array=0-1%1", "-o%A_%2a.out")
        reports = [checked(capsys, "-f", job) for job in (late, killed, array)]
    found = [(status, report["lines"], report["partial"]) for status, report in reports]
    assert found == [(0, 3, False), (1, 2, False), (1, 4, False)]
