"""Plays the judge's side. A case's input holds the secret, which the solution never sees."""

import re
import sys
from pathlib import Path
from typing import NoReturn

ACCEPTED, WRONG, BROKEN = 0, 1, 3

secret = iter(Path(sys.argv[1]).read_text().split())
heard = (token for line in sys.stdin.buffer for token in line.decode(errors="replace").split())


def end(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def say(*values: object) -> None:
    try:
        sys.stdout.buffer.write(" ".join(map(str, values)).encode() + b"\n")
        sys.stdout.flush()
    except OSError:
        sys.stdout = sys.stderr  # or Python would flush it again as it exits
        end(WRONG, "the solution stopped listening")


def word() -> str:
    return next(heard, None) or end(WRONG, "the solution ended too early")


def number() -> int:
    text = word()
    if not re.fullmatch(r"-?[0-9]{1,99}", text):
        end(WRONG, f"expected a number, got {text[:40]}")
    return int(text)


def play() -> None:
    # hidden = int(next(secret))
    # for _ in range(20):
    #     kind, guess = word(), number()
    #     if kind == "!":
    #         end(ACCEPTED if guess == hidden else WRONG, f"it answered {guess} for {hidden}")
    #     say("<" if hidden < guess else ">=")
    # end(WRONG, "too many questions")
    end(BROKEN, "it is not filled in")


play()
end(ACCEPTED, "ok")
