#!/usr/bin/env python3
"""Times the harness beside a bare loop, a shell loop and `oj`, and prints Markdown tables.

    scripts/benchmark.py [WORD]...      only the workloads whose title has one of the words

Needs Linux, g++ and GNU time. `oj` takes part if it is on PATH. The contenders of a workload take
turns, after a warm-up, and each figure is a median. It takes about six minutes and 600 MB of disk.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT = ROOT / "target/release"
HARNESS = BUILT / "harness"
FLOOR, GENERATE, SOLUTION, BFS = (BUILT / "examples" / name for name in ("floor", "generate", "solution", "bfs"))
SOURCE = ROOT / "solution/main.rs"
JOBS = "2"
BYTES_PER_ANSWER = 43

SHELL_LOOP = 'for i in cases/*.in; do "$0" <"$i" | cmp -s - "${i%.in}.out" || exit 1; done'
# The usual fast solution in C++: a table of all distances, scanf and printf.
TABLE = r"""
#include <cstdio>
#include <cstdlib>
int d[64][64];
int main() {
    for (int a = 0; a < 64; a++) for (int b = 0; b < 64; b++)
        d[a][b] = a == b ? 0 : abs((a / 8 - b / 8) * (a % 8 - b % 8)) == 2 ? 1 : 99;
    for (int k = 0; k < 64; k++) for (int a = 0; a < 64; a++) for (int b = 0; b < 64; b++)
        if (d[a][k] + d[k][b] < d[a][b]) d[a][b] = d[a][k] + d[k][b];
    char s[3], t[3];
    while (scanf("%2s %2s", s, t) == 2)
        printf("To get from %s to %s takes %d knight moves.\n", s, t,
               d[(s[0] - 'a') * 8 + s[1] - '1'][(t[0] - 'a') * 8 + t[1] - '1']);
}
"""

Command = list[str | Path]


@dataclass
class Contender:
    name: str
    command: Command
    status: int = 0
    stdin: str = os.devnull


@dataclass
class Workload:
    title: str
    prepare: Callable[[], None]
    # Ratios are to the first of these.
    contenders: list[Contender]
    rounds: int = 9


def run(contender: Contender, wrapper: Command) -> float:
    """Gives the seconds that it took. A wrong exit status would make the time meaningless."""
    with open(contender.stdin, "rb") as stdin:
        started = time.perf_counter()
        ended = subprocess.run(
            wrapper + contender.command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
        )
        seconds = time.perf_counter() - started
    if ended.returncode != contender.status:
        sys.exit(f"{contender.name} exited with {ended.returncode}:\n{ended.stderr.decode(errors='replace')}")
    return seconds


def peak_mib(contender: Contender) -> float:
    """The peak of its largest process. Measured from here, it would be at least Python's own."""
    run(contender, ["/usr/bin/time", "--format=%M", "--output=peak"])
    return int(Path("peak").read_text().split()[-1]) / 1024


def measure(workload: Workload) -> Iterator[str]:
    shutil.rmtree("cases", ignore_errors=True)
    os.mkdir("cases")
    workload.prepare()
    os.sync()
    for contender in workload.contenders:
        run(contender, [])
    rounds = [[run(contender, []) for contender in workload.contenders] for _ in range(workload.rounds)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for index, (contender, median) in enumerate(zip(workload.contenders, medians, strict=True)):
        shown = f"{median:.2f} s" if median >= 1 else f"{median * 1000:.1f} ms"
        cells = [workload.title if index == 0 else "", contender.name, shown, f"{median / medians[0]:.2f}×"]
        yield f"| {' | '.join(cells)} | {peak_mib(contender):.1f} MiB |"


def small_cases(count: int) -> Callable[[], None]:
    def prepare() -> None:
        for index in range(count):
            for extension in ("in", "out"):
                shutil.copy(ROOT / f"cases/sample.{extension}", f"cases/{index}.{extension}")

    return prepare


def large_case(queries: int, then: str = "true") -> Callable[[], None]:
    def prepare() -> None:
        script = f'"$0" 1 {queries} >1.in && "$1" <1.in >1.out && {then}'
        subprocess.run(["sh", "-c", script, GENERATE, SOLUTION], cwd="cases", check=True)

    return prepare


def million_queries() -> None:
    large_case(1_000_000)()
    subprocess.run(["g++", "-O2", "-x", "c++", "-", "-o", "table"], input=TABLE, text=True, check=True)
    subprocess.run([HARNESS, "./table"], stdout=subprocess.DEVNULL, check=True)


def workloads() -> list[Workload]:
    def harness(*flags: str, program: Path | str = SOURCE, status: int = 0) -> Contender:
        return Contender("harness", [HARNESS, program, "--jobs", JOBS, "--time-limit", "10", *flags], status)

    def floor(program: Path | str = SOLUTION, status: int = 0) -> Contender:
        return Contender("floor", [FLOOR, program, "cases", JOBS], status)

    shell = Contender("shell loop", ["bash", "-c", SHELL_LOOP, SOLUTION])
    oj = [Contender("oj", ["oj", "test", "-c", SOLUTION, "-d", "cases", "-j", JOBS])] if shutil.which("oj") else []
    fifty = 50_000_000 // BYTES_PER_ANSWER
    cat = shutil.which("cat") or "cat"
    stress: Command = [HARNESS, "stress", SOURCE, "--generator", GENERATE, "--reference", BFS, "--jobs", JOBS]
    return [
        Workload("one small case", small_cases(1), [shell, floor(), harness()], rounds=301),
        Workload("one small case, with oj", small_cases(1), [shell, *oj]),
        Workload("2,000 small cases", small_cases(2000), [floor(), harness()], rounds=21),
        Workload("2,000 small cases, with oj", small_cases(2000), [floor(), shell, *oj], rounds=3),
        Workload("20,000 small cases", small_cases(20_000), [floor(), harness()], rounds=3),
        Workload("50 MB, right", large_case(fifty), [floor(), harness(), shell, *oj]),
        Workload(
            "50 MB, every line wrong",
            large_case(fifty, "sed -i s/knight/bishop/ 1.out"),
            [floor(status=1), harness(status=1)],
        ),
        Workload("50 MB, tokens", large_case(fifty), [floor(), harness("--match", "tokens")]),
        Workload(
            "50 MB, tokens, all spaced otherwise",
            large_case(fifty, r"tr '\n' ' ' <1.out >flat && mv flat 1.out"),
            [floor(status=1), harness("--match", "tokens")],
        ),
        Workload("50 MB, CRLF files", large_case(fifty, r"sed -i 's/$/\r/' 1.in 1.out"), [floor(status=1), harness()]),
        Workload(
            "50 MB on one line",
            large_case(fifty, r"tr '\n' ' ' <1.out >1.in && cp 1.in 1.out"),
            [floor(cat), harness(program=cat)],
        ),
        Workload("500 MB, right", large_case(10 * fifty), [floor(), harness()], rounds=5),
        Workload(
            "stress, 1,000 runs",
            small_cases(3000),
            [Contender("floor, 3,000 spawns", floor().command), Contender("harness", stress)],
            rounds=5,
        ),
        Workload(
            "a million queries",
            million_queries,
            [
                Contender("main.rs", [SOLUTION], stdin="cases/1.in"),
                Contender("C++ table", ["./table"], stdin="cases/1.in"),
            ],
            rounds=21,
        ),
    ]


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    words = sys.argv[1:] or [""]
    print("| Work | Contender | Time | Ratio | Peak memory |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HARNESS_CACHE_DIR"] = f"{folder}/cache"
        for workload in workloads():
            if any(word in workload.title for word in words):
                print("\n".join(measure(workload)), flush=True)


if __name__ == "__main__":
    main()
