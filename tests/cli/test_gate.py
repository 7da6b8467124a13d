"""The grounds on which a patch may drop a rule or take in a new stack, from end to end."""

from .made_logs import lsan
from .support import Case, checks, family, finding, functions, valgrind_rule

MEND = ("--fix", "--unsafe-fixes")
LIBS = ("--libs", "lib")


class Gate(Case):
    def mended(self, text, *options):
        self.write("a.supp", text)
        self.run_tool(*MEND, *options, "a.supp")
        return self.read("a.supp")

    def store(self, name, *options):
        self.run_tool(*options, "--output", f"json:{name}", "a.supp")

    def test_only_the_project_or_the_user_can_say_that_a_name_is_gone(self):
        self.library("lib/libquay.so", functions(*family("quay")))
        rule = "leak:quay_locale_warm_up\n"
        self.assertEqual(self.mended(rule, *LIBS), rule)
        for ground in ("--source=src", "--complete", "--retired=quay_*"):
            self.assertEqual(self.mended(rule, *LIBS, ground), "", ground)

    def test_a_twin_has_its_own_name_and_the_old_rule_then_fails_no_run(self):
        old = valgrind_rule("fun:malloc", "fun:quay_hold")
        self.write("a.supp", old)
        self.library("lib/libquay.so", functions("quay_hold", *family("quay")))
        self.store("old.json", *LIBS)
        self.library("lib/libquay.so", functions("quay_hold_v2", *family("quay")))
        patch = self.run_tool("--diff", "--unsafe-fixes", *LIBS, "a.supp").stdout
        self.assertIn("@@ quay_hold is called quay_hold_v2 in libquay.so; the old rule", patch)
        twin = valgrind_rule("fun:malloc", "fun:quay_hold_v2", name="rule (with quay_hold_v2)")
        self.assertEqual(self.mended(old, *LIBS), old + twin)
        nightly = ("--since=old.json", "--level=regressed=error", "--fail-on=warning")
        rules = self.report(*LIBS, *nightly, "a.supp", status=0)["rules"]
        self.assertEqual([rule["action"] for rule in rules], ["keep", "keep"])
        self.assertEqual(self.mended(old + twin, *LIBS, "--complete"), twin)

    def test_a_twin_that_only_a_log_could_find_is_known_by_its_name(self):
        self.library("lib/libquay.so", functions("quay_warm", *family("quay")))
        old = valgrind_rule("fun:malloc", "fun:quay_locale_load")
        for name, action in ("rule (with quay_warm)", "keep"), ("another", "review"):
            twin = valgrind_rule("fun:malloc", "fun:quay_warm", name=name)
            self.assertEqual(self.audit(old + twin, *LIBS)[0]["action"], action)

    def test_one_rule_fits_a_function_and_its_clones_unless_another_function_would(self):
        clone = 'void c(void) asm("quay_grow.isra.0"); void c(void) { sink = malloc(9); }\n'
        old = valgrind_rule("fun:malloc", "fun:quay_grow")
        self.library("lib/libquay.so", functions(*family("quay")) + clone)
        self.assertEqual(self.mended(old, *LIBS), old.replace("grow", "grow*"))
        self.library("lib/libquay.so", functions("quay_growl", *family("quay")) + clone)
        twin = valgrind_rule("fun:malloc", "fun:quay_grow.*", name="rule (with quay_grow.*)")
        self.assertEqual(self.mended(old, *LIBS), old + twin)

    def test_a_working_rule_is_not_widened_to_other_code(self):
        instances = [f"_ZN4quay4park17h{digit * 16}E" for digit in "12"]
        self.library("lib/lib64/libquay.so", functions("quay_open", *instances))
        self.library("lib/ours/libquay.so", functions("quay_open"))
        for frame, why in (
            (f"fun:{instances[0]}", "another function"),
            ("obj:*/lib64/libquay.so", "another library"),
            ("obj:*/lib64/lib*.so", None),
        ):
            with self.subTest(frame):
                entry = self.audit_one(valgrind_rule("fun:malloc", frame), *LIBS)
                self.assertEqual(entry["action"], "keep")
                if why:
                    self.assertIn(why, finding(entry, "fragile")["notes"][-1])

    def test_a_repair_is_no_rule_that_cannot_match_either(self):
        self.library("lib/libquay.so", functions(*family("quay")) + "int quay_stub(void) {}")
        rule = valgrind_rule("fun:malloc", "obj:*libc-*.so", "fun:quay_stub")
        self.assertEqual(self.mended(rule, *LIBS), rule)

    def test_slips_with_one_reading(self):
        self.library("lib/libXquay.so", functions("quay_open"))
        self.assertEqual(
            self.mended("leak=quay_open\nleak=libabsent.so\n", *LIBS),
            "leak:quay_open\nleak:libabsent.so\n",
        )
        self.assertIn("leak:libXquay.so\n", self.mended("leak:libxquay\n", *LIBS))

    def test_a_comment_goes_with_the_last_of_its_repeats(self):
        first = "leak:quay_a\n\nleak:quay_b\n"
        self.assertEqual(self.mended(f"{first}\n# Again:\n{first}"), first)
        self.assertIn("# Again", self.mended(f"{first}\n# Again:\n{first}\nleak:quay_c\n"))

    def test_another_builds_report_counts_whole(self):
        self.library("lib/libquay.so", functions(*family("quay")))
        self.library("far/libquill.so.4", functions("quill_open"))
        rules = "leak:quay_tls_setup\nleak:quay_trace\nleak:libquill4\n"
        self.write("a.supp", rules)
        self.write("there/tls.c", "void quay_tls_setup(void) {}")
        self.write("run.log", lsan("malloc quay_trace main"))
        self.store("far.json", "--libs=far", "--source=there", "--log=run.log")
        here = (*LIBS, "--source=src")
        self.assertEqual(self.mended(rules, *here), "leak:libquill4\n")
        self.assertEqual(self.mended(rules, *here, "--with=far.json"), rules + "leak:libquill.so\n")
        after = self.report(*here, "--with=far.json", "a.supp")["rules"]
        self.assertEqual([rule["action"] for rule in after[:3]], ["keep"] * 3)
        self.assertEqual(checks(after[0]), ["live-elsewhere"])
