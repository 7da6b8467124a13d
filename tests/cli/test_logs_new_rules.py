"""Rules that are written from logs: for what no rule covers, and in the place of a broad one."""

import re

from . import made_logs as made
from .made_logs import block, error, leak, lsan, memcheck, tsan
from .support import Case, checks, finding, functions

KINDS = "match-leak-kinds: definite,possible"


def without_comments(text):
    return re.sub(r"^(#.*)?\n", "", text, flags=re.M)


class WrittenRules(Case):
    def write_rules(self, log, *arguments, status=0):
        self.write("run.log", log)
        self.write("old.supp", self.read("old.supp") if (self.dir / "old.supp").exists() else "")
        options = ("--log", "run.log", "--write-rules", "new.supp", *arguments)
        return self.run_tool(*options, "old.supp", status=status)

    def written(self, log, *arguments):
        (self.dir / "new.supp").unlink(missing_ok=True)
        self.write_rules(log, *arguments)
        return self.read("new.supp")

    def test_one_rule_for_each_cause(self):
        def rule(frames, name="libpool: leak in pool_open"):
            return block(frames, extra=KINDS, name=name)

        for log, rules in (
            (
                memcheck(leak("malloc pool_open app_a main"), leak("calloc pool_open app_b main")),
                rule("*alloc pool_open"),
            ),
            (
                memcheck(leak("malloc pool_open.isra.0 main")),
                rule("*alloc pool_open.*"),
            ),
            (
                memcheck(leak("malloc pool_? pool_open main")),
                rule("*alloc obj:*/libpool.so* pool_open", "libpool: leak under pool_open"),
            ),
            (
                memcheck(
                    leak("malloc pool_zalloc pool_list_new pool_open main"),
                    leak("malloc pool_xmalloc pool_list_new pool_open main"),
                ),
                rule("*alloc ... pool_list_new pool_open"),
            ),
            (
                memcheck(error("Invalid read of size 4", "pool_get main")),
                block("pool_get main", "Memcheck:Addr4", name="libpool: invalid read in pool_get"),
            ),
            (
                lsan("malloc pool_open main", "malloc pool_xmalloc pool_open app_a main"),
                "leak:^pool_open$\n",
            ),
            (lsan("malloc pool_array_grow pool_open main"), "leak:^pool_open$\n"),
            (lsan("malloc Pool::open(int) main"), "leak:^Pool::open(int)\n"),
            (lsan("malloc Pool::operator+=(int) main"), "leak:^Pool::operator+=(\n"),
            (lsan("malloc Pool::operator()(int) main"), "leak:^Pool::operator()(\n"),
            (tsan("pool_get main", "pool_put main"), "race_top:^pool_get$\n"),
            ("src/pool.c:3:9: runtime error: shift exponent 40\n", "shift-exponent:/pool.c$\n"),
        ):
            with self.subTest(log=log):
                self.assertEqual(without_comments(self.written(log)), rules)
                (entry,) = self.report("--log", "run.log", "new.supp")["rules"]
                self.assertEqual((checks(entry), entry["reports"] > 0), ([], True))

    def test_a_log_is_all_that_it_takes(self):
        self.write("run.log", "src/pool.c:3:9: runtime error: shift exponent 40\n")
        ran = self.run_tool("--log", "run.log", "--write-rules", "new.supp", status=0)
        self.assertIn("shift-exponent:/pool.c$", self.read("new.supp"))
        self.assertRegex(ran.stderr, "whole source file.*print_stacktrace=1")

    def test_a_cause_gets_no_rule_that_would_hide_too_much(self):
        for log, obstacle in (
            (lsan("malloc main"), "hide much else of the program"),
            (lsan("malloc").replace("in malloc", "in __interceptor_strdup"), "fast_unwind"),
            (
                memcheck(leak("malloc UnknownInlinedFun app_a main")).replace(
                    "libunknowninlinedfun.so", "app"
                ),
                "much else",
            ),
            (memcheck(leak("malloc Pool::open(int) main")), "needs mangled names"),
            ("a.c:1:2: runtime error: division by zero\n", "which of several checks"),
        ):
            with self.subTest(log=log):
                self.assertIn(obstacle, self.write_rules(log).stderr)
                self.assertEqual(without_comments(self.read("new.supp")), "")

    def test_a_rule_for_one_instance_of_an_own_template_spares_the_others(self):
        for shown, pattern in (
            ("app::Box<long>::fill<3>(int)", "^app::Box<long>::fill<3>("),
            ("app::Box<a<b>>::fill<3>(int)", "^app::Box<*::fill<3>("),
        ):
            log = lsan("malloc app_fill main").replace("app_fill", shown)
            self.assertIn(f"leak:{pattern}", self.written(log))

    def test_a_name_that_the_program_has_too_is_not_used(self):
        self.library("libpool.so", functions("pool_step", linkage="static"))
        self.program("app", functions("pool_step") + "int main(void) {}")
        log = lsan("malloc pool_step pool_open main")
        self.assertIn("leak:^pool_step$", self.written(log, "--libs", "libpool.so"))
        self.assertEqual(
            without_comments(self.written(log, "--libs", "libpool.so", "--bin", "app")),
            "leak:^pool_open$\n",
        )

    def test_only_what_no_rule_covers_is_written_and_listed(self):
        self.write("old.supp", "leak:pool_open\n")
        log = lsan(*["malloc pool_open main", "malloc pool_fill main"] * 2, "malloc app_run main")
        ran = self.write_rules(log + memcheck(leak("malloc pool_get main")), "--tool", "lsan")
        self.assertEqual(
            self.read("new.supp"),
            "# the program's own: direct leak in app_run (app); 1 report, 8 bytes\n"
            "leak:^app_run$\n\n"
            "# direct leak in pool_fill (libpool.so); 2 reports, 16 bytes\n"
            "# It also hides what goes wrong in all that this calls.\n"
            "leak:^pool_fill$\n",
        )
        self.assertIn("new.supp: 2 rules for 3 of 3 reports", ran.stderr)
        self.assertIn("run again with --tool valgrind", ran.stderr)
        self.assertRegex(ran.stdout, r"with 4 causes.*\n\nrun.log:\d+: warning: the program's own")

    def test_no_rule_of_the_users_is_overwritten(self):
        log = lsan("malloc pool_open main")
        own = self.written(log)
        for old, status in ((own, 0), ("# notes\n", 0), (own + "leak:mine\n", 2), ("\0", 2)):
            with self.subTest(old=old):
                self.write("new.supp", old)
                self.write_rules(log, status=status)
                self.assertEqual(self.read("new.supp"), old if status else own)

    def test_text_from_a_log_stays_text(self):
        name = "pool_a&#10;}&#10;{&#10;fun:*&#13;&#27;[2J&lt;script&gt;"
        ran = self.write_rules(made.xml(["malloc", name, "main"]), "--output", "html:page.html")
        (entry,) = self.report("--log", "run.log", "new.supp")["rules"]
        self.assertEqual(entry["reports"], 1)
        self.assertEqual(len(self.read("new.supp").splitlines()), 8)
        self.assertIn("fun:pool_a?}?{?fun:???[2J<script>\n", self.read("new.supp"))
        self.assertNotRegex(ran.stdout + ran.stderr + self.read("new.supp"), "[\033\r]")
        self.assertIn("[2J&lt;script&gt;", self.read("page.html"))
        self.assertNotIn("[2J<script>", self.read("page.html"))


class Narrowing(Case):
    def test_other_peoples_causes_get_rules_and_the_programs_own_do_not(self):
        theirs = ("malloc pool_open main", "malloc pool_open app_run main", "malloc kite_fly main")
        own = ("malloc app_run main", "malloc pool_list_new app_read main")
        homeless = lsan(theirs[0]).replace("(/opt/libpool.so+0x110)", "pool.c:3")
        for rule, log, says, after in (
            ("leak:malloc\n", lsan(*theirs, *own), "cover", "leak:^pool_open$\nleak:^kite_fly$\n"),
            ("leak:malloc\n", lsan(*own), "delete the rule", None),
            ("leak:malloc\n", lsan("malloc pool_alloc_mem main"), "delete the rule", None),
            ("leak:malloc\n", homeless + lsan(theirs[2]), "give the program with --bin", None),
            ("leak:malloc\n", "all passed\n", "run the tests without the rule", None),
            (
                block("malloc"),
                memcheck(*map(leak, (theirs[0], own[0]))),
                "cover",
                block("*alloc pool_open", extra=KINDS, name="rule: pool_open"),
            ),
        ):
            with self.subTest(rule=rule, log=log):
                self.write("run.log", log)
                entry = self.audit_one(rule, "--log", "run.log")
                broad = finding(entry, "too-broad")
                advice = [broad["help"] or "", entry["settled_by"] or ""]
                self.assertIn(says, " ".join(broad["notes"] + advice))
                self.run_tool("--log", "run.log", "--fix", "--unsafe-fixes", "rules.supp")
                self.assertEqual(self.read("rules.supp"), after or rule)

    def test_a_whole_library_is_too_broad_once_it_hides_a_fault_of_the_programs(self):
        self.library("lib/libpool.so", functions("pool_open", "pool_each"))
        theirs, own = "malloc pool_open main", "malloc app_run pool_each main"
        for log, check, after in (
            (lsan(theirs), "whole-library", "leak:libpool.so\n"),
            (lsan(theirs, own), "too-broad", "leak:^pool_open$\n"),
        ):
            self.write("run.log", log)
            witnesses = ("--libs", "lib", "--log", "run.log")
            self.assertEqual(checks(self.audit_one("leak:libpool.so\n", *witnesses)), [check])
            self.run_tool(*witnesses, "--fix", "--unsafe-fixes", "rules.supp")
            self.assertEqual(self.read("rules.supp"), after)

    def test_the_programs_own_causes_come_first(self):
        self.write("run.log", lsan(*["malloc pool_open main"] * 3, "malloc app_run main"))
        notes = finding(self.audit_one("leak:malloc\n", "--log", "run.log"), "too-broad")["notes"]
        self.assertEqual(
            notes[-2:],
            [
                "the program's own: direct leak in app_run (app); 1 report, 8 bytes",
                "direct leak in pool_open (libpool.so); 3 reports, 24 bytes",
            ],
        )
