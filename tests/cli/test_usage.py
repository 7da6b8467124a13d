"""The command line, the search for files, and the text report."""

import os
import pty
import subprocess
import unittest

from .support import ROOT, SUPPAUDIT, Case, checks, functions, valgrind_rule


class Usage(Case):
    def test_a_place_may_be_pasted_from_the_report_with_its_column(self):
        self.write("b.supp", "leak:pool_open\nLeak:pool_close\n")
        self.assertIn("b.supp:2: invalid", self.run_tool("--why", "b.supp:2:1:").stdout)
        patch = self.run_tool("--diff", "--unsafe-fixes", "--fix-only=b.supp:2:1", "b.supp").stdout
        self.assertIn("+leak:pool_close", patch)

    def test_exit_statuses(self):
        self.write("a.supp", "leak:dlopen\n")
        self.run_tool("a.supp", status=0)
        self.run_tool("--fail-on", "warning", "a.supp", status=1)
        self.write("a.supp", "leak:realloc\n")
        self.run_tool("a.supp", status=1)
        self.run_tool("--fail-on", "never", "a.supp", status=0)

    def test_bad_usage_names_its_cause(self):
        self.write("a.supp", "leak:pool_open\n")
        self.run_tool("a.supp", "--output", "json:report.json")
        self.write("run.log", "Suppressions used:\n")
        self.write("logs/run.log.gz", b"\x1f\x8b\x08" + bytes(8))
        self.write("empty/readme", "no library")
        for arguments, cause in [
            (["--libs", "nowhere"], "'nowhere': No such file"),
            (["--libs", "empty"], "holds no program or shared library"),
            (["--libs", ""], "the value is empty"),
            (["--bin", "empty"], "use --libs"),
            (["missing.supp"], "missing.supp: No such file"),
            (["empty"], "no suppression file found"),
            (["--format", "yaml"], "unknown format 'yaml'"),
            (["-j0"], "not a number from 1"),
            (["--colour"], "Unknown option"),
            (["--why", "a.supp:9"], "no rule is on this line"),
            (["--explain", "nothing"], "the checks are syntax"),
            (["a.supp", "--output", "json:a.supp"], "would overwrite"),
            (["--output", "json:-"], "use --format"),
            (["--why", "a.supp:1", "--format", "json"], "only text"),
            (["report.json"], "give --with before each"),
            (["run.log"], "give --log before each"),
            (["a.supp", "--log", "logs/run.log.gz"], "run.log.gz: truncated gzip"),
            (["--unsafe-fixes"], "needs --diff or --fix"),
            (["--output", "json:no/such/dir"], "cannot write no/such/dir"),
            ([SUPPAUDIT], "a binary, not a rule file"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.run_tool(*arguments, status=2).stderr)

    def test_finds_files_by_name_and_content(self):
        for name in ("ci/lsan.supp", "tsan-suppressions.txt", "sanitizer_suppressions/ubsan"):
            self.write(name, "leak:pool_open\n")
        self.write("sanitizer_suppressions/ignorelist.txt", "fun:pool_open\nsrc:pool.c\n")
        self.write("vendor/zlib/a.supp", "leak:pool_open\n")
        self.write("suppress.py", "leak:pool_open\n")
        self.write("suppressions.txt", "These are my notes\non what to suppress.\n")
        ran = self.run_tool("--exclude", "zlib/")
        self.assertEqual(
            ran.stderr.split("suppaudit: found ")[1:],
            [
                "ci/lsan.supp\n",
                "sanitizer_suppressions/ignorelist.txt\n",
                "sanitizer_suppressions/ubsan\n",
                "tsan-suppressions.txt\n",
            ],
        )

    def test_an_empty_file_is_valid(self):
        self.write("a.supp", "")
        self.assertIn("0 rules", self.run_tool("a.supp", status=0).stdout)

    def test_without_binaries_nothing_is_known(self):
        self.assertEqual(checks(self.expect("leak:pool_open\n", "unknown")), [])

    def test_audit_goes_on_after_a_refused_line(self):
        rules = self.audit("Leak:a_b\nleak:realloc\n")
        self.assertEqual([checks(rule) for rule in rules], [["syntax"], ["too-broad"]])
        self.assertIn("LSan would refuse the whole file", rules[0]["findings"][0]["notes"])

    def test_a_pasted_page_gets_one_diagnosis(self):
        lines = valgrind_rule("fun:malloc", "fun:pool_open").split("\n") * 20
        rules = self.audit("Skip to content\nSign in\n" + "\n|\n".join(lines))
        self.assertEqual(len(rules), 1)
        self.assertIn("pasted from a web page", rules[0]["findings"][0]["message"])

    def test_text_reads_like_a_compiler(self):
        self.library("lib/libpool.so", functions("pool_open_handle_v2", "pool_close"))
        self.write("a.supp", "# why\nleak:^pool_open_handle$\n")
        lines = self.run_tool("--libs", "lib", "a.supp", status=1).stdout.splitlines()
        self.assertEqual(
            lines[:3],
            [
                (
                    "a.supp:2:6: error: no function matches '^pool_open_handle$'; it is gone from"
                    " libpool.so [gone]"
                ),
                "    2 | leak:^pool_open_handle$",
                "      |      ^~~~~~~~~~~~~~~~~~",
            ],
        )
        self.assertIn("repair: leak:^pool_open_handle_v2$", lines)
        self.assertEqual(lines[-2], "1 rule: 1 stale")

    @unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "a bare chroot has no terminals")
    def test_colour_only_on_a_terminal(self):
        self.write("a.supp", "leak:realloc\n")
        self.assertNotIn("\033", self.run_tool("a.supp").stdout)
        for no_color, is_colored in (("", True), ("1", False)):
            reader, terminal = pty.openpty()
            subprocess.run(
                [SUPPAUDIT, "a.supp"],
                cwd=self.dir,
                stdout=terminal,
                env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color},
            )
            self.assertEqual(b"\033[1;31merror" in os.read(reader, 4096), is_colored)
            os.close(reader)
            os.close(terminal)

    def test_why_lists_the_allocation_sites_by_library(self):
        self.library(
            "lib/libring.so",
            (
                "#include <stdlib.h>\nvoid *ring_grow(void *p) { return realloc(p, 9); }\n"
                "void *ring_new(void) { return malloc(9); }\n"
            ),
            "-O2",
        )
        self.write("a.supp", "leak:realloc\n")
        why = self.run_tool("--libs", "lib", "--why", "a.supp:1", status=0).stdout
        self.assertIn("1 in libring.so: ring_grow calls realloc\n", why)
        self.assertIn("in libc.so.6: ", why)

    def test_the_demo_has_each_kind_of_finding(self):
        # A copy, since builds that run meanwhile change the checkout that holds the original.
        self.shell(f"cp -r {ROOT}/fixtures/demo .")
        self.shell("gcc -g -O2 -fPIC -shared demo/cache.c -o libcache.so")
        rules = self.report("--libs", ".", "demo")["rules"]
        self.assertEqual(
            [checks(rule) for rule in rules], [[], ["gone"], ["too-broad"], ["impossible-stack"]]
        )
