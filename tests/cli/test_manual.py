"""The manual says what the program does, and its recipes work."""

import os
import re
import subprocess
from pathlib import Path

from .support import ROOT, SUPPAUDIT, Case, functions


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
        self.write("a.supp", "leak:realloc\n")
        documented = re.findall(r"`(\w+)`", (ROOT / "docs/reports.md").read_text())
        self.assertEqual(keys_of(self.report("a.supp")) - set(documented), set())

    def test_links_and_paths_lead_somewhere(self):
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
            for link in re.findall(r"\]\(([^)]+)\)", page.read_text()):
                self.assertTrue((page.parent / link).exists(), link)
        for path in re.findall(r"`(\w+/[\w./]*)`", (ROOT / "docs/architecture.md").read_text()):
            self.assertTrue((ROOT / path).exists(), path)

    def test_completion(self):
        for words, offered in (
            ("--wr", "--write-baseline"),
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


class Recipes(Case):
    def follow(self, script):
        path = f"{Path(SUPPAUDIT).parent}:{os.environ['PATH']}"
        return self.shell(f"PATH='{path}'\n{script}")

    def test_each_in_turn(self):
        self.library("rocm/libpool.so", functions("pool_open", "pool_close"))
        self.write("ci/a.supp", "leak:pool_open\nleak:realloc\nleak:pool_drain\n")
        self.write("third_party/b.supp", "leak:\n")
        self.write("test-logs/run.log", "all passed\n")
        self.shell("git init -q")
        text = (ROOT / "docs/recipes.md").read_text()
        text = text.replace("/opt/rocm/lib", f"{self.dir}/rocm").replace(
            "/srv/project", str(self.dir)
        )
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if language == "ini":
                self.write(".suppaudit.conf", block)
            elif block.startswith("#!"):
                self.write("ci/audit-nightly", block)
            elif language == "sh":
                self.follow(block)
                self.shell("grep -q dlopen ci/a.supp || echo leak:dlopen >>ci/a.supp")  # news
            elif language != "text":
                (command,) = re.findall(
                    r"(?:run: |script: |entry: |ExecStart=|\* \* \* )(.*)", block
                )
                self.follow(command + (" ci/a.supp" if "entry: " in block else ""))
        for made in (
            "audit/last.json",
            "suppaudit.sarif",
            "quality.json",
            "junit.xml",
            "release.html",
        ):
            self.assertIn("'dlopen' hides", self.read(made).replace("&apos;", "'"))
        self.assertIn("Since the last report", self.read("audit/index.html"))
        self.assertEqual(self.read("ci/a.supp"), "leak:pool_open\nleak:realloc\nleak:dlopen\n")
