"""`slurm:JOBID`: a job's files and its ending, as Slurm's own clients give them."""
