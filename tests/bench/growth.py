"""How the cost grows from one size of input to ten times that, along each axis.

An axis makes its input in a folder, and returns the arguments that audit it from there.
The program is $SUPPAUDIT.
"""

import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from timing import in_turns

MOST_GROWTH = 20  # of CPU time, for ten times the input
LEAST_CPU_SECONDS = 0.05  # less is mostly start-up, and GNU time counts in hundredths
PRELUDE = "#include <stdlib.h>\nstatic void *volatile sink;\n"


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def build_library(folder: Path, functions: Iterable[str]) -> list[str]:
    write(folder / "depot.c", [PRELUDE, *functions])
    (folder / "lib").mkdir()
    subprocess.run(
        "gcc -g -shared -fPIC depot.c -o lib/libdepot.so".split(), cwd=folder, check=True
    )
    return ["--no-source", "--libs=lib"]


def callers(count: int) -> Iterable[str]:
    for n in range(count):
        yield f"void depot_take{n}(void) {{ sink = malloc({n}); }}"
        yield f"void depot_fill{n}(void) {{ depot_take{n}(); }}"


def leak(*functions: str) -> str:
    frames = "".join(f" fun:{name}\n" for name in ("malloc", *functions))
    return f"{{\n known\n Memcheck:Leak\n{frames}}}"


def rules(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", (leak(f"depot_take{n}", f"depot_fill{n}") for n in range(size)))
    return build_library(folder, callers(size))


def repairs(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", (leak(f"depot_take{n}.part.1", f"depot_fill{n}") for n in range(size)))
    return ["--diff", "--unsafe-fixes", *build_library(folder, callers(size))]


def waivers(folder: Path, size: int) -> list[str]:
    waiver = "# suppaudit: ignore=gone for the last release"
    write(folder / "a.supp", (f"{waiver}\nleak:^depot_old{n}$" for n in range(size)))
    return build_library(folder, callers(20))


def inlining(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", [leak("depot_touch")])
    touch = "static inline __attribute__((always_inline)) void depot_touch(void) { sink = 0; }"
    hosts = (f"void depot_host{n}(void) {{ depot_touch(); }}" for n in range(size))
    return build_library(folder, [touch, *callers(1), *hosts])


def objects(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", [leak("depot_take1", "depot_fill1"), leak("depot_old")])
    arguments = build_library(folder, callers(20))
    for n in range(size):
        shutil.copy(folder / "lib/libdepot.so", folder / f"lib/libcopy{n}.so")
    return arguments


def links(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", ["leak:^depot_take1$", "leak:libother.so"])
    arguments = build_library(folder, callers(20))
    (folder / "lib/real").mkdir()
    shutil.copy(folder / "lib/libdepot.so", folder / "lib/real")
    for n in range(size):
        (folder / f"lib/libalias{n}.so").symlink_to("libdepot.so")
        (folder / f"lib/alias{n}").symlink_to("real")
    return arguments


def reports(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", (f"leak:^depot_old{n}$" for n in range(2000)))
    audit = [
        os.environ["SUPPAUDIT"],
        "--no-config",
        "--output=json:0.json",
        *build_library(folder, callers(20)),
    ]
    subprocess.run([*audit, "a.supp"], cwd=folder, capture_output=True)
    for n in range(1, size):
        shutil.copy(folder / "0.json", folder / f"{n}.json")
    return ["--no-source", *(f"--with={n}.json" for n in range(size))]


def logs(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", (f"leak:^depot_fill{n}$" for n in range(100)))
    report = (
        "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
        "    #0 0x1000 in malloc (/lib/libasan.so.8+0x1000)\n"
        "    #1 0x2000 in depot_take{0} /src/depot.c:{0}:3\n"
        "    #2 0x3000 in depot_fill{0} /src/depot.c:{0}:3\n"
    )
    start = "==7==ERROR: LeakSanitizer: detected memory leaks\n"
    write(folder / "run.log", [start, *map(report.format, range(size))])
    return ["--no-source", "--log=run.log"]


def methods(folder: Path, size: int) -> list[str]:
    """Rules and reports for one method of many classes."""
    classes = [f"P{n}" for n in range(100000, 100000 + size)]
    write(folder / "a.supp", (leak(f"_ZN4tide7{name}3runEi") for name in classes))
    report = (
        "==1== 40 bytes in 1 blocks are definitely lost in loss record 1 of 9\n"
        "==1==    at 0x4841: malloc (vg_replace_malloc.c:381)\n"
        "==1==    by 0x1000: tide::{}::run(int) (p.cc:3)\n"
        "==1== "
    )
    write(folder / "run.log", map(report.format, classes))
    return ["--no-source", "--log=run.log"]


def stacks(folder: Path, size: int) -> list[str]:
    """Generated rules and their reports, whose stacks are made of the same few functions."""
    pick = random.Random(size).randrange
    paths = [[f"depot_step{pick(10, 40)}" for _ in range(8)] for _ in range(size)]
    write(folder / "a.supp", (leak(*path) for path in paths))
    start = (
        "==1== 40 bytes in 1 blocks are definitely lost in loss record 1 of 9\n"
        "==1==    at 0x4841: malloc (vg_replace_malloc.c:381)\n"
    )
    frame = "==1==    by 0x1000: {} (depot.c:3)\n"
    write(folder / "run.log", (f"{start}{''.join(map(frame.format, p))}==1== " for p in paths))
    return ["--no-source", "--log=run.log"]


def faults(folder: Path, size: int) -> list[str]:
    """One wrong path on many lines of a script."""
    write(folder / "a.supp", [leak("depot_take1")])
    test = "add_test(NAME t{0} COMMAND valgrind --suppressions=a.supp app {0})"
    write(folder / "CMakeLists.txt", ["project(depot)", *map(test.format, range(size))])
    return ["--no-source", "CMakeLists.txt"]


def tests(folder: Path, size: int) -> list[str]:
    """A correct CMakeLists.txt that gives the rules to each of many tests."""
    write(folder / "a.supp", ["leak:depot_take1"])
    test = (
        "add_test(NAME t{0} COMMAND app {0})\n"
        "set_tests_properties(t{0} PROPERTIES ENVIRONMENT"
        ' "LSAN_OPTIONS=suppressions=${{CMAKE_SOURCE_DIR}}/a.supp")'
    )
    write(folder / "CMakeLists.txt", ["project(depot)", *map(test.format, range(size))])
    return ["--no-source", "CMakeLists.txt"]


def classes(folder: Path, size: int) -> list[str]:
    """Rules for one method of many classes that only the sources have."""
    write(folder / "a.supp", (f"leak:tide::Pool{n}::run" for n in range(size)))
    pool = "class Pool{0} {{ void run(); }};\nvoid Pool{0}::run() {{ next.run(); }}"
    write(folder / "src/pools.cc", ["namespace tide {", *map(pool.format, range(size)), "}"])
    return ["--source=src", build_library(folder, callers(20))[-1]]


def scopes(folder: Path, size: int) -> list[str]:
    """Rules for one class and method of many namespaces, and for one file of many folders."""
    patterns = "leak:tide::v{0}::Pool::run\nleak:src/old{0}/pool.cc"
    write(folder / "a.supp", map(patterns.format, range(size)))
    for n in range(size):
        pool = f"namespace tide::v{n} {{ struct Pool {{ void run() {{}} }}; }}"
        write(folder / f"src/new{n}/pool.cc", [pool])
    return ["--source=src", build_library(folder, callers(20))[-1]]


def macros(folder: Path, size: int) -> list[str]:
    """One argument of a macro, in which many missing names end."""
    write(folder / "a.supp", (f"leak:old{n}_init" for n in range(size)))
    write(folder / "src/modules.c", (f"MODULE(new{n}, init)" for n in range(size)))
    return ["--source=src", build_library(folder, callers(20))[-1]]


def options(folder: Path, size: int) -> list[str]:
    """A list of options that grows by a line."""
    write(folder / "a.supp", [leak("depot_take1")])
    lines = ["OPTIONS += --suppressions=a.supp"] * size
    write(folder / "Makefile", [*lines, "check:", "\tvalgrind $(OPTIONS) ./app"])
    return ["--no-source", "Makefile"]


def sources(folder: Path, size: int) -> list[str]:
    write(folder / "a.supp", (f"leak:^depot_part{n}_old3$" for n in range(200)))
    for n in range(size):
        functions = (f"int depot_part{n}_step{step}(int x) {{ return x; }}" for step in range(100))
        write(folder / f"src/{n // 100}/{n}.c", functions)
    return ["--source=src", build_library(folder, callers(20))[-1]]


AXES: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    axis.__name__: (axis, size)
    for axis, size in (
        (rules, 800),
        (repairs, 800),
        (waivers, 5000),
        (inlining, 2000),
        (objects, 400),
        (links, 4000),
        (reports, 5),
        (logs, 10000),
        (methods, 2000),
        (stacks, 2000),
        (faults, 300),
        (tests, 2000),
        (classes, 2000),
        (scopes, 1000),
        (macros, 2000),
        (options, 50),
        (sources, 500),
    )
}


def grows_gently(name: str, turns: int) -> bool:
    axis, small = AXES[name]
    samples = []
    for size in (small, small * 10):
        with tempfile.TemporaryDirectory() as scratch:
            command = [os.environ["SUPPAUDIT"], "--no-config", *axis(Path(scratch), size), "a.supp"]
            samples += in_turns([command], turns, Path(scratch))
        print(f"{name:9} {size:7} {samples[-1]}", flush=True)
    growth = samples[1].cpu_seconds / max(samples[0].cpu_seconds, LEAST_CPU_SECONDS)
    print(
        f"{'':17} CPU time x{growth:.1f}, memory x{samples[1].megabytes / samples[0].megabytes:.1f}"
    )
    return growth <= MOST_GROWTH
