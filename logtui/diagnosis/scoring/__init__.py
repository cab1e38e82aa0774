"""The one scorer: how likely each error block is to be the reason, or to have ended the job.

output      the part of a log that is searched, and what its lines show about each other
candidates  the error blocks in it
signs       the table of what may be true of a candidate
scorer      adds up the fitted weights of a candidate's signs and words
"""
