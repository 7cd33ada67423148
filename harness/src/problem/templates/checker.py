"""Says whether an output is right, where several can be. The answer is empty if the case has none."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

ACCEPTED, WRONG, BROKEN = 0, 1, 3


def end(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def word(source: Iterator[str]) -> str:
    """An error in the output is the solution's, and one in the other two files is the checker's."""
    return next(source, None) or end(WRONG if source is output else BROKEN, "it ended too early")


def number(source: Iterator[str]) -> int:
    text = word(source)
    if not re.fullmatch(r"-?[0-9]{1,99}", text):
        end(WRONG if source is output else BROKEN, f"expected a number, got {text[:40]}")
    return int(text)


def check() -> None:
    # target = number(given)
    # a, b = number(output), number(output)
    # if a + b != target:
    #     end(WRONG, f"{a} + {b} is not {target}")
    end(BROKEN, "it is not filled in")


given, output, answer = (iter(Path(path).read_text(errors="replace").split()) for path in sys.argv[1:4])
# For many tests: for _ in range(number(given)): check()
check()
if next(output, None):
    end(WRONG, "the output goes on")
end(ACCEPTED, "ok")
