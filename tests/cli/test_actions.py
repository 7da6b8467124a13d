"""Each rule's action, what it takes to earn a removal, and how the changes are chosen and shown."""

import os
import re

from .support import Case, checks, family, finding, functions, valgrind_rule

LIBS = ("--libs", "lib")
MEND = ("--fix", "--unsafe-fixes", *LIBS)
TENT = functions("tent_open", "tent_close", "tent_raise_v2", "tent_pole_fit", "tent_pole_test")
FOUR = "leak:^tent_open$\nleak:^tent_raise$\nleak:^tent_waterproof_seams$\nleak:realloc\n"


class Actions(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libtent.so", TENT + functions(*family("tent")))
        self.write("a.supp", FOUR)
        self.shell("git init -q")

    def mended(self, text, *options):
        self.write("a.supp", text)
        self.run_tool(*MEND, *options, "a.supp")
        return self.read("a.supp")

    def test_the_report_says_what_fix_does(self):
        report = self.report(*LIBS, "a.supp")
        self.assertEqual(
            [(rule["action"], bool(rule["settled_by"])) for rule in report["rules"]],
            [("keep", False), ("repair", False), ("remove", False), ("review", True)],
        )
        self.assertEqual(set(report["summary"]["actions"].values()), {1})
        self.assertIn(
            "\nto do: repair 1, remove 1, review 1, keep 1", self.run_tool(*LIBS, "a.supp").stdout
        )
        self.assertEqual(
            self.mended(FOUR), "leak:^tent_open$\nleak:^tent_raise_v2$\nleak:realloc\n"
        )

    def test_the_page_leads_with_the_error(self):
        page = self.run_tool(*LIBS, "--format", "html", "a.supp").stdout
        self.assertRegex(page, r'class="tag error">review</span> <code>leak:realloc')
        self.assertLess(page.index("leak:realloc"), page.index("<h2>Files"))

    def test_fix_only(self):
        twice = FOUR + "leak:realloc\n"
        for only, expected in (
            (["a.supp:2"], twice.replace("raise", "raise_v2")),
            (["redundant"], FOUR),
            (["./a.supp:3", "redundant"], FOUR.replace("leak:^tent_waterproof_seams$\n", "")),
            (["a.supp:1"], twice),
        ):
            with self.subTest(only):
                self.assertEqual(self.mended(twice, *(f"--fix-only={o}" for o in only)), expected)
        for wrong in ("a.supp:9", "b.supp:1", "goon"):
            ran = self.run_tool(*MEND, "--fix-only", wrong, "a.supp", status=2)
            self.assertIn(f"'{wrong}'", ran.stderr)

    def test_each_hunk_gives_its_reason(self):
        self.write("a.supp", FOUR.replace("raise$\n", "raise$\n" + "# filler\n#\n" * 5 + "\n"))
        patch = self.run_tool("--diff", *MEND[1:], "a.supp").stdout
        self.assertEqual(
            re.findall(r"^@@ .* @@ (.*)", patch, re.M),
            [
                "tent_raise is called tent_raise_v2 in libtent.so",
                "tent_waterproof_seams is gone from the sources, and from libtent.so",
            ],
        )

    def test_a_removal_leaves_no_empty_lines_behind(self):
        kept, gone = "leak:tent_open\n", ["leak:tent_flap\n", "leak:tent_guy\n"]
        for rules in ([kept, *gone], [*gone, kept], [gone[0], kept, gone[1]]):
            self.assertEqual(self.mended("\n".join(rules)), kept)
        self.assertEqual(
            self.mended(f"{kept}{gone[0]}\n{gone[1]}leak:tent_close\n"),
            f"{kept}\nleak:tent_close\n",
        )

    def test_the_summary_tells_what_lies_outside_the_rules(self):
        self.write("b.supp", "leak:pool_open\n")
        self.write("run.sh", "LSAN_OPTIONS=suppressions=lost.supp ./app\n")
        self.assertIn(
            "to do: mend 1 finding in scripts, waivers or the baseline; review 1 (1 only since no",
            self.run_tool("run.sh", "b.supp").stdout,
        )

    def test_frames_that_the_scripts_read_are_not_called_ignored(self):
        self.write("b.supp", valgrind_rule(*(f"fun:f{n}" for n in range(14)), kind="Memcheck:Cond"))
        for depths, is_said in ([16], False), ([13], True), ([16, 12], True), ([], True):
            run = "valgrind --error-exitcode=1 --suppressions=b.supp --num-callers=%d ./app\n"
            self.write("run.sh", "#!/bin/sh\n" + "".join(run % depth for depth in depths))
            said = self.run_tool("b.supp", "run.sh").stdout
            self.assertEqual("ignores the frames" in said, is_said, said)

    def test_a_repair_keeps_a_nul_in_a_comment(self):
        rule = valgrind_rule("# a\0b", "fun:malloc", "fun:tent_open.part.1")
        self.assertEqual(self.mended(rule), rule.replace(".part.1", "*"))

    def test_a_suggestion_keeps_its_tabs(self):
        self.library("lib/libreel.so", functions("reel_get") + "void reel_new() { reel_get(); }")
        self.write("a.supp", valgrind_rule("fun:malloc", "fun:reel_new").replace("   ", "\t"))
        self.assertIn("\tfun:reel_get\n", self.run_tool(*LIBS, "a.supp").stdout)

    def test_a_name_that_is_now_in_camel_case(self):
        self.library("lib/libtent.so", TENT + functions("tentFlapZip"))
        rule = self.audit_one("leak:^tent_flap_zip$", *LIBS)
        self.assertEqual(rule["action"], "repair")
        self.assertEqual(finding(rule, "gone")["suggestion"], "leak:^tentFlapZip$")

    def test_a_clone_is_not_unpinned_into_its_namesakes(self):
        clone = 'void zip(void) asm("tent_zip.part.0"); void zip(void) {}\n'
        for others in ("", functions("tent_zip_log")):
            self.library("lib/libtent.so", TENT + clone + others)
            for rule in ("race:tent_zip.part.0", "race:tent_zip.part.3", "race:^tent_zip$"):
                with self.subTest(rule, others=others):
                    entry = self.audit_one(rule, *LIBS, "--no-source")
                    self.assertEqual(entry["action"] == "repair", not others)

    def test_a_dropped_word_is_a_guess(self):
        rule = self.audit_one("leak:^tent_open_legacy$", *LIBS)
        found = finding(rule, "gone")
        self.assertEqual(
            (rule["action"], found["suggestion"], found["fix"]),
            ("review", "leak:^tent_open$", None),
        )

    def test_three_names_that_moved_alike_are_repaired(self):
        tails = ("grow_table", "shrink_table", "rehash_table")
        names = [f"mill_arena_{tail}" for tail in tails]
        self.library("lib/libmill.so", functions(*names, *family("mill")))
        rules = [f"leak:^mill_pool_{tail}$\n" for tail in tails]
        self.assertEqual(self.mended("".join(rules)), "".join(rules).replace("pool", "arena"))
        self.assertNotIn("arena", self.mended("".join(rules[:2])))

    def test_a_regression_is_stated_once(self):
        self.library("old/libtent.so", functions("tent_open", "tent_waterproof_seams"))
        self.write("a.supp", "leak:tent_waterproof_seams\n")
        self.run_tool("--libs", "old", "--output", "json:old.json", "a.supp")
        self.library("lib/libtent.so", TENT, "-O0")
        text = self.run_tool(*LIBS, "--since", "old.json", "a.supp", status=1).stdout
        self.assertEqual(
            re.findall(r"^a.supp.*? (\w+): .*?(\[.*)", text, re.M),
            [("error", "[likely-gone] [regressed]")],
        )

    def test_no_order_changes_a_result(self):
        self.library(
            "lib/libwgt.so", functions("wgt_drain_ex", *(f"wgt_x{i}" for i in range(200)))
        )
        rules = ["leak:^wgt_drain$\n", *(f"leak:^wgt_x{i}_old$\n" for i in range(200))]
        outcomes = [
            sorted((r["name"], r["action"], checks(r)) for r in self.audit("".join(order), *LIBS))
            for order in (rules, rules[::-1])
        ]
        self.assertEqual(outcomes[0], outcomes[1])
        self.assertIn(("leak:^wgt_drain$", "repair", ["gone"]), outcomes[0])


class Gone(Case):
    """Each doubt keeps a name from being gone, and is named."""

    def doubt(self, named, *arguments):
        rule = self.audit_one("leak:^tent_pole_wax$", *(arguments or LIBS))
        self.assertEqual((checks(rule), rule["action"]), (["likely-gone"], "review"))
        self.assertIn(named, rule["findings"][0]["message"])

    def test_a_stripped_object_that_builds_on_the_owner(self):
        self.library("lib/libtent.so", TENT)
        self.library("lib/stranger.so", "void entry(void) {}", "-s")
        self.expect("leak:^tent_pole_wax$", "stale", "gone", *LIBS)
        for flags in ("-s", "-s -Llib -ltent", "-Wl,-x", "-O2"):
            self.library("lib/addon.so", "void tent_open(); void entry() { tent_open(); }", flags)
            self.doubt("addon.so")

    def test_a_stripped_object_that_builds_on_it_through_another(self):
        self.library("lib/libtent.so", TENT)
        self.library("lib/libkit.so", "void kit(void) {}", "-g -Wl,--no-as-needed -Llib -ltent")
        self.library("lib/addon.so", "void kit(); void entry() { kit(); }", "-s -Llib -lkit")
        self.doubt("addon.so")

    def test_a_needed_library_that_was_not_found(self):
        self.library("away/libpegs.so", functions("pegs_open"))
        self.library("lib/libtent.so", TENT)
        self.program("app", "int main(void) {}", "-g -Wl,--no-as-needed -Llib -ltent -Laway -lpegs")
        self.doubt("libpegs.so", "--bin", "app", *LIBS)

    def test_a_host_that_looks_up_entry_points(self):
        loader = "#include <dlfcn.h>\nvoid *tent_load(char *p) { return dlsym(dlopen(p, 2), p); }"
        self.library("lib/libtent.so", TENT + loader)
        self.doubt("plug-in")

    def test_a_program_of_many_families(self):
        names = [f"{word}_op{i}" for word in "tent aa bb cc dd ee".split() for i in range(10)]
        self.program("app", functions(*names) + "int main(void) {}")
        self.doubt("app", "--bin", "app")

    def test_a_stripped_stranger_may_hold_an_absent_name(self):
        self.library("lib/libcm.so", functions("cm_open"), "-s")
        found = self.expect("leak:slot_setup", "dormant", "absent", *LIBS)
        self.assertRegex(found["notes"][0], "stripped.*libcm.so|libcm.so.*stripped")

    def test_a_debug_file_that_the_runtime_would_fetch(self):
        self.library("lib/libtent.so", TENT + "void tent_go(void) { tent_open(); }", "-O0")
        for frames in (["src:pole.c:3"], ["fun:tent_open", "fun:tent_pole_wax", "fun:tent_go"]):
            self.write("a.supp", valgrind_rule(*frames, kind="Memcheck:Cond"))
            env = {**os.environ, "DEBUGINFOD_URLS": "file:///none"}
            (rule,) = self.report(*LIBS, "--complete", "a.supp", env=env)["rules"]
            self.assertEqual((rule["verdict"], rule["action"]), ("unknown", "review"))
            self.assertIn("--debuginfod", rule["settled_by"])

    def test_chance_twins_rename_no_family(self):
        tails = ("main_context_iteration", "variant_builder_close", "init", "free")
        self.library("lib/libgx.so", functions(*(f"gx_{tail}" for tail in tails)))
        rules = self.audit("".join(f"leak:probe_{tail}\n" for tail in tails), *LIBS)
        self.assertEqual([checks(rule) for rule in rules], [["absent"]] * 4)

    def test_a_newline_in_a_librarys_name_starts_no_line(self):
        self.library("lib/libtent.so", TENT)
        self.shell("gcc -g -fPIC -shared src/tent.c -o 'lib/libte\nnt.so'; rm lib/libtent.so")
        self.write("a.supp", "leak:tent_flap\n")
        self.assertNotRegex(self.run_tool(*LIBS, "a.supp").stdout, r"\n *nt\.so")
