#!/usr/bin/env python3
"""Times the harness beside a compiler, a shell loop and `oj`, and prints a Markdown table.

    scripts/benchmark.py [WORD]...      only the workloads whose title has one of the words

Needs Linux, g++, a JDK, GNU time, /usr/bin/python3, and crates.io for proconio. `oj` and pyenv take part if they are
on PATH, and ac-library if it is on CPLUS_INCLUDE_PATH. The contenders of a workload take turns, and each figure is a
median, which leaves out the first, cold round.
It takes about a quarter of an hour, and twice that with `oj`.
"""

import fcntl
import os
import random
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
SOLUTION = BUILT / "examples/solution"
BFS = BUILT / "examples/bfs"
SOURCE = ROOT / "solution/main.rs"
JOBS = "2"
BYTES_PER_ANSWER = 43
# With this, `python3` is the system's own, and not the slow shim of a version manager.
SYSTEM_PATH = f"PATH=/usr/bin:{os.environ['PATH']}"

# Like every other contender, the shell gets two jobs: one loop for the odd numbers, and one for the even.
IN_HALVES = "half 1 & half 0 && wait $!"
SHELL_LOOP = (
    'all=(cases/*.in); half() { for ((i = $1; i < ${#all[@]}; i += 2)); do'
    f' "$0" <"${{all[i]}}" | cmp -s - "${{all[i]%.in}}.out" || return 1; done; }}; {IN_HALVES}'
)
# Solutions that are saved again and again. Each adds the two numbers on every line.
CPP_SUMS = r"""
using namespace std;
int main() {
    vector<long long> sums;
    for (long long a, b; cin >> a >> b;) sums.push_back(a + b);
    for (long long sum : sums) cout << sum << '\n';
}
"""
EVERY_HEADER = "#include <bits/stdc++.h>"
HEADERS_BY_NAME = "algorithm cmath cstdio cstring deque iomanip iostream map numeric queue set string vector"
OTHER_PREAMBLES = {
    "a pragma first": f'#pragma GCC optimize("O3,unroll-loops")\n{EVERY_HEADER}',
    "`#ifdef LOCAL … #else`": f'#ifdef LOCAL\n#include "debug.h"\n#else\n{EVERY_HEADER}\n#endif',
    "13 headers by name": "\n".join(f"#include <{name}>" for name in HEADERS_BY_NAME.split()),
}
if any(Path(folder, "atcoder/all").exists() for folder in os.environ.get("CPLUS_INCLUDE_PATH", "").split(":")):
    OTHER_PREAMBLES["`atcoder/all`"] = f"{EVERY_HEADER}\nusing namespace std;\n#include <atcoder/all>"
    OTHER_PREAMBLES["`atcoder/modint`"] = f"{EVERY_HEADER}\nusing namespace std;\n#include <atcoder/modint>"
RUST_SUMS = """
fn main() {
    for line in std::io::stdin().lines() {
        println!("{}", line.unwrap().split(' ').map(|word| word.parse::<i64>().unwrap()).sum::<i64>());
    }
}
"""
PROCONIO_SUMS = """
use proconio::input;
fn main() {
    input! { pairs: [(i64, i64); 2] }
    for (a, b) in pairs {
        println!("{}", a + b);
    }
}
"""
JAVA_SUMS = """
public class Main {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        while (in.hasNextLong()) System.out.println(in.nextLong() + in.nextLong());
    }
}
"""
PYTHON_SUMS = """
import sys
for line in sys.stdin:
    print(sum(map(int, line.split())))
"""
PROCONIO_PACKAGE = """
[package]
name = "crates"
edition = "2024"

[dependencies]
proconio = { version = "=0.5.0", features = ["derive"] }
"""
# The two sides of an interactive problem. A question of 0 ends the talk.
ASKER = r"""
#include <stdio.h>
int main(void) {
    for (int question = 50000, reply; question > 0; question--) {
        printf("%d\n", question);
        fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != question + 1) return 1;
    }
    puts("0");
}
"""
REPLIER = r"""
#include <stdio.h>
int main(void) {
    int question = -1;
    while (scanf("%d", &question) == 1 && question != 0) {
        printf("%d\n", question + 1);
        fflush(stdout);
    }
    return question != 0;
}
"""
BARE_PIPES = "set -o pipefail; ./replier <questions | ./asker >questions"
SQUARES = [file + rank for file in "abcdefgh" for rank in "12345678"]
KNIGHT_SHAPE = "tests until end; from to = [a-h][1-8]"
GENERATOR = r"""
#include <cstdio>
#include <cstdlib>
int main(int, char **words) {
    srand(atoi(words[1]));
    for (int lines = 1 + rand() % 50; lines--;)
        printf("%c%d %c%d\n", 'a' + rand() % 8, 1 + rand() % 8, 'a' + rand() % 8, 1 + rand() % 8);
}
"""
# The largest sum of a non-empty range of a list, with a brute force and a generator as people write them.
RANGE_SHAPE = "n = 1..8; a[n] = -9..9"
RANGE_SOLUTION = r"""
#include <algorithm>
#include <cstdio>
int main() {
    int n, value, sum = 0, best = -100;
    for (scanf("%d", &n); n-- && scanf("%d", &value);) best = std::max(best, sum = std::max(sum, 0) + value);
    printf("%d\n", best);
}
"""
RANGE_REFERENCE = """
n = int(input())
a = list(map(int, input().split()))
print(max(sum(a[start:end]) for start in range(n) for end in range(start + 1, n + 1)))
"""
RANGE_GENERATOR = """
import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(1, 8)
print(n)
print(*(random.randint(-9, 9) for _ in range(n)))
"""

Command = list[str | Path]


@dataclass
class Contender:
    name: str
    command: Command
    # A source that is changed before each run, as by an editor.
    saved: str | None = None
    # Whether that moves its preamble, so that nothing which was precompiled serves it.
    is_new: bool = False
    status: int = 0
    # The highest ratio that we aim for.
    goal: float | None = None


@dataclass
class Workload:
    title: str
    prepare: Callable[[], None]
    # Ratios are to the first of these.
    contenders: list[Contender]
    rounds: int = 9


def wait_for_precompiling() -> None:
    """It goes on after the harness has ended, and would slow down the next contender."""
    turn = Path("cache/builds/precompiling")
    if turn.exists():
        with turn.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


def run(contender: Contender, wrapper: Command) -> float:
    """Gives the seconds that it took. A failure would make the time meaningless."""
    if contender.saved:
        source = Path(contender.saved)
        change = "// saved again\n"
        source.write_text(change + source.read_text() if contender.is_new else source.read_text() + change)
    wait_for_precompiling()
    started = time.perf_counter()
    command = wrapper + contender.command
    ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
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
    rounds = [[run(contender, []) for contender in workload.contenders] for _ in range(workload.rounds)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for index, (contender, median) in enumerate(zip(workload.contenders, medians, strict=True)):
        shown = f"{median:.2f} s" if median >= 1 else f"{median * 1000:.1f} ms"
        ratio = median / medians[0]
        goal = f"{contender.goal:.3g}×{', missed' if ratio > contender.goal else ''}" if contender.goal else ""
        cells = [workload.title if index == 0 else "", contender.name, shown, f"{ratio:.3g}×", goal]
        yield f"| {' | '.join(cells)} | {peak_mib(contender):.1f} MiB |"


def small_cases(count: int) -> Callable[[], None]:
    def prepare() -> None:
        for index in range(count):
            for extension in ("in", "out"):
                shutil.copy(ROOT / f"cases/sample.{extension}", f"cases/{index}.{extension}")

    return prepare


def large_case() -> None:
    pairs = [f"{start} {end}\n" for start in SQUARES for end in SQUARES]
    Path("cases/1.in").write_text("".join(random.Random(1).choices(pairs, k=50_000_000 // BYTES_PER_ANSWER)))
    subprocess.run(["sh", "-c", '"$0" <1.in >1.out', SOLUTION], cwd="cases", check=True)


def large_wrong_case() -> None:
    """Only the last line is wrong, so that `cmp` too has to read everything."""
    large_case()
    with open("cases/1.out", "r+b") as answer:
        answer.seek(-len("9 knight moves.\n"), os.SEEK_END)
        answer.write(b"9")


def stress_loop(generator: str, reference: str) -> Contender:
    script = (
        f"half() {{ for ((i = $1; i < 1000; i += 2)); do {generator} $i >in$1; ./mine <in$1 >out$1;"
        f" {reference} <in$1 | cmp -s - out$1 || return 1; done; }}; {IN_HALVES}"
    )
    return Contender("shell loop", ["env", SYSTEM_PATH, "bash", "-c", script])


def python_stress() -> None:
    compile_cpp(RANGE_SOLUTION, "mine")
    Path("mine.cpp").write_text(RANGE_SOLUTION)
    Path("brute.py").write_text(RANGE_REFERENCE)
    Path("gen.py").write_text(RANGE_GENERATOR)


def stress_by_hand() -> None:
    compile_cpp(GENERATOR, "gen")
    shutil.copy(SOLUTION, "mine")
    shutil.copy(BFS, "bfs")


def compile_cpp(source: str, program: str) -> None:
    subprocess.run(["g++", "-O2", "-x", "c++", "-", "-o", program], input=source, text=True, check=True)


def sums(file: str, source: str) -> Callable[[], None]:
    def prepare() -> None:
        Path(file).write_text(source)
        Path("cases/1.in").write_text("1 2\n3 4\n")
        Path("cases/1.out").write_text("3\n7\n")

    return prepare


def proconio_sums() -> None:
    sums("abc.rs", PROCONIO_SUMS)()
    os.makedirs("crates/src")
    Path("crates/src/lib.rs").touch()
    Path("crates/Cargo.toml").write_text(PROCONIO_PACKAGE)
    subprocess.run(["cargo", "build", "--quiet", "--release", "--target-dir", "."], cwd="crates", check=True)
    shutil.copy(next(Path("crates/release/deps").glob("libproconio-*.rlib")), "libproconio.rlib")


def conversation() -> None:
    compile_cpp(ASKER, "asker")
    compile_cpp(ASKER.replace("fflush(stdout);", ""), "forgetful")
    compile_cpp(REPLIER, "replier")
    if not os.path.exists("questions"):
        os.mkfifo("questions")
    Path("cases/1.in").write_text("1\n")


def save_to_verdict(title: str, prepare: Callable[[], None], by_hand: str, harness: Contender) -> Workload:
    """`by_hand` builds the saved file and runs it."""
    compiler = by_hand.split()[0]
    script = f"{by_hand} <cases/1.in | cmp - cases/1.out"
    baseline = Contender(f"{compiler}, then run", ["sh", "-c", script], saved=harness.saved)
    return Workload(f"save to verdict, {title}", prepare, [baseline, harness])


def after_save(file: str, *flags: str, goal: float | None = None) -> Contender:
    return Contender("harness", [HARNESS, file, *flags], saved=file, goal=goal)


def edit_loop() -> list[Workload]:
    gcc = "g++ -O2 -std=gnu++20 a.cpp -o a && ./a"
    rustc = "rustc --edition=2021 -O -Cstrip=debuginfo a.rs && ./a"
    crates = "-L crates/release/deps --extern proconio=libproconio.rlib"
    rustc_with_crates = f"rustc --edition=2024 -O -Cstrip=debuginfo {crates} abc.rs && ./abc"
    usual_cpp = sums("a.cpp", EVERY_HEADER + CPP_SUMS)
    first_save = Contender("harness", [HARNESS, "a.cpp"], saved="a.cpp", is_new=True)
    copy = Contender("harness copy", [HARNESS, "copy", "a.cpp", "--stdout"], saved="a.cpp", goal=0.7)
    return [
        save_to_verdict("C++ with `bits/stdc++.h`", usual_cpp, gcc, after_save("a.cpp", goal=0.18)),
        *(
            save_to_verdict(f"C++ with {name}", sums("a.cpp", preamble + CPP_SUMS), gcc, after_save("a.cpp"))
            for name, preamble in OTHER_PREAMBLES.items()
        ),
        save_to_verdict("C++, a new preamble", usual_cpp, gcc, first_save),
        save_to_verdict("C++, with the checks of `copy`", usual_cpp, gcc, copy),
        save_to_verdict("Rust", sums("a.rs", RUST_SUMS), rustc, after_save("a.rs")),
        save_to_verdict(
            "Rust with `proconio`", proconio_sums, rustc_with_crates, after_save("abc.rs", "--judge=atcoder", goal=1.1)
        ),
        save_to_verdict("Java", sums("Main.java", JAVA_SUMS), "javac Main.java && java Main", after_save("Main.java")),
    ]


def interaction() -> list[Workload]:
    pipes = Contender("bare pipes", ["bash", "-c", BARE_PIPES])
    flushing = Contender("harness", [HARNESS, "./asker", "--interactor=./replier", "--time-limit=10"], goal=1.2)
    limit = Contender("the time limit", ["sleep", "2"])
    command: Command = [HARNESS, "./forgetful", "--interactor=./replier", "--time-limit=2"]
    forgetful = Contender("harness", command, status=1, goal=0.25)
    return [
        Workload("50,000 questions and replies", conversation, [pipes, flushing]),
        Workload("a missing flush", conversation, [limit, forgetful], rounds=3),
    ]


def judges(status: int = 0, goal: float | None = None) -> list[Contender]:
    command: Command = [HARNESS, SOURCE, "--problem", ".", "--jobs", JOBS, "--time-limit", "10"]
    contenders = [
        Contender("shell loop", ["bash", "-c", SHELL_LOOP, SOLUTION], status=status),
        Contender("harness", command, status=status, goal=goal),
    ]
    if shutil.which("oj"):
        contenders.append(Contender("oj", ["oj", "test", "-c", SOLUTION, "-d", "cases", "-j", JOBS], status=status))
    return contenders


def judging() -> list[Workload]:
    workloads = [
        Workload("one small case", small_cases(1), judges(goal=1.5), rounds=31),
        Workload("2,000 small cases", small_cases(2000), judges(), rounds=5),
        Workload("50 MB of output", large_case, judges()),
        Workload("50 MB of wrong output", large_wrong_case, judges(status=1, goal=1.6)),
    ]
    if shutil.which("pyenv"):
        python = subprocess.check_output(["pyenv", "which", "python3"], text=True).strip()
        alone = Contender("Python alone", ["sh", "-c", 'exec "$0" a.py <cases/1.in', python])
        harness = Contender("harness", [HARNESS, "a.py"], goal=1.2)
        workloads.append(Workload("one case of Python under pyenv", sums("a.py", PYTHON_SUMS), [alone, harness], 31))
    return workloads


def stress_testing() -> list[Workload]:
    stress: Command = ["env", SYSTEM_PATH, HARNESS, "stress", "--problem", ".", "--runs", "1000", "--jobs", JOBS]
    compiled = [
        stress_loop("./gen", "./bfs"),
        Contender("harness", [*stress, SOURCE, "--reference", BFS, "--shape", KNIGHT_SHAPE]),
    ]
    stress += ["mine.cpp", "--reference", "brute.py"]
    in_python = [
        stress_loop("python3 gen.py", "python3 brute.py"),
        Contender("harness, with a shape", [*stress, "--shape", RANGE_SHAPE], goal=1 / 12),
        Contender("harness, with the generator", [*stress, "--generator", "gen.py"], goal=1 / 6),
    ]
    return [
        Workload("1,000 stress runs", stress_by_hand, compiled, rounds=5),
        Workload("1,000 stress runs with Python", python_stress, in_python, rounds=3),
    ]


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    words = sys.argv[1:] or [""]
    print("| Work | Contender | Time | Ratio | Goal | Peak memory |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HARNESS_CACHE_DIR"] = f"{folder}/cache"
        os.environ["HARNESS_CONFIG_DIR"] = f"{folder}/config"
        os.environ["HARNESS_DATA_DIR"] = f"{folder}/data"
        for workload in edit_loop() + interaction() + judging() + stress_testing():
            if any(word in workload.title for word in words):
                print("\n".join(measure(workload)), flush=True)
        wait_for_precompiling()


if __name__ == "__main__":
    main()
