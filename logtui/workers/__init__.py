"""Finished sources share nothing, so big ones are folded in other processes."""
