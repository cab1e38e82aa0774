"""Rewrites some of the sample logs: `python -m scripts.samples`. Needs pytest-rerunfailures."""

from pathlib import Path

from scripts.samples import cluster_hang, matrix_run, pytest_run, pytorch_job

SAMPLES = Path(__file__).resolve().parents[2] / "sample_logs"

(SAMPLES / "pytorch-failing.log").write_text(pytorch_job.write(failing=True), newline="\n")
(SAMPLES / "green-job.log").write_text(pytorch_job.write(failing=False), newline="\n")
(SAMPLES / "pytest.log").write_text(pytest_run.write(), newline="\n")
(SAMPLES / "slurm-hang.log").write_text(cluster_hang.write(), newline="\n")
matrix_run.write(SAMPLES / "run", matrix_run.RED_RUN)
matrix_run.write(SAMPLES / "run-before", matrix_run.RUN_BEFORE, earlier=True)
