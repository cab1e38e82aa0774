"""The likely cause of a big log, found long before its fold ends. Only the viewer uses it.

`markers` lists the words of trouble, `scanning` finds them, `windows` picks the blocks around the
likeliest, and `look` folds those with an ordinary `Log`. `jobs` does the same for a run, and takes
in what the workers find. Nothing here writes to the real tree.
"""
