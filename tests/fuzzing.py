"""Seeded damage to our own examples. SIDEMAN_FUZZ=50 runs fifty times the rounds."""

import os
import random
import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from sideman.errors import SidemanError

MOST_CPU_S, MOST_BYTES = 5, 1 << 30
_WORD = re.compile(rb'"[^"\n]*"|-?[0-9.]+|\w+|\s+|.', re.S)
_NUMBERS = "0 -1 1 2 3 7 128 256 0.001 1e-320 1e308 1e999 4001 99999999999 NaN Infinity nan inf"
_ODD_NUMBERS = [*_NUMBERS.encode().split(), b"9" * 400, b"9" * 5000]
_VALUES = r'null true [] {} [[]] "" "\u0000" "\ud800" "1/0" "²" "٣" "♭" ² ٣ ß'
_ODD_VALUES = [*_VALUES.encode().split(), b"\xff", b"\0", b"\r", b"\n", b"[" * 3000]


def mutated(content, chance):
    """Mostly whole words and lines change, so that the damage gets past the syntax."""
    for _ in range(chance.choice((1, 1, 2, 4))):
        words = _WORD.findall(content) or [b""]
        numbers = [index for index, word in enumerate(words) if word[-1:].isdigit()]
        texts = [index for index, word in enumerate(words) if word[:1] == b'"' and word[1:]]
        at = chance.randrange(len(words))
        match chance.randrange(10):
            case 0 | 1 if numbers:
                words[chance.choice(numbers)] = chance.choice(_ODD_NUMBERS)
            case 2:
                words[chance.choice(numbers + texts or [at])] = chance.choice(_ODD_VALUES)
            case 3 if texts:
                at = chance.choice(texts)
                words[at] = b'"' + mutated(words[at][1:-1], chance) + b'"'
            case 4 if texts:
                words[chance.choice(texts)] = words[chance.choice(texts)]
            case 5:
                del words[at : at + chance.choice((1, 2, 5, len(words)))]
            case 6:
                stretch = slice(at, at + chance.randint(1, 4))
                words[stretch] = [b"".join(words[stretch])[:40] * chance.choice((2, 3, 500))]
            case 7:
                words = content.splitlines(keepends=True) or [b""]
                words[chance.randrange(len(words))] = chance.choice([b"", chance.choice(words)])
            case _:
                words.insert(at, chance.choice([chance.choice(words), chance.randbytes(1)]))
        content = b"".join(words)
    return content


@contextmanager
def capped():
    """Fails a hang or a blow-up. Only Linux enforces both caps, so elsewhere there are none."""
    if sys.platform != "linux":
        yield
        return
    import resource

    def give_up(*_):
        raise AssertionError(f"still going after {MOST_CPU_S} s of processor time")

    before = resource.getrlimit(resource.RLIMIT_DATA)
    held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    handler = signal.signal(signal.SIGPROF, give_up)
    resource.setrlimit(resource.RLIMIT_DATA, (held + MOST_BYTES, before[1]))
    signal.setitimer(signal.ITIMER_PROF, MOST_CPU_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, before)
        signal.signal(signal.SIGPROF, handler)


def fuzz(use, examples, rounds):
    """`use` must take each damaged example or refuse it in one line, and do both at times."""
    for example in examples:
        use(example)
    outcomes, crashes = set(), {}
    for seed in range(rounds * int(os.environ.get("SIDEMAN_FUZZ", 1))):
        chance = random.Random(seed)
        content = mutated(chance.choice(examples), chance)
        try:
            with capped():
                use(content)
            outcomes.add("used")
        except SidemanError as error:
            assert "\n" not in str(error), f"seed {seed}"
            outcomes.add("refused")
        except Exception as error:
            error.add_note(f"seed {seed}")
            crashes.setdefault(repr(error)[:40], error)
    if crashes:
        raise ExceptionGroup("damaged input crashed", list(crashes.values()))
    assert outcomes == {"used", "refused"}
