"""Makes a project's rule files from real reports, trimmed as people trim them."""

import random
import re

from cli.support import valgrind_rule

from .sources import Part, Sources
from .tools import Run

TYPES = {"lsan": "leak", "tsan": "race"}


def place_of(word: str, frames: list[str]) -> int:
    for index, frame in enumerate(frames):
        if word in frame:
            return index
    raise LookupError(f"no {word} in {frames}")


def trimmed_block(part: Part, report: str, style: str) -> tuple[str, ...]:
    """The lines of --gen-suppressions' block from its kind on."""
    lines = re.search(r"^\{\n.*?\n(.*?)^\}", report, re.M | re.S)[1].strip().split("\n   ")
    first = next(index for index, line in enumerate(lines) if line.startswith(("fun:", "obj:")))
    if style == "whole":
        return tuple(lines)
    # After LTO an inlined site may show only as UnknownInlinedFun.
    has_site = any(part.site in line for line in lines)
    if style == "to the caller" or part.situation.names_caller or not has_site:
        return tuple(lines[: place_of(part.words["api"], lines) + 1])
    site = place_of(part.site, lines)
    if style == "dots" and site > first:
        return (*lines[: first + 1], "...", lines[site])
    return (lines[0], *lines[first : site + 1])


def pattern(part: Part, report: str, style: str) -> str:
    names = re.findall(r"^ +#\d+ (?:0x\w+ in )?(.*?) \(?/", report, re.M)
    has_site = any(part.site in name for name in names)
    name = names[place_of(part.site if has_site else part.words["api"], names)]
    if style == "dots":
        return name.split("(")[0]
    return f"^{name}$" if style == "whole" or "(" not in name else name


def rules_for(part: Part, tool: str, reports: list[str], chance: random.Random) -> list[str]:
    style = chance.choice(("whole", "to the caller", "to the site", "to the site", "dots"))
    typed = [part.spell(text) for owner, text in part.situation.typed_rules if owner == tool]
    if part.kind != "leak" and tool == "lsan" or (part.kind == "race") != (tool == "tsan"):
        return []
    if tool != "memcheck":
        patterns = typed or sorted({pattern(part, report, style) for report in reports})
        return [f"{TYPES[tool]}:{each}\n" for each in patterns]
    blocks = [("Memcheck:Leak", *text.split()) for text in typed]
    blocks = blocks or sorted({trimmed_block(part, report, style) for report in reports})
    return [
        valgrind_rule(*lines, kind=kind, name=f"known-{part.first_size}-{number}")
        for number, (kind, *lines) in enumerate(blocks, 1)
    ]


def rule_file(sources: Sources, tool: str, runs: list[Run], chance: random.Random) -> str:
    """Rules for every report of `runs`, which are those of all the builds."""
    rules, repeats = [], []
    for part in sources.parts:
        reports = [
            report
            for run in runs
            for size, report in run.reports.items()
            if sources.part_of(size) is part
        ]
        own = rules_for(part, tool, reports, chance)
        rules += own
        repeats += own if part.situation.is_repeated else []
    return "".join(dict.fromkeys(rules)) + "".join(repeats)
