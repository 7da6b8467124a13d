"""The manual's tasks work as they are printed, and print what it shows."""

import os
import subprocess
import unittest

from .made_logs import block, memcheck
from .pages import JOB_COMMAND, Reader
from .support import family, functions, valgrind_rule

WITH_LOGS = ("A job went red", "An MPI job", "Narrow a broad rule")
COMMIT = "git -c user.name=t -c user.email=t@example.org commit -qm t"


class Examples(Reader):
    def test_a_question(self):
        self.library("rocm/libkelp.so", functions("kelp_open"), "-nostdlib")
        self.write("ci/lsan.supp", "leak:Dyninst::\nleak:dyninst\n")
        self.check_output(self.page("docs/questions.md"))

    def test_rules_by_logs(self):
        self.write("ci/valgrind.supp", block("malloc pool_open", name="pool"))
        used = "--7-- used_suppression: 9 pool valgrind.supp:2 suppressed: 8 bytes in 1 blocks\n"
        self.write("logs/gcc.log", memcheck() + used)
        self.write("logs/clang.log", memcheck())
        self.check_output(self.page("docs/logs.md"))

    def test_a_rename(self):
        self.write("pool.c", functions("pool_fill"))
        self.write("lsan.supp", "leak:pool_fill\n")
        self.shell(f"git init -q && git add -A && {COMMIT}")
        self.write("pool.c", functions("pool_warm"))
        self.check_output(self.page("docs/sources.md"))

    def test_a_script(self):
        self.write("tests/lsan.supp", "leak:pool_open\n")
        self.write("tests/leaks.sh", "ASAN_OPTIONS=suppressions=tests/lsan.supp build/app\n")
        self.check_output(self.page("docs/wiring.md"))

    def test_a_baseline(self):
        self.write("ci/lsan.supp", "leak:realloc\n")
        self.check_output(self.page("docs/reports.md"))


class Recipes(Reader):
    def recipes(self):
        return self.sections("docs/recipes.md")

    def follow_section(self, title):
        return self.follow(self.recipes()[title])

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
        for title in self.recipes():
            if title not in ("Adopt it", *WITH_LOGS):
                self.follow_section(title)
        self.follow_section("A nightly job")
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
        self.shell(f"git add -A && {COMMIT}")
        self.write("app.c", functions("app_cache_warm"))
        for title, step in (("pre-commit", "git add -A"), ("GitHub Actions", COMMIT)):
            self.shell(step)
            command = JOB_COMMAND.findall(self.recipes()[title])[-1]
            said = self.type_in(f"{command} || echo failed")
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
            self.assertIn("[regressed]", self.type_in("! sh ci/audit-nightly"))
        self.follow_section("After an upgrade")
        self.assertNotIn("[regressed]", self.type_in("sh ci/audit-nightly"))
        self.assertIn("kite_fly", self.read("ci/a.supp"))

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_a_job_went_red(self):
        source = functions("kelp_open", "kelp_locale").replace("malloc(1)", "calloc(1, 1)")
        self.library("build/libkelp.so", source, source_name="third_party/kelp.c")
        self.program(
            "build/app",
            functions("read_options")
            + "void kelp_open(void), kelp_locale(void); int main(void) {"
            ' kelp_open(); kelp_locale(); if (!getenv("MENDED")) read_options(); }',
            "-g -Lbuild -lkelp -Wl,-rpath,'$ORIGIN'",
        )
        self.write("ci/valgrind.supp", valgrind_rule("fun:malloc", "fun:kelp_open", name="kelp"))
        job = "valgrind -s --leak-check=full --error-exitcode=9 --suppressions=ci/valgrind.supp"
        job += " build/app"
        self.assertEqual(self.status_of(f"{job} 2>red.log"), 9)
        self.follow_section("A job went red")
        self.assertEqual(self.read("ci/valgrind.supp").count("{"), 2)
        self.assertNotIn("read_options", self.read("ci/valgrind.supp"))
        self.assertEqual(self.status_of(f"MENDED=1 {job}"), 0)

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
