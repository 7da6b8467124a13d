"""The recipes of the manual work as they are printed."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from .support import ROOT, SUPPAUDIT, Case, family, functions, valgrind_rule

WITH_LOGS = ("A job went red", "An MPI job", "Narrow a broad rule")
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"(?:\brun: |script: |entry: |ExecStart=|\* \* \* )(.*)")


class Recipes(Case):
    def sections(self):
        text = (ROOT / "docs/recipes.md").read_text()
        text = text.replace("/opt/rocm/lib", f"{self.dir}/rocm")
        text = text.replace("/usr/local", f"{self.dir}/local")
        parts = re.split(r"^## (.*)\n", text.replace("/srv/project", str(self.dir)), flags=re.M)
        return dict(zip(parts[1::2], parts[2::2]))

    def follow(self, script):
        path = f"{Path(SUPPAUDIT).parent}:{os.environ['PATH']}"
        return self.shell(f"HOME=$PWD/local PATH='{path}' BUILD_NAME=gcc-release\n{script}")

    def follow_section(self, title):
        """Returns what its commands printed."""
        printed = ""
        for language, block in BLOCK.findall(self.sections()[title]):
            if language == "ini":
                self.write(".suppaudit.conf", block)
            elif block.startswith("#!"):
                self.write("ci/audit-nightly", block)
            elif language == "sh":
                printed += self.follow(block)
            elif language != "text":
                commands = COMMAND.findall(block)
                self.assertTrue(commands, block)
                self.follow("\n".join(commands))
        return printed

    def status_of(self, command):
        ran = subprocess.run(
            ["setarch", "-R", "sh", "-c", command], cwd=self.dir, capture_output=True
        )
        return ran.returncode

    def adopt(self, *names):
        self.library(
            "rocm/libkelp.so", functions("kelp_open", "kelp_close", *family("kelp"), *names)
        )
        self.write("ci/a.supp", "leak:kelp_open\nleak:realloc\nleak:kelp_drain\n")
        self.write("third_party/b.supp", "leak:\n")
        self.write("test-logs/run.log", "all passed\n")
        self.shell("git init -q")
        self.follow_section("Adopt it")

    def test_each_in_turn(self):
        self.adopt()
        self.write("ci/a.supp", self.read("ci/a.supp") + "leak:dlopen\n")
        self.write("suppaudit-1/bin/unpacked", "")
        self.shell("mkdir local; tar -czf ci/suppaudit.tar.gz suppaudit-1")
        for title in self.sections():
            if title not in ("Adopt it", *WITH_LOGS):
                self.follow_section(title)
        self.assertTrue((self.dir / "local/bin/unpacked").exists())
        made = ("audit/last.json", "suppaudit.sarif", "quality.json", "junit.xml", "release.html")
        for name in made:
            self.assertIn("'dlopen' hides", self.read(name).replace("&apos;", "'"))
        self.assertIn("Since the last report", self.read("audit/index.html"))
        self.assertEqual(self.read("ci/a.supp"), "leak:kelp_open\nleak:realloc\nleak:dlopen\n")
        self.assertTrue((self.dir / "platform-gcc-release.json").exists())
        self.assertNotIn("dlopen", self.read("suppaudit-baseline.json"))

    def test_the_hook_and_the_pull_request_check_catch_a_rename(self):
        self.write("app.c", functions("app_cache_fill"))
        self.write("ci/app.supp", "leak:app_cache_fill\n")
        self.adopt()
        commit = "git -c user.name=t -c user.email=t@example.org commit -qm t"
        self.shell(f"git add -A && {commit}")
        self.write("app.c", functions("app_cache_warm"))
        for title, step in (("pre-commit", "git add -A"), ("GitHub Actions", commit)):
            self.shell(step)
            said = self.follow(f"{COMMAND.findall(self.sections()[title])[-1]} || echo failed")
            self.assertIn("app_cache_warm", said)
            self.assertTrue(said.endswith("failed\n"), said)

    def test_a_release_without_news_prunes_the_baseline(self):
        self.adopt()
        self.assertIn("kelp_drain", self.read("suppaudit-baseline.json"))
        self.follow_section("The release checklist")
        self.assertNotIn("kelp_drain", self.read("suppaudit-baseline.json"))

    def test_a_regression_that_is_only_a_warning_fails_every_night(self):
        self.library("rocm/libkite.so", functions("kite_fly"))
        self.adopt()
        self.write("ci/a.supp", self.read("ci/a.supp") + "leak:kite_fly\n")
        self.follow_section("A nightly job")
        self.shell("rm rocm/libkite.so src/kite.c")
        for _ in range(2):
            self.assertIn("[regressed]", self.follow("! sh ci/audit-nightly"))
        self.follow_section("After an upgrade")
        self.assertNotIn("[regressed]", self.follow("sh ci/audit-nightly"))
        self.assertIn("kite_fly", self.read("ci/a.supp"))

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_a_job_went_red(self):
        source = functions("kelp_open", "kelp_locale").replace("malloc(1)", "calloc(1, 1)")
        self.library("build/libkelp.so", source, source_name="third_party/kelp.c")
        self.program(
            "build/app",
            "void kelp_open(void), kelp_locale(void);"
            "int main(void) { kelp_open(); kelp_locale(); }",
            "-Lbuild -lkelp -Wl,-rpath,'$ORIGIN'",
        )
        self.write("ci/valgrind.supp", valgrind_rule("fun:malloc", "fun:kelp_open"))
        job = "valgrind -s --leak-check=full --error-exitcode=9 --suppressions=ci/valgrind.supp"
        self.assertEqual(self.status_of(f"{job} build/app 2>red.log"), 9)
        self.assertIn("its allocator is calloc", self.follow_section("A job went red"))
        self.assertEqual(self.read("ci/valgrind.supp").count("{"), 2)
        self.assertEqual(self.status_of(f"{job} build/app"), 0)

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_narrow_a_broad_rule(self):
        self.library("build/libkelp.so", functions("kelp_open"), source_name="third_party/kelp.c")
        self.program(
            "build/app-lsan",
            functions("read_options")
            + "void kelp_open(void); int main(void) { for (int i = 0; i < 9; i++) {"
            ' kelp_open(); if (!getenv("MENDED")) read_options(); } }',
            "-g -fsanitize=leak -Lbuild -lkelp -Wl,-rpath,'$ORIGIN'",
        )
        self.write("ci/lsan.supp", "leak:malloc\n")
        self.follow_section("Narrow a broad rule")
        self.assertEqual(self.read("ci/lsan.supp"), "leak:^kelp_open$\n")
        job = "LSAN_OPTIONS=suppressions=ci/lsan.supp build/app-lsan"
        self.assertEqual((self.status_of(f"MENDED=1 {job}"), self.status_of(job)), (0, 23))
