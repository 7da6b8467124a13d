"""An audit of a checkout with nothing built, beside `git log -S` for each name that it lacks."""

import re
import subprocess
from pathlib import Path

from timing import in_turns, measure

MOST_SHARE = 0.2


def missing_names(checkout: Path, files: list[Path]) -> list[str]:
    text = "".join(file.read_text(errors="replace") for file in files)
    names = sorted(set(re.findall(r"^\s*(?!obj|src)[a-z_]+:\W?(\w+)\W?$", text, re.M)))
    search = ["git", "grep", "-ohwF", *(f"-e{name}" for name in names)]
    search += ["--", "*.[ch]", "*.[ch]pp", "*.cc"]
    present = subprocess.run(search, cwd=checkout, capture_output=True, text=True).stdout.split()
    return sorted(set(names) - set(present))


def beats_pickaxe(auditor: str, checkout: Path, files: list[Path], turns: int) -> bool:
    names = missing_names(checkout, files)
    if not names:
        raise SystemExit(f"{checkout} has every name of the rules")
    (audit,) = in_turns([[auditor, "--no-config", *map(str, files)]], turns, checkout)
    # Each of these takes long enough to be timed once.
    pickaxe = sum(measure(["git", "log", f"-S{name}"], checkout).seconds for name in names)
    print(f"{checkout}: {len(names)} missing names")
    print(f"  suppaudit  {audit}\n  git log -S {pickaxe * 1000:6.0f} ms")
    print(f"  the audit takes {audit.seconds / pickaxe:.3f} of the time")
    return audit.seconds <= MOST_SHARE * pickaxe
