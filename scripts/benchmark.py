#!/usr/bin/env python3
"""Times the harness beside a compiler, a bare loop, a shell loop and `oj`, and prints Markdown tables.

    scripts/benchmark.py [WORD]...      only the workloads whose title has one of the words

Needs Linux, g++, a JDK, GNU time, and crates.io for proconio. `oj` takes part if it is on PATH. The
contenders of a workload take turns, and each figure is a median, which leaves out the first, cold round.
It takes about twenty minutes and 1 GB of disk.
"""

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
FLOOR, SOLUTION, BFS = (BUILT / "examples" / name for name in ("floor", "solution", "bfs"))
SOURCE = ROOT / "solution/main.rs"
JOBS = "2"
BYTES_PER_ANSWER = 43

SHELL_LOOP = 'for i in cases/*.in; do "$0" <"$i" | cmp -s - "${i%.in}.out" || exit 1; done'
# Solutions that are saved again and again. Each adds the two numbers on every line.
CPP_SUMS = r"""
#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> sums;
    for (long long a, b; cin >> a >> b;) sums.push_back(a + b);
    for (long long sum : sums) cout << sum << '\n';
}
"""
LIST_SUMS = r"""
#include <stdio.h>
int main() {
    int tests, n, value;
    for (scanf("%d", &tests); tests-- && scanf("%d", &n) == 1;) {
        int sum = 0;
        while (n-- && scanf("%d", &value) == 1) sum += value;
        printf("%d\n", sum);
    }
}
"""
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
GENERATOR = f"""
import random, sys
random.seed(sys.argv[1])
for _ in range(random.randint(1, 50)):
    print(*random.choices({SQUARES}, k=2))
"""
STRESS_LOOP = 'for i in {1..1000}; do "$2" gen.py $i >in; "$0" <in >out; "$1" <in >ans; cmp -s out ans || exit 1; done'

Command = list[str | Path]


@dataclass
class Contender:
    name: str
    command: Command
    status: int = 0
    # A source that is changed before each run, as by an editor.
    saved: str | None = None


@dataclass
class Workload:
    title: str
    prepare: Callable[[], None]
    # Ratios are to the first of these.
    contenders: list[Contender]
    rounds: int = 9


def run(contender: Contender, wrapper: Command) -> float:
    """Gives the seconds that it took. A wrong exit status would make the time meaningless."""
    if contender.saved:
        with open(contender.saved, "a") as source:
            source.write("// saved again\n")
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
        pairs = [f"{start} {end}\n" for start in SQUARES for end in SQUARES]
        Path("cases/1.in").write_text("".join(random.Random(1).choices(pairs, k=queries)))
        subprocess.run(["sh", "-c", f'"$0" <1.in >1.out && {then}', SOLUTION], cwd="cases", check=True)

    return prepare


def generator_and_spawns() -> None:
    Path("gen.py").write_text(GENERATOR)
    small_cases(2000)()


def many_tests() -> None:
    """Each test is a list, and its answer the sum. In `wrong/`, one answer is altered."""
    chance = random.Random(1)
    lists = [chance.choices(range(100), k=chance.randint(1, 20)) for _ in range(10_000)]
    text = f"{len(lists)}\n" + "".join(f"{len(values)}\n{' '.join(map(str, values))}\n" for values in lists)
    os.makedirs("wrong", exist_ok=True)
    for folder, altered in (("cases", None), ("wrong", 7000)):
        Path(folder, "1.in").write_text(text)
        answers = (sum(values) + (index == altered) for index, values in enumerate(lists))
        Path(folder, "1.out").write_text("".join(f"{answer}\n" for answer in answers))
    compile_cpp(LIST_SUMS, "sums")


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
    compile_cpp(REPLIER, "replier")
    os.mkfifo("questions")
    Path("cases/1.in").write_text("1\n")


def save_to_verdict(title: str, prepare: Callable[[], None], file: str, by_hand: str, *flags: str) -> Workload:
    """`by_hand` builds the file and runs it."""
    compiler = by_hand.split()[0]
    script = f"{by_hand} <cases/1.in | cmp - cases/1.out"
    baseline = Contender(f"{compiler}, then run", ["sh", "-c", script], saved=file)
    harness = Contender("harness", [HARNESS, file, *flags], saved=file)
    return Workload(f"save to verdict, {title}", prepare, [baseline, harness])


def edit_loop() -> list[Workload]:
    gcc = "g++ -O2 -std=gnu++20 a.cpp -o a && ./a"
    rustc = "rustc --edition=2021 -O -Cstrip=debuginfo a.rs && ./a"
    javac = "javac Main.java && java Main"
    crates = "-L crates/release/deps --extern proconio=libproconio.rlib"
    rustc_with_crates = f"rustc --edition=2024 -O -Cstrip=debuginfo {crates} abc.rs && ./abc"
    pipes = Contender("bare pipes", ["bash", "-c", BARE_PIPES])
    interactive = Contender("harness", [HARNESS, "./asker", "--interactor", "./replier", "--time-limit", "10"])
    return [
        save_to_verdict("C++ with `bits/stdc++.h`", sums("a.cpp", CPP_SUMS), "a.cpp", gcc),
        save_to_verdict("Rust", sums("a.rs", RUST_SUMS), "a.rs", rustc),
        save_to_verdict("Rust with `proconio`", proconio_sums, "abc.rs", rustc_with_crates, "--judge", "atcoder"),
        save_to_verdict("Java", sums("Main.java", JAVA_SUMS), "Main.java", javac),
        Workload("50,000 questions and replies", conversation, [pipes, interactive]),
    ]


def judging() -> list[Workload]:
    def harness(*flags: str, program: Path | str = SOURCE, status: int = 0) -> Contender:
        return Contender("harness", [HARNESS, program, "--jobs", JOBS, "--time-limit", "10", *flags], status)

    def floor(program: Path | str = SOLUTION, status: int = 0) -> Contender:
        return Contender("floor", [FLOOR, program, "cases", JOBS], status)

    shell = Contender("shell loop", ["bash", "-c", SHELL_LOOP, SOLUTION])
    oj = [Contender("oj", ["oj", "test", "-c", SOLUTION, "-d", "cases", "-j", JOBS])] if shutil.which("oj") else []
    fifty = 50_000_000 // BYTES_PER_ANSWER
    cat = shutil.which("cat") or "cat"
    return [
        Workload("one small case", small_cases(1), [shell, floor(), harness()], rounds=301),
        Workload("one small case, with oj", small_cases(1), [shell, *oj]),
        Workload("2,000 small cases", small_cases(2000), [floor(), harness()], rounds=11),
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
    ]


def shapes() -> list[Workload]:
    stress: Command = [HARNESS, "stress", SOURCE, "--reference", BFS, "--cases", "none", "--jobs", JOBS]
    floor = Contender("floor, 2,000 spawns", [FLOOR, SOLUTION, "cases", JOBS])
    loop = Contender("shell loop, Python generator", ["bash", "-c", STRESS_LOOP, SOLUTION, BFS, sys.executable])
    largest: Command = [HARNESS, "stress", shutil.which("true") or "true", "--max", "--cases", "none", "--shape"]
    wrong: Command = [HARNESS, "./sums", "--cases", "wrong"]
    lists = "tests 1..1e4; n = 1..20; a[n] = 0..99"
    return [
        Workload(
            "stress, 1,000 runs",
            generator_and_spawns,
            [floor, Contender("harness, from a shape", [*stress, "--shape", KNIGHT_SHAPE]), loop],
            rounds=3,
        ),
        Workload(
            "`--max`, 9 inputs of 10⁶ numbers made",
            small_cases(0),
            [
                Contender("any values", [*largest, "a[1e6] = 1..1e9"]),
                Contender("a permutation", [*largest, "a[1e6] = 1..1e6 distinct"]),
            ],
        ),
        Workload(
            "10,000 tests in one case",
            many_tests,
            [
                Contender("all pass", [HARNESS, "./sums"]),
                Contender("one is found, by a shape", [*wrong, "--shape", lists], status=1),
                Contender("one is found, by a guess", wrong, status=1),
            ],
        ),
    ]


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    words = sys.argv[1:] or [""]
    print("| Work | Contender | Time | Ratio | Peak memory |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HARNESS_CACHE_DIR"] = f"{folder}/cache"
        os.environ["HARNESS_CONFIG_DIR"] = f"{folder}/config"
        for workload in edit_loop() + judging() + shapes():
            if any(word in workload.title for word in words):
                print("\n".join(measure(workload)), flush=True)


if __name__ == "__main__":
    main()
