"""The named numbers of a progress line, by their general shapes.

    step 20 | loss 4.80 | 14,100 tokens/s
    Epoch [3][250/632]  lr: 2.0e-02, loss_cls: 0.19, loss: 0.84 (0.91)
    {'loss': 4.8, 'grad_norm': 1.1, 'epoch': 0.4}
    Epoch 3:  40%|####      | 40/100 [00:41<00:52, 1.2it/s, train_loss=0.84]

A line is split into its numbers and the text between them. That text is the same from one step to
the next, so what it makes of each number is worked out once.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from logtui.parsers.text import metric_names as names
from logtui.parsers.text.clocks import after_stamp
from logtui.parsers.text.metric_names import Measure
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

MAX_READ = 4000
_MAX_KEY = 60
_MAX_KEY_WORDS = 6
# A line with this many settings that are not numbers is a configuration.
_MIN_SETTINGS = 3

_NUMBER = lazy(
    r"(?<![\w.@])(?=[-+\d.nNiI])(\d{1,9}+(?::\d\d){1,3}+(?!\d)"
    r"|[-+]?(?:\d{1,3}(?:,\d{3}){1,5}+(?!\d)(?:\.\d{1,30}+|)|\d{1,20}+(?:\.\d{1,30}+|)|\.\d{1,30}+)"
    r"(?!\.\d)"  # a version or an address
    r"(?:[eE][-+]?\d{1,3}+|)|(?<!of )[-+]?(?i:nan|infinity|inf)\b)"
)
_SEPARATOR = lazy(
    r"""["'\]]?(?: {0,8}+(?P<sign>[:=]|->|\|)| is| of|)\s{0,40}+"""
    r"""(?:(?:[\w.]{0,12}?(?:[Tt]ensor|[Aa]rray|float\d\d))\(|)["'\[(#]{0,2}+ {0,12}+$"""
)
_KEY = lazy(r"(?:[\w./@%-]{1,60}+|\([\w/%]{1,20}+\)| (?=[\w(])){1,24}+$")
_UNIT = lazy(r"(?P<scale>[kKM]?) ?(?P<unit>[A-Za-z]{1,12}+/(?:s|sec|second|it|step|iter|batch))\b")
_GLUED = lazy(r"(?:[A-Za-z%]{1,12}+(?:/[a-z]{1,6}+|)|)")
_PHASE = lazy(
    r"(?i)(?<![\w./-])(?:(train(?:ing|_inner|))|(?:val(?:id(?:at(?:ion|ing|e)|)|)"
    r"|eval(?:uat(?:ion|ing|e)|)|test(?:ing|)|dev))(?![\w-]|[./]\w)"
)
_SETTING = lazy(r"""[=:] ?["']?(?:True|False|None|true|false|null)\b""")
# Unbuffered ranks write a line and its newline apart, so another's line may follow a number.
_NEXT_LINES_DATE = lazy(r"-(?<=\d20\d\d-)\d\d-\d\d[ T]\d\d:")
_FILE_ENDING = lazy(r"\.[A-Za-z]")
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6}
_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6}


class Progress(NamedTuple):
    epoch: int | None
    step: int | None
    values: dict[str, float]


class _Use(Enum):
    EPOCH = auto()
    STEP = auto()
    COUNT = auto()  # the N of N/M, which is the step of a line that names none
    VALUE = auto()
    NONE = auto()


class _Slot(NamedTuple):
    at: int  # among the line's numbers
    name: str
    scale: float = 1.0
    inverted: bool = False  # seconds for a step, which tqdm prints in place of a rate below 1


class _Layout(NamedTuple):
    epoch: int | None = None
    steps: tuple[int, ...] = ()  # the first that is a whole number counts
    slots: tuple[_Slot, ...] = ()


def read_progress(text: str) -> Progress | None:
    """Of a displayed line; None if it names neither a step nor a metric."""
    parts = _split(text)
    layout, numbers = _layout(tuple(parts[::2])), parts[1::2]
    values = {}
    for at, name, scale, inverted in layout.slots:
        if ":" not in numbers[at]:  # which would make it a duration
            value = float(numbers[at].replace(",", "")) * scale
            values[name] = round(1 / value, 6) if inverted and value else value
    epoch = None if layout.epoch is None else _whole(numbers[layout.epoch].partition(".")[0])
    steps = (_whole(numbers[at]) for at in layout.steps)
    step = next((step for step in steps if step is not None), None)
    return Progress(epoch, step, values) if values or step is not None else None


def _split(text: str) -> list[str]:
    text = text[:MAX_READ]
    if glued := _NEXT_LINES_DATE.search(text):
        text = text[: glued.start() - len("2026")]
    return _NUMBER.split(min(body(text), after_stamp(text), key=len))


def _whole(number: str) -> int | None:
    digits, _, decimals = number.replace(",", "").partition(".")
    return int(digits) if digits.isdecimal() and not decimals.strip("0") else None


@lru_cache(1024)
def _layout(gaps: tuple[str, ...]) -> _Layout:
    if len(_SETTING.findall("0".join(gaps))) >= _MIN_SETTINGS:
        return _Layout()
    counters: dict[_Use, list[int]] = {use: [] for use in _Use}
    slots: dict[str, _Slot] = {}
    evaluating, promised = False, ""
    for at, gap in enumerate(gaps[:-1]):
        if phases := _PHASE.findall(gap):
            evaluating = not phases[-1]
        after, is_last = gaps[at + 1], at == len(gaps) - 2
        key, signed = _key(gap, follows_number=at > 0)
        use = _use(key, gap, after)
        if promised and not key and (signed or gap == " is "):  # loss at step 20: 4.80
            key, use = promised, _Use.VALUE
        promised = "" if use is _Use.VALUE else names.loss_in(gap)
        if use is not _Use.VALUE:
            counters[use].append(at)
        elif slot := _slot(at, key, signed or "|" in gap + after, after, is_last):
            name = names.of_evaluation(slot.name) if evaluating else slot.name
            slots.setdefault(name, slot._replace(name=name))

    measures = {names.measure(name) for name in slots}
    has_loss = not measures.isdisjoint((Measure.LOSS, Measure.EVALUATION_LOSS))
    epoch, steps = next(iter(counters[_Use.EPOCH]), None), counters[_Use.STEP]
    if not steps and (has_loss or epoch is not None):
        steps = counters[_Use.COUNT]
    if not has_loss and not steps and epoch is None:
        # Any download or loop has a rate. Only those of a model's work stand on their own.
        return _Layout(slots=tuple(s for s in slots.values() if names.is_model_rate(s.name)))
    only_evaluation = evaluating and Measure.LOSS not in measures
    return _Layout(epoch, () if only_evaluation else tuple(steps), tuple(slots.values()))


def _key(gap: str, follows_number: bool) -> tuple[str, bool]:
    """The words just before a number, and whether a sign such as `=` joins them to it."""
    if follows_number and (glued := _GLUED.match(gap)):
        gap = gap[glued.end() :]
    gap = gap[-2 * _MAX_KEY :]
    separator = _SEPARATOR.search(gap)
    assert separator  # all of it is optional
    found = _KEY.search(gap[: separator.start()][-_MAX_KEY:])
    words = found[0].rpartition(" - ")[2].strip(" -./").split()[-_MAX_KEY_WORDS:] if found else []
    sign = separator["sign"]
    if follows_number and words[1:] and gap.split()[0] == words[0] and names.is_unit(words[0]):
        del words[0]
    if sign == "|":  # a cell of a table; but as often, the end of one field and the next
        return (" ".join(words), True) if words and names.loss_in(words[-1]) else ("", False)
    is_phrase = sign == ":" or (len(words) == 2 and bool(names.loss_in(words[1])))  # `kl loss`
    return names.trimmed(words, is_phrase), sign is not None


def _use(key: str, gap: str, after: str) -> _Use:
    if after.startswith("%|"):  # a bar's
        return _Use.NONE
    if names.is_epoch(key):
        return _Use.EPOCH
    if names.is_step(key) or (names.loss_in(gap) and after.startswith((" step", " iter"))):
        return _Use.STEP
    is_count = after.strip() == "/" and not names.loss_in(key)
    return _Use.COUNT if is_count else _Use.VALUE


def _slot(at: int, key: str, is_field: bool, after: str, is_last: bool) -> _Slot | None:
    if _FILE_ENDING.match(after):  # epoch=3-loss=0.84.ckpt
        return None
    measure = names.measure(key)
    unit = _UNIT.match(after)
    # In `loss 4.8 tokens/s 14100` the unit is the next number's name.
    if unit and (is_last or after[unit.end() :].strip(" :=") or not after.startswith(" ")):
        per = unit["unit"].partition("/")[0]
        if per in _SECONDS:
            return _Slot(at, "it/s", _SECONDS[per], inverted=True)
        name = key if measure is Measure.RATE and " " in key else unit["unit"]
        return _Slot(at, name, _SCALES.get(unit["scale"], 1.0))
    if measure is None or not (is_field or measure is not Measure.OTHER or "_" in key):
        return None
    glued = _GLUED.match(after)
    suffix = glued[0] if glued else ""
    if suffix in _SECONDS:
        return _Slot(at, f"{key} ({suffix})")
    return _Slot(at, key, _SCALES.get(suffix, 1.0) if measure is Measure.RATE else 1.0)
