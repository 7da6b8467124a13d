"""Earlier reports, other platforms' reports, and the logs of real runs."""

import os
import subprocess
import unittest

from .support import Case, checks, finding, functions, valgrind_rule

LEAKY = (
    functions("pool_open", "pool_close")
    + "int main(void) { for (int i = 0; i < 3; i++) pool_open(); }"
)
RACY = """#include <pthread.h>
int pool_total;
void *pool_bump(void *p) { pool_total++; return p; }
void pool_idle(void) {}
int main(void) {
    pthread_t t;
    pthread_create(&t, 0, pool_bump, 0);
    pool_bump(0);
    return pthread_join(t, 0);
}"""


class Reports(Case):
    def setUp(self):
        super().setUp()
        self.library("old/libpool.so", functions("pool_open", "pool_drain", "pool_ring_get"), "-O0")
        self.library("old/libkite.so", functions("kite_fly"))
        self.library(
            "new/libpool.so", functions("pool_open", "pool_ring_get", "pool_ring_put"), "-O0"
        )
        self.write(
            "a.supp",
            "leak:pool_open\nleak:pool_drain\nleak:kite_fly\nleak:pool_ring_\nleak:pool_never\n",
        )
        for tree in ("old", "new"):
            self.run_tool("--libs", tree, "--output", f"json:{tree}.json", "a.supp")
        self.write("moved.supp", "# moved\n" + self.read("a.supp"))

    def outcome(self, *arguments):
        return [
            (rule["verdict"], checks(rule))
            for rule in self.report(*arguments, "moved.supp")["rules"]
        ]

    def test_since(self):
        self.assertEqual(
            self.outcome("--libs", "new", "--since", "old.json"),
            [
                ("live", []),
                ("stale", ["likely-gone", "regressed"]),
                ("dormant", ["absent", "regressed"]),
                ("live", ["broadened"]),
                ("stale", ["likely-gone"]),
            ],
        )
        regressed = finding(
            self.report("--libs", "new", "--since", "old.json", "a.supp")["rules"][1], "regressed"
        )
        self.assertEqual(
            (regressed["level"], regressed["notes"]),
            ("error", ["it matched pool_drain in libpool.so"]),
        )

    def test_with(self):
        self.assertEqual(
            self.outcome("--libs", "new", "--with", "old.json", "--complete"),
            [
                ("live", []),
                ("dormant", ["live-elsewhere"]),
                ("dormant", ["live-elsewhere"]),
                ("live", []),
                ("stale", ["likely-gone"]),
            ],
        )

    def test_a_waiver_is_not_idle_for_being_overruled(self):
        self.write("b.supp", "# suppaudit: ignore=likely-gone\nleak:pool_drain\n")
        self.assertEqual(
            self.report("--libs", "new", "--with", "old.json", "b.supp")["findings"], []
        )

    def test_reports_merge_without_binaries(self):
        self.assertEqual(
            self.outcome("--with", "new.json", "--with", "old.json"),
            [("live", [])] * 4 + [("stale", ["likely-gone"])],
        )


@unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
class Logs(Case):
    def log_of(self, *command, **env):
        return subprocess.run(
            ["setarch", "-R", *command],
            cwd=self.dir,
            env={**os.environ, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout

    def hold_to(self, log, cut_at, uses=3):
        """The first rule of a.supp was used and the second was not, however the log is wrapped."""
        stamped = "".join(
            f"2026-01-02T03:04:05.6789Z 12: \033[1m{line}\033[0m\r\nother output\n"
            for line in log.splitlines()
        )
        for text in (log, stamped, log.replace("\n", "\r").replace(" ", "\u00a0")):
            self.write("logs/deep/run.txt", text)
            used, idle = self.report("--bin", "app", "--log", "logs", "a.supp")["rules"]
            self.assertEqual(
                (used["uses"], checks(used), idle["uses"], checks(idle)), (uses, [], 0, ["unused"])
            )
        self.assertRegex(self.run_tool("--log", "logs", "a.supp").stdout, rf"{uses}  a.supp:1: ")

        self.library("lib/libpool.so", functions("pool_close", "pool_idle"))
        used = self.report("--libs", "lib", "--complete", "--log", "logs/deep/run.txt", "a.supp")[
            "rules"
        ][0]
        self.assertEqual(used["verdict"], "unknown")
        self.assertIn(
            "something that was not audited", finding(used, "incomplete-scope")["message"]
        )
        if cut_at:
            self.write("cut.log", log[: log.index(cut_at)])
            self.assertIn(
                "cut.log: the log is cut short",
                self.run_tool("--log", "cut.log", "a.supp", status=2).stderr,
            )

    def valgrind_log(self, *options):
        self.program("app", LEAKY)
        self.write(
            "a.supp",
            "".join(
                valgrind_rule("fun:malloc", f"fun:pool_{verb}", name=f"<pool> & {verb} 2")
                for verb in ("open", "close")
            ),
        )
        return self.log_of(
            "valgrind", "--leak-check=full", "--suppressions=a.supp", *options, "./app"
        )

    def test_valgrind_text(self):
        self.hold_to(self.valgrind_log("-s"), None, uses=1)

    def test_valgrind_xml(self):
        self.hold_to(self.valgrind_log("--xml=yes", "--xml-fd=1"), "</pair>", uses=1)

    def test_a_log_without_the_list_tells_nothing(self):
        self.write("run.log", self.valgrind_log())
        ran = self.run_tool("--bin", "app", "--log", "run.log", "a.supp")
        self.assertIn("run.log: no list of used rules", ran.stderr)
        self.assertNotIn("unused", ran.stdout)

    def test_rules_of_one_name_are_told_apart_by_their_lines(self):
        self.program("app", LEAKY)
        self.write(
            "a.supp",
            valgrind_rule("fun:malloc", "fun:pool_open")
            + valgrind_rule("fun:malloc", "fun:pool_close"),
        )
        self.hold_to(
            self.log_of("valgrind", "-s", "--leak-check=full", "--suppressions=a.supp", "./app"),
            None,
            uses=1,
        )

    def test_lsan(self):
        self.program("app", LEAKY, "-g -fsanitize=leak")
        self.write("a.supp", "leak:pool_open\nleak:pool_close\n")
        self.hold_to(
            self.log_of("./app", LSAN_OPTIONS="suppressions=a.supp:use_stacks=0:use_registers=0"),
            " pool_open",
        )

    def test_tsan(self):
        self.program("app", RACY, "-g -fsanitize=thread")
        self.write("a.supp", "race:pool_bump\nrace:pool_idle\n")
        log = self.log_of(
            "./app", TSAN_OPTIONS="suppressions=a.supp:print_suppressions=1:atexit_sleep_ms=0"
        )
        uses = int(log.split("Matched ")[1].split()[0])
        self.hold_to(log, f"{uses} race:", uses)

    def test_a_binary_is_no_log(self):
        self.write("a.supp", "")
        self.assertIn("not a log", self.run_tool("--log", "/bin/sh", "a.supp", status=2).stderr)
