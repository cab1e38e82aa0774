from logtui.model.speakers import BACKENDS, NO_RANK


def who(log):
    """For each line: its rank, else its process, else None."""
    speakers = log.tree.speakers
    found = speakers.of_line.array[: len(log.lines)].tolist()
    return [
        speakers.processes[s] or None if speakers.rank(s) == NO_RANK else speakers.rank(s)
        for s in found
    ]


def libraries(log):
    codes = log.tree.speakers.library_of_line.array[: len(log.lines)].tolist()
    return [BACKENDS[code - 1] if code else None for code in codes]
