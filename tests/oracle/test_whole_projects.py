"""A patch from one build breaks no other build, and hides no new fault: on generated projects.

$PROJECT_SEEDS chooses the projects, as `7` or `0-19`; even ones are in C and odd ones in C++.
$PROJECT_TRIALS is the number of audits for each project and tool, up to 35.
$PROJECT_KEEP names a folder in which the files stay, each project in place of its earlier run.
"""

import os
import shutil
import sys
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .projects.project import AUDITED_BUILDS, Project
from .projects.tools import PROGRAM_OF
from .projects.trials import WITNESSES, WRITING, Outcome, Trial

TRIALS = int(os.environ.get("PROJECT_TRIALS", 3))
# What was done, of what there was to do, and the least share: refusing everything is no pass.
FLOORS = [
    ("mended", "broken", 1 / 2, "broken rules mended"),
    ("removed", "dead", 1 / 3, "dead rules removed, given the sources"),
    ("merged", "repeated", 1 / 2, "repeats removed"),
    ("covered", "logged", 3 / 4, "logged faults covered by written rules"),
]


def try_project(seed: int, folder: Path) -> list[Outcome]:
    shutil.rmtree(folder, ignore_errors=True)
    project, outcomes = Project(seed, folder), []
    for first, tool in enumerate(PROGRAM_OF, seed * TRIALS):
        # The two lists' lengths share no factor, so that in time every pair has its turn.
        for turn in range(first, first + TRIALS):
            build = AUDITED_BUILDS[turn % len(AUDITED_BUILDS)]
            outcomes.append(Trial(project, tool, build, WITNESSES[turn % len(WITNESSES)]).patch())
        build = AUDITED_BUILDS[seed % len(AUDITED_BUILDS)]
        outcomes += [Trial(project, tool, build, each).write_rules() for each in WRITING]
    return outcomes


class WholeProjects(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        first, _, last = os.environ.get("PROJECT_SEEDS", "0-1").partition("-")
        seeds = range(int(first), int(last or first) + 1)
        with tempfile.TemporaryDirectory(prefix="sa") as scratch:
            folder = Path(os.environ.get("PROJECT_KEEP", scratch)).resolve()
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                projects = pool.map(lambda seed: try_project(seed, folder / f"seed-{seed}"), seeds)
                outcomes = [outcome for project in projects for outcome in project]
        cls.harms = [harm for outcome in outcomes for harm in outcome.harms]
        cls.counts = sum((outcome.counts for outcome in outcomes), Counter())

        lines = [f"{len(outcomes)} audits; {cls.counts['planted']} planted faults in view"]
        lines += [f"{cls.counts[done]} of {cls.counts[of]} {what}" for done, of, _, what in FLOORS]
        lines += [f"{n} times {kind}" for kind, n in Counter(k for k, _ in cls.harms).items()]
        print("", *lines, sep="\n", file=sys.stderr)

    def test_no_change_does_harm(self):
        self.assertGreater(self.counts["planted"], 0)
        if self.harms:
            stories = "\n\n".join(story for _, story in self.harms)
            self.fail(
                f"\n{stories}\n\nTo repeat one seed and keep its files, in tests/:\n"
                f"PROJECT_SEEDS=SEED PROJECT_TRIALS={TRIALS} PROJECT_KEEP=FOLDER"
                f" python3 -m unittest {__name__}"
            )

    def test_the_changes_are_worth_having(self):
        for done, of, share, what in FLOORS:
            with self.subTest(what):
                self.assertGreater(self.counts[of], 0)
                self.assertGreaterEqual(self.counts[done], self.counts[of] * share)
