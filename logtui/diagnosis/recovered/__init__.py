"""Did the job survive this error? Nothing outside this package decides that.

signs      what one line shows: progress, a retry, a build that came out well
commands   errors that a build or a script went on from
steps      failed steps that their job went on from
records    error steps      failed steps that their job went on from
records after which their rank kept logging
"""
