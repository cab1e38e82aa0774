"""Record what a real Slurm prints as jobs end in each way, into tests/data/slurm/.

python -m scripts.record_slurm        # takes two minutes: a time limit is at least one
"""

import tempfile
from functools import partial
from pathlib import Path

from scripts.slurm_node import node, slurm, wait_until

RECORDINGS = Path(__file__).resolve().parent.parent / "tests" / "data" / "slurm"

# Arguments: the fault, and the task that has it. A requeued job resumes, and runs to its end.
TASK = """\
first=$((1 + 3 * ${SLURM_RESTART_COUNT:-0}))
for step in $(seq $first $((first + 2))); do
    [ "$SLURM_PROCID" = 0 ] && echo "step $step loss 0.$((10 - step))"
    sleep 0.2
done
[ "$SLURM_PROCID" = "$2" ] && case $1 in
    error) echo "error: shard 7 is corrupt" >&2; exit 3 ;;
    kill) kill -KILL $$ ;;
esac
[ "$1" = none ] || [ -n "$SLURM_RESTART_COUNT" ] || exec sleep 600
"""
RUN = "srun --label --kill-on-bad-exit sh task.sh"
# For each recording: sbatch's options, and the batch script.
JOBS = {
    "success": ("", f"{RUN} none"),
    "failure": ("", f"{RUN} error 1"),
    "killed": ("", f"{RUN} kill 1"),
    "not-started": ("", "srun --ntasks 3 true"),
    "time-limit": ("--time=1", f"{RUN} wait"),
    "cancel": ("", f"{RUN} wait"),
    "requeue": ("--open-mode=append", f"{RUN} wait"),
    "array_%a": ("--array=0-2", f"[ $SLURM_ARRAY_TASK_ID = 1 ] && f=error; {RUN} ${{f:-none}} 1"),
}
# What is done to a job once it waits.
INTERVENTIONS = {"cancel": ("scancel",), "requeue": ("scontrol", "requeue")}


def submit(name: str, folder: Path) -> str:
    """Start one of `JOBS`, and give its id."""
    options, script = JOBS[name]
    (folder / "task.sh").write_text(TASK)
    place = f"--chdir={folder}", f"--output={name}.out"
    return slurm("sbatch", "--parsable", "-n2", *place, *options.split(), f"--wrap={script}")


def waits(output: Path) -> bool:
    return output.exists() and "step 3" in output.read_text()


def record(folder: Path) -> None:
    for name in JOBS:
        job = submit(name, folder)
        if name in INTERVENTIONS:
            wait_until(partial(waits, folder / f"{name}.out"), name)
            slurm(*INTERVENTIONS[name], job)
    wait_until(lambda: not slurm("squeue", "-h"), "the jobs to end", seconds=300)
    RECORDINGS.mkdir(exist_ok=True)
    for output in folder.glob("*.out"):
        (RECORDINGS / output.name).write_text(output.read_text().replace(str(folder), "/srv/job"))


if __name__ == "__main__":
    with node(), tempfile.TemporaryDirectory() as temporary:
        record(Path(temporary))
