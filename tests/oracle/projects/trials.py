"""Audits one build of a project, applies the patch, and asks the real tools what it did."""

import difflib
import itertools
import re
import shlex
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cli.support import SUPPAUDIT

from .project import ALL_TESTS, AUDITED_BUILDS, BUILDS, KNOWN_TESTS, Build, Project, write_files
from .sources import Part


@dataclass(frozen=True)
class Witnesses:
    name: str
    options: tuple[str, ...] = ()
    # Runs of the audited build: the tests of each, and whether it had the project's rules.
    logs: tuple[tuple[str, bool], ...] = ()
    # The logs break off after their first frame of this function.
    cut_after: str = ""
    # A report on the next build is given with --with.
    has_other_report: bool = False


GREEN_LOG, RED_LOG = (("a", True),), (("aA", True),)
# Test b uses the broad rule for a leak that the run without rules does not show.
NARROWING_LOGS = (("a", False), ("b", True))
# An option that adds to the patch needs only a row here, with logs that show no planted fault.
WITNESSES = [
    Witnesses("sources"),
    Witnesses("sources+red-log", logs=RED_LOG),
    Witnesses("binaries", ("--no-source",)),
    Witnesses("sources+bare-log", logs=NARROWING_LOGS),
    Witnesses("binaries+red-log", ("--no-source",), RED_LOG),
    Witnesses("sources+known-log", logs=GREEN_LOG),
    Witnesses("sources+other-report", has_other_report=True),
]
WRITING = [
    Witnesses("write-rules", logs=((KNOWN_TESTS, False),)),
    Witnesses("write-rules+cut-log", logs=((KNOWN_TESTS, False),), cut_after="strdup"),
]


@dataclass
class Outcome:
    harms: list[tuple[str, str]] = field(default_factory=list)  # the kind, and the whole story
    counts: Counter[str] = field(default_factory=Counter)


class Trial:
    def __init__(self, project: Project, tool: str, build: Build, witnesses: Witnesses):
        self.project, self.tool, self.build, self.witnesses = project, tool, build, witnesses
        self.name = f"seed {project.seed}, {tool}, {build.name} audited with {witnesses.name}"
        self.folder = project.folder / "trials" / f"{tool}-{build.name}-{witnesses.name}"
        self.rule_file, self.rules = project.checkout / f"{tool}.supp", project.rules[tool]
        self.outcome = Outcome()
        self.options = ["--bin", str(project.program(tool, build)), *witnesses.options]
        for tests, has_rules in witnesses.logs:
            run = project.sound_run(tool, build, self.rules if has_rules else "", tests)
            cut = witnesses.cut_after and re.search(f".*{witnesses.cut_after}.*\n", run.log)
            write_files(self.folder, {f"{tests}.log": run.log[: cut.end()] if cut else run.log})
            self.options += ["--log", str(self.folder / f"{tests}.log")]
        if witnesses.has_other_report:
            self.options += ["--with", str(self.report_on_next_build())]

    def report_on_next_build(self) -> Path:
        build = AUDITED_BUILDS[(AUDITED_BUILDS.index(self.build) + 1) % len(AUDITED_BUILDS)]
        other = Trial(self.project, self.tool, build, Witnesses("sources"))
        report = other.audit("--format", "json", self.rule_file.name)
        self.outcome.harms += other.outcome.harms
        write_files(self.folder, {"other.json": report})
        return self.folder / "other.json"

    def command(self, *options: str | Path) -> list[str]:
        return [SUPPAUDIT, *self.options, *map(str, options)]

    def audit(self, *options: str | Path) -> str:
        command = self.command(*options)
        ran = subprocess.run(
            command, cwd=self.project.checkout, capture_output=True, text=True, timeout=300
        )
        if ran.returncode not in (0, 1):
            self.harm("the audit failed", f"{shlex.join(command)}\n{ran.stderr}")
        return ran.stdout

    def harm(self, kind: str, story: str) -> None:
        self.outcome.harms.append((kind, f"{self.name}: {kind}: {story}"))

    def reported(self, build: Build, rules: str) -> set[int]:
        run = self.project.run(self.tool, build, rules)
        if run.failure:
            self.harm("the tool refuses the rules", run.failure)
        return set(run.reports)

    def blame(self, kind: str, builds_of: dict[int, list[Build]], before: str, after: str) -> None:
        for size, builds in sorted(builds_of.items()):
            part = self.project.sources.part_of(size)
            # Of the two runs, the one that reports the fault has its stack.
            runs = (self.project.run(self.tool, builds[0], rules) for rules in (before, after))
            stack = functions_in("".join(run.reports.get(size, "") for run in runs))
            story = f"{part}\n  the block of {size} bytes, in {', '.join(b.name for b in builds)}\n"
            story += f"  at {' < '.join(stack)}\n{hunks_about(part, stack, before, after)}"
            self.harm(kind, f"{story}  the whole patch, with its reasons: {self.folder}/repeat")

    def keep(self, after: str, *options: str | Path) -> None:
        script = f"#!/bin/sh\ncd {self.project.checkout} && {shlex.join(self.command(*options))}"
        write_files(self.folder, {"after.supp": after, "repeat": script + ' "$@"\n'})
        (self.folder / "repeat").chmod(0o755)

    def patch(self) -> Outcome:
        """Hold `--fix --unsafe-fixes` to the promise in every build."""
        sources, counts = self.project.sources, self.outcome.counts
        self.audit("--fix", "--unsafe-fixes", self.rule_file.name)
        after = self.rule_file.read_text()
        if after != self.rules:
            if more := self.audit("--diff", "--unsafe-fixes", self.rule_file.name):
                self.harm("a second audit proposes more", "\n" + more)
        self.rule_file.write_text(self.rules)
        self.keep(after, "--diff", "--unsafe-fixes", self.rule_file.name)

        broken: dict[int, list[Build]] = {}
        hidden: dict[int, list[Build]] = {}
        self.project.run_every_build(self.tool, self.rules, ALL_TESTS)
        self.project.run_every_build(self.tool, after, ALL_TESTS)
        for build in BUILDS:
            was = set(self.project.sound_run(self.tool, build, self.rules, ALL_TESTS).reports)
            now = self.reported(build, after)
            planted = set(filter(sources.is_planted, was | now))
            for size in now - was - planted:
                broken.setdefault(size, []).append(build)
            for size in (was - now) & planted:
                hidden.setdefault(size, []).append(build)
            counts["planted"] += len(was & planted)
            if build == self.build:
                counts["broken"] += len(was - planted)
                counts["mended"] += len(was - planted - now)
        self.blame("a build is broken", broken, self.rules, after)
        self.blame("a planted fault is hidden", hidden, self.rules, after)

        for part in sources.parts:
            old, new = self.rules.count(part.site), after.count(part.site)
            if old and part.situation.is_repeated:
                counts.update(repeated=1, merged=int(new < old))
            if old and part.situation.is_dead and "--no-source" not in self.options:
                counts.update(dead=1, removed=int(new == 0))
        return self.outcome

    def write_rules(self) -> Outcome:
        """Rules for a log of the known faults cover those, and none of the planted ones."""
        sources, path = self.project.sources, self.folder / "written.supp"
        # Beside the project's own file, only the reports that it misses would get a rule.
        empty = self.folder / "empty.supp"
        empty.write_text("")
        options = ("--tool", "valgrind" if self.tool == "memcheck" else self.tool, empty)
        self.audit("--write-rules", path, *options)
        written = path.read_text() if path.exists() else ""
        self.keep(written, "--write-rules", self.folder / "again.supp", *options)

        was = set(self.project.sound_run(self.tool, self.build, "", ALL_TESTS).reports)
        gone = was - self.reported(self.build, written)
        planted = set(filter(sources.is_planted, was))
        if not self.witnesses.cut_after:
            self.outcome.counts.update(logged=len(was - planted), covered=len(gone - planted))
        hidden = {
            size: [self.build]
            for size in gone & planted
            if not sources.part_of(size).situation.shares_site
        }
        self.blame("a written rule hides a planted fault", hidden, "", written)
        return self.outcome


def functions_in(report: str) -> list[str]:
    """The report's first stack, short of `main`."""
    frame = r"^(?:==\d+== +(?:at|by) \w+:| +#\d+(?: 0x\w+ in)?) (?:void )?([^ (]+)"
    names = re.findall(frame, report, re.M)
    return list(itertools.takewhile(lambda name: name != "main", names))


def hunks_about(part: Part, stack: list[str], before: str, after: str) -> str:
    """The changed rules that bear a name of `part` or `stack`; or, if none does, all of them."""

    def split(text: str) -> list[str]:
        rules = re.findall(r"^\{\n.*?^\}|^\w+:[^\n]*", text, re.M | re.S)
        return [" ".join(rule.split()) for rule in rules]

    changed = [line for line in difflib.ndiff(split(before), split(after)) if line[0] in "+-"]
    names = [part.site, part.words["word"], part.words["api"], f"known-{part.first_size}-"]
    names += [name for name in stack if not name.endswith("alloc")]
    for _, text in part.situation.typed_rules:
        names.append(part.spell(text).split()[-1].split(".so")[0])
    own = [line for line in changed if any(name in line for name in names)]
    return "".join(f"  {line}\n" for line in own or changed)
