"""The manual says what the program does."""

import re
import subprocess

from .made_logs import lsan
from .support import ROOT, SUPPAUDIT, Case, functions

PAGES = (ROOT / "README.md", *ROOT.glob("docs/*.md"))


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


class Manual(Case):
    def test_the_options_are_those_of_the_page(self):
        page = (ROOT / "man/suppaudit.1").read_text().replace("\\-", "-")
        documented = re.findall(r"^\.TP\n\.B.*?(--[a-z-]+)", page, re.M)
        self.assertEqual(
            documented, re.findall(r"^  ... (--[a-z-]+)", self.run_tool("--help").stdout, re.M)
        )

    def test_the_page_of_checks_is_current(self):
        written = self.shell(f"{ROOT}/man/write-checks {SUPPAUDIT}")
        self.assertEqual((ROOT / "man/suppaudit-checks.7").read_text(), written, "run make man")
        self.write("a.supp", "")
        for check in self.report("--format", "sarif", "a.supp")["runs"][0]["tool"]["driver"][
            "rules"
        ]:
            self.assertIn(f'.SS "{check["id"]} (', written.replace("\\-", "-"))

    def test_the_pages_are_well_formed(self):
        self.assertEqual(self.shell(f"mandoc -T lint -W warning {ROOT}/man/*.[17]"), "")

    def test_every_json_field_is_documented(self):
        self.library("lib/libpool.so", functions("pool_open"), "-nostdlib")
        self.write("a.supp", "leak:realloc\nleak:libkite.so\n")
        self.write("run.log", lsan("malloc pool_open main"))
        report = self.report("--libs", "lib", "--log", "run.log", "a.supp")
        self.assertTrue(report["causes"] and report["questions"])
        documented = re.findall(r"`(\w+)`", (ROOT / "docs/reports.md").read_text())
        self.assertEqual(keys_of(report) - set(documented), set())

    def test_a_test_reads_each_page_that_shows_output(self):
        tests = (ROOT / "tests/cli/test_recipes.py", ROOT / "tests/shared/test_pages.py")
        tests = "".join(test.read_text() for test in tests)
        for page in PAGES:
            if "```console" in page.read_text():
                self.assertIn(f'"{page.relative_to(ROOT)}"', tests)

    def test_links_and_paths_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\(([^)]+)\)", page.read_text()):
                path, _, anchor = link.partition("#")
                self.assertTrue((page.parent / path).exists(), link)
                if anchor:
                    text = (page.parent / (path or page.name)).read_text().lower()
                    self.assertIn(anchor, re.findall(r"^#+-(.*)", text.replace(" ", "-"), re.M))
        for path in re.findall(r"`(\w+/[\w./]*)`", (ROOT / "docs/architecture.md").read_text()):
            self.assertTrue((ROOT / path).exists(), path)

    def test_completion(self):
        for words, offered in (
            ("--wr", "--write-baseline --write-rules"),
            ("--explain whole", "whole-library"),
            ("--format = sa", "sarif"),
        ):
            script = (
                f"source {ROOT}/.packaging/completion.bash; COMP_WORDS=(suppaudit {words});"
                f" COMP_CWORD={len(words.split())};_suppaudit {SUPPAUDIT}; echo ${{COMPREPLY[@]}}"
            )
            self.assertEqual(
                subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout,
                f"{offered}\n",
            )
