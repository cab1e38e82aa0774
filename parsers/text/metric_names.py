"""What a number measures, by the words of its name: `lm loss`, `train/loss`, `valLoss`, `tok/s`."""

from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from logtui.parsers.text.patterns import lazy


class Measure(IntEnum):
    """In the order in which they are shown."""

    LOSS = 0
    RATE = 1
    EVALUATION_LOSS = 2
    GRADIENT = 3
    STEP_TIME = 4
    QUALITY = 5
    LEARNING_RATE = 6
    OTHER = 7


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TRAINING = _words("train training trn tr")
_EVALUATION = _words("val valid validation eval evaluation test testing dev vloss")
_LOSS = _words("loss losses vloss")
_PLAIN = _TRAINING | _LOSS | _words("step batch iter reduced global current cur value metrics")
_WHOLE = _PLAIN | _words("total tot all sum combined full")
_AVERAGED = _words("avg average averaged mean running smooth smoothed ema epoch final overall")
_OF_THE_TASK = _words("lm ce cross entropy xent nll mlm language model main task")
_MAIN = (_PLAIN, _WHOLE, _WHOLE | {"lm"}, _WHOLE | _AVERAGED, _WHOLE | _AVERAGED | _OF_THE_TASK)
_NOT_A_LOSS = _words(
    "scale scaler scaling weight weights coef coeff coefficient factor lambda alpha beta gamma ppl"
    " best min max lowest std var window threshold target time ms packet tokens count diff"
)
_STEP = _words("step steps iter iters iteration itr it batch update updates")
_BEFORE_STEP = _TRAINING | _words("global current cur num trainer optimizer opt at after on for")
_PER_SECOND = _words("s sec second")
_RATES = _words("throughput tps wps ups tgs ips fps sps tflops mfu speed")
_MODEL_RATES = _words("throughput tok toks token tokens sample samples img imgs images examples")
_TIMES = _words("time dt elapsed duration latency")
_OF_A_STEP = _words("step iter iteration batch it per avg s ms sec compute")
_QUALITY = _words("acc accuracy ppl perplexity reward bleu f1 auc wer miou bpb")
# Counters and labels, which say where a line is from and measure nothing.
_LABELS = _words("rank pid tid eta line port seed gpu device node worker consumed id num v py")
_UNITS = _words("s sec secs seconds ms us min tokens samples steps batches mb gb mib gib tflops")
_LEVELS = _words("DEBUG INFO WARN WARNING ERROR")
_QUALIFIERS = _MAIN[3] | _EVALUATION | _NOT_A_LOSS | _words("lm grad learning per skipped")

_WORD = lazy(r"[A-Z]{2,40}+(?:s\b|(?![a-z]))|[A-Za-z][a-z]{0,40}+\d{0,3}+")


@lru_cache(4096)
def _parts(name: str) -> tuple[str, ...]:
    words = (word.lower() for word in _WORD.findall(name))
    return tuple(part for word in words for part in _apart(word))


def _apart(word: str) -> list[str]:
    """`avgloss` and `loss1` are two words each; `lossless` and `gloss` are one."""
    before, loss, after = word.partition("loss")
    is_one = not loss or before in ("v", "g", "f", "b") or after in ("es", "y", "less", "ary", "om")
    return [word] if is_one else [part for part in (before, loss, after) if part]


@lru_cache(4096)
def measure(name: str) -> Measure | None:
    """None for what is no metric."""
    parts = _parts(name)
    words = set(parts)
    evaluation = bool(words & _EVALUATION)
    if words & _LOSS and not words & _NOT_A_LOSS:
        return Measure.EVALUATION_LOSS if evaluation else Measure.LOSS
    if _is_rate(name, parts):
        return Measure.OTHER if evaluation else Measure.RATE
    if words & _QUALITY:
        return Measure.QUALITY
    if not parts or words & _LABELS:
        return None
    if words & {"gnorm", "norm"} and not words & {"param", "params", "weight"}:
        return Measure.GRADIENT
    if "lr" in words or parts[-2:] == ("learning", "rate"):
        return Measure.LEARNING_RATE
    return Measure.STEP_TIME if _is_step_time(words) else Measure.OTHER


def _is_rate(name: str, parts: tuple[str, ...]) -> bool:
    after_per = any(a == "per" and b in _PER_SECOND for a, b in pairwise(parts))
    after_slash = any(word in _PER_SECOND for word in name.lower().split("/")[1:])
    return after_per or after_slash or not _RATES.isdisjoint(parts)


def _is_step_time(words: set[str]) -> bool:
    """`time` and `elapsed time per iteration (ms)`, but not `data_time` or `elapsed`."""
    rest = words - _TIMES - _TRAINING
    if not words & _TIMES:
        return rest <= _OF_A_STEP and bool(rest & _STEP) and bool(rest - _STEP)
    return rest <= _OF_A_STEP and (bool(rest & _STEP) or words - rest <= {"time", "dt"})


def loss_order(name: str) -> int:
    """0 for the training loss by its plainest name; more, the likelier it is to be only a term."""
    words = set(_parts(name))
    return next((order for order, known in enumerate(_MAIN) if words <= known), len(_MAIN))


def loss_in(text: str) -> str:
    """The name of a loss that the text speaks of, or ""."""
    words = text[-200:].split()
    ends = (index + 1 for index, word in enumerate(words) if word.lower() in _LOSS)
    return trimmed(words[: next(ends, 0)], is_phrase=False)


def trimmed(words: list[str], is_phrase: bool) -> str:
    """The last of some words that make a name. Before a colon that is all; else a message's too."""
    start = max(len(words) - 1, 0)
    while start > 0 and words[start - 1] not in _LEVELS:
        word, qualifies = words[start - 1], words[start - 1].lower() in _QUALIFIERS
        bracketed = words[start].startswith("(")
        if not (qualifies or bracketed or (is_phrase and word.isalpha() and "_" not in words[-1])):
            break
        start -= 1
    return " ".join(words[start:])


def of_evaluation(name: str) -> str:
    """The name of a metric on a line of evaluation."""
    says_which = not (_TRAINING | _EVALUATION).isdisjoint(_parts(name))
    return name if says_which else f"eval {name}"


def is_unit(word: str) -> bool:
    return word.lower().rpartition("/")[2] in _UNITS


def is_epoch(name: str) -> bool:
    parts = [part for part in _parts(name) if part not in _TRAINING | _EVALUATION]
    return parts[-1:] in (["epoch"], ["ep"]) and _names_a_counter(name, parts)


def is_step(name: str) -> bool:
    parts = [part for part in _parts(name) if part not in _TRAINING | _EVALUATION]
    counted = parts[-2:-1] == ["num"] and parts[-1] != "updates"
    return bool(parts) and parts[-1] in _STEP and not counted and _names_a_counter(name, parts)


def _names_a_counter(name: str, parts: list[str]) -> bool:
    """`global_step` and `Finished step`, but not `max_steps` or `ms per step`."""
    if len(parts) == 1 or parts[-2] in _BEFORE_STEP:
        return True
    return " " in name and parts[-2] not in _QUALIFIERS and not parts[-1].endswith("s")


def is_model_rate(name: str) -> bool:
    return measure(name) is Measure.RATE and not _MODEL_RATES.isdisjoint(_parts(name))
