"""Runs a real tool, and reads from its log which faults it reported."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

VALGRIND = os.environ.get("VALGRIND", "valgrind")
# For each tool: the program that it runs, what begins a report, and the size that tells the fault.
PROGRAM_OF = {"memcheck": "memory", "lsan": "memory-lsan", "tsan": "threads"}
REPORT = {
    "memcheck": r"(?=^==\d+== (?:Invalid |\S+ bytes in \S+ blocks are))",
    "lsan": r"(?=^Direct leak)",
    "tsan": r"(?=^WARNING: ThreadSanitizer)",
}
SIZE = {
    "memcheck": r"(?:after a block of size |== (?=\d+ bytes in 1 blocks are definitely))(\d+)",
    "lsan": r"Direct leak of (\d+) byte\(s\) in 1 obj",
    "tsan": r"Location is heap block of size (\d+)",
}


@dataclass(frozen=True)
class Run:
    log: str
    reports: dict[int, str]  # by the size of the fault's block
    failure: str  # why the tool did not run the program to its end, or empty


def reports_in(tool: str, log: str) -> dict[int, str]:
    """The reports, by the size of the fault's block."""
    reports = re.split(REPORT[tool], log, flags=re.M)
    return {int(size[1]): each for each in reports if (size := re.search(SIZE[tool], each))}


def run(tool: str, program: Path, tests: str, rules: Path, libraries: Path) -> Run:
    command = [str(program), tests]
    if tool == "memcheck":
        options = "-s --leak-check=full --gen-suppressions=all --vgdb=no".split()
        command = [VALGRIND, *options, f"--suppressions={rules}", *command]
    else:
        command = ["setarch", "-R", *command]
    shared = f"suppressions={rules}:exitcode=0:print_suppressions=1"
    ran = subprocess.run(
        command,
        env={
            "PATH": os.environ["PATH"],
            "LD_LIBRARY_PATH": str(libraries),
            "LSAN_OPTIONS": f"{shared}:use_stacks=0:use_registers=0:fast_unwind_on_malloc=0",
            "TSAN_OPTIONS": f"{shared}:atexit_sleep_ms=0",
        },
        capture_output=True,
        text=True,
        timeout=300,
    )
    # With exitcode=0 a sanitizer that gives up also ends with 0.
    gave_up = re.search(r"FATAL|failed to (parse|read)|fatal error|DEADLYSIGNAL", ran.stderr)
    failure = f"status {ran.returncode}: {ran.stderr[-1000:]}" if ran.returncode or gave_up else ""
    return Run(ran.stderr, reports_in(tool, ran.stderr), failure)
