"""Watches a job that is still running, for `-f` with a report and for the viewer alike.

`progress` tells new work from repeated chatter, `last_lines` reads how the output stops, `watch`
decides from those and a clock, and `waiting` is the loop of a report.
"""
