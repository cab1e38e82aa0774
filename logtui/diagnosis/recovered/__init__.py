"""Did the job survive this error? Nothing outside this package decides that.

signs      what one line shows: progress, a retry, a build that came out well
harmless   the table of lines, each from one tool, that do not mean what they seem to
processes  tracebacks and launchers' reports that progress or another attempt follows
commands   errors that a build or a script went on from
steps      failed steps that their job went on from
records    error steps      failed steps that their job went on from
records after which their rank kept logging
"""
