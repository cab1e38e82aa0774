"""Finished sources share nothing, so big ones are folded in other processes.

`pool` sends each worker a source's bytes, and gets back its tree in the form that `messages` gives.
The worker itself is `logtui.loading.worker_process`, since it runs an ordinary `Log`.
"""
