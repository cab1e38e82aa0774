"""Distributed jobs: which errors the job survived, which is the cause, and whose fault it is."""
