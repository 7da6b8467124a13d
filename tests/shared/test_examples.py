"""The scenarios and the five projects of $SUPPAUDIT_SHARED, each by its own runner."""

import os
from pathlib import Path

from cli.support import SUPPAUDIT, Case

SHARED = Path(os.environ["SUPPAUDIT_SHARED"]).resolve()


class Examples(Case):
    def test_every_scenario_holds(self):
        # Those of scale and growth are timed, which is the benchmark's job.
        folders = [*SHARED.glob("scenarios/*/"), *SHARED.glob("wanted/*/")]
        folders = [str(path) for path in folders if path.name not in ("scale", "growth")]
        said = self.shell(f"{SHARED}/scenarios/run {SUPPAUDIT} {' '.join(folders)} || true")
        self.assertRegex(said, r"\A(\d+)/\1 hold\n\Z")

    def test_the_projects_meet_their_targets(self):
        self.shell(f"{SHARED}/projects/check {SUPPAUDIT} >&2")
