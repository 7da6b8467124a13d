"""What suppaudit makes of logs, held against the real runtimes."""

import re
import subprocess
import sys

from cli.support import ROOT, SUPPAUDIT, Case, checks

QUAY = """#include <stdlib.h>
#include <string.h>
void *volatile sink;
static void *quay_xmalloc(size_t size) { return malloc(size) ?: (abort(), NULL); }
static void quay_remember(const char *name) { sink = strdup(name); sink = 0; }
void quay_open(void) { sink = quay_xmalloc(40); quay_remember("a"); quay_remember("b"); }
void quay_each(void (*visit)(void)) { visit(); sink = 0; }
"""
APP = """#include <stdlib.h>
extern void *volatile sink;
void quay_open(void), quay_each(void (*)(void));
static void visit(void) { if (getenv("LEAK")) sink = malloc(7); }
int main(void) { for (int i = 0; i < 3; i++) { quay_open(); quay_each(visit); } }
"""


class Logs(Case):
    def test_replay_has_no_false_match_and_finds_nearly_all_that_fire(self):
        runner, cases = ROOT / "tests/conformance/run", ROOT / "fixtures/conformance"
        printed = self.shell(f"'{sys.executable}' -B '{runner}' --replay '{SUPPAUDIT}' '{cases}'")
        found, firing = map(int, re.search(r"fires (\d+)/(\d+)", printed).groups())
        self.assertGreaterEqual(found, 0.95 * firing, printed)

    def fails(self, command):
        return subprocess.run(["setarch", "-R", "sh", "-c", command], cwd=self.dir).returncode != 0

    def test_written_rules_outlast_a_rebuild_and_spare_a_new_leak(self):
        lsan = "LSAN_OPTIONS=suppressions={}:fast_unwind_on_malloc=0:use_stacks=0 ./app"
        memcheck = "valgrind --leak-check=full --error-exitcode=9 --suppressions={} ./app"
        for name, flags, job in (("lsan", "-fsanitize=leak", lsan), ("memcheck", "", memcheck)):
            with self.subTest(name):
                rules, job = f"{name}.supp", job + " 2>run.log"
                self.library("libquay.so", QUAY)
                self.program("app", APP, f"-g {flags} -L. -lquay -Wl,-rpath,'$ORIGIN'")
                self.write("none.supp", "")
                self.assertTrue(self.fails(job.format("none.supp")))
                self.run_tool(
                    "--bin", "app", "--log", "run.log", "--write-rules", rules, "none.supp"
                )
                entries = self.report("--bin", "app", rules)["rules"]
                # LSan's rule for quay_open covers what that calls too.
                count = 1 if name == "lsan" else 2
                self.assertEqual([checks(entry) for entry in entries], [[]] * count)
                for level in ("-O0", "-O2"):
                    self.library("libquay.so", QUAY, f"-g {level}")
                    self.assertFalse(self.fails(job.format(rules)), self.read("run.log"))
                    self.assertTrue(self.fails("LEAK=1 " + job.format(rules)))
