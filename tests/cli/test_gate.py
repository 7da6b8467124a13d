"""The grounds on which a patch may drop a rule or take in a new stack, from end to end."""

import re

from .made_logs import leak, lsan, memcheck
from .support import Case, checks, family, finding, functions, valgrind_rule

MEND = ("--fix", "--unsafe-fixes")
LIBS = ("--libs", "lib")

PRELUDE = """typedef __SIZE_TYPE__ size_t;
#define malloc __builtin_malloc
#define calloc __builtin_calloc
#define KEEP __attribute__((noinline))
static void *volatile sink;
"""
WRAPPERS = """
#ifdef __x86_64__
KEEP void *quay_get(size_t n) { void *p = malloc(n); __builtin_memset(p, 1, n); return p; }
#else
KEEP void *quay_get(size_t n) { void *p = malloc(n); if (!p) __builtin_trap(); return p; }
#endif
KEEP void *quay_note(size_t n) { sink = malloc(n); return (void *)&sink; }
KEEP void quay_alloc(size_t n) { sink = malloc(n); }
KEEP void *quay_shared(void) { static void *one; return one ? one : (one = malloc(8)); }
struct Log { char *line; };
KEEP struct Log *quay_add(struct Log *log, size_t n) { log->line = malloc(n); return log; }
void quay_open_five(struct Log *log, size_t n) { sink = quay_add(log, n); }
void quay_open_one(size_t n) { sink = quay_get(n); }
void quay_open_two(size_t n) { sink = quay_note(n); }
void quay_open_three(size_t n) { quay_alloc(n); sink = 0; }
void quay_open_four(void) { sink = quay_shared(); }
"""
CALLS = """
void quay_load(void) { sink = malloc(1); }
void quay_twice(void) { sink = malloc(1); sink = malloc(2); }
void quay_reload(void) { quay_load(); }
void quay_moved(void) { quay_reload(); }
void quay_direct(void) { quay_load(); }
void quay_zeroed(void) { sink = calloc(1, 3); }
#ifdef EAGER
#define WARM_UP() \\
    quay_load()
void quay_eager(void) { quay_load(); quay_reload(); }
void quay_traced(void) { sink = malloc(4); sink = calloc(1, 5); }
#else
#define WARM_UP()
void quay_eager(void) { quay_reload(); }
void quay_traced(void) { sink = calloc(1, 5); }
#endif
void quay_by_macro(void) { WARM_UP(); quay_reload(); }
int main(void) { return 0; }
"""
NAMESAKES = """
struct Pool { void grow_table() { sink = malloc(1); } void fill_table() { sink = malloc(2); } };
struct Heap { void grow_table() { sink = malloc(3); } };
KEEP void serve(int n) { Pool().fill_table(); n ? Pool().grow_table() : Heap().grow_table(); }
#define NAMED(f, name) void f() asm(name); void f() { sink = malloc(__LINE__); }
NAMED(a, "quay_step.isra.0")
NAMED(b, "quay_walk.isra.0")
NAMED(c, "quay_init.lto_priv.0")
NAMED(d, "quay_init.lto_priv.1")
#ifdef OTHER_BUILD
void quay_walk_all() { sink = malloc(4); }
#endif
int main(int count, char **) { serve(count); }
"""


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

    def test_a_rule_for_a_sibling_is_no_twin(self):
        self.write("a.supp", "leak:^quay_frame_sort_rows$\nleak:^quay_frame_scan_rows$\n")
        names = "quay_frame_sort_rows", "quay_frame_scan_rows", *family("quay")
        self.library("lib/libquay.so", functions(*names))
        self.store("old.json", *LIBS)
        self.library("lib/libquay.so", functions(*names[1:]))
        self.assertEqual(self.report(*LIBS, "a.supp")["rules"][0]["action"], "keep")
        rule = self.report(*LIBS, "--since=old.json", "a.supp", status=1)["rules"][0]
        self.assertEqual((rule["action"], checks(rule)), ("review", ["gone", "regressed"]))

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

    def test_a_slip_wakes_no_rule_for_a_whole_file_of_the_projects(self):
        self.library("lib/libquay.so", functions("quay_open"))
        self.program("app", "void dock_load(void) {} int main(void) {}")
        rules = "race: app.c\nrace: quay.c\nrace: dock_load\n"
        mended = self.mended(rules, *LIBS, "--bin=app")
        self.assertEqual(mended, "race: app.c\nrace:quay.c\nrace:dock_load\n")
        rule = "race:libquay.so # ours\n"
        self.assertEqual(self.mended(rule, *LIBS, "--source=."), rule)

    def test_a_stripped_library_only_hides_its_clones(self):
        self.library("lib/libquay.so", functions("quay_grow", *family("quay")), "-s")
        clones = [valgrind_rule(f"fun:quay_grow.{end}") for end in ("cold", "part.0", "_omp_fn.0")]
        for options, check in (((), "hidden"), (("--source=src",), "in-source")):
            for rule in self.audit("".join(clones), *LIBS, *options):
                self.assertIn(check, checks(rule))
                self.assertNotIn(rule["action"], ("repair", "remove"))

    def test_a_dependencys_clone_is_not_the_projects_function(self):
        clone = 'void c(void) asm("marshal_new_ticket.isra.0"); void c(void) {}\n'
        self.library("far/libquill.so", functions("quill_open") + clone)
        own = "static void marshal_new_ticket(void) {}\n" + functions(*family("quay"))
        needs = f"-s -Wl,--no-as-needed,-rpath,{self.dir}/far far/libquill.so"
        self.library("lib/libquay.so", own, needs)
        self.write("ours/quay.c", own)
        rule = valgrind_rule("fun:marshal_new_ticket")
        self.assertIn("libquill.so has it", self.audit_one(rule, *LIBS)["findings"][0]["message"])
        self.assertEqual(checks(self.audit_one(rule, *LIBS, "--source=ours")), ["in-source"])

    def test_a_name_that_valgrind_does_not_show_is_no_other_form_of_itself(self):
        self.library("lib/liba.so", functions("dock_open"))
        self.library("lib/libquay.so", functions(*family("frame")))
        rule = self.audit_one(valgrind_rule("fun:frame_dummy"), *LIBS)
        self.assertNotIn("has it as", rule["findings"][0]["message"])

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

    def repaired(self, frames, *options):
        """The patterns of the rule that the patch adds or puts in; none if it changes nothing."""
        old = valgrind_rule(*(f"fun:{name}" for name in frames.split()))
        new = self.mended(old, *options).replace(old, "").split()
        return " ".join(word.removeprefix("fun:") for word in new if word.startswith("fun:"))

    def test_a_wrapper_is_one_that_the_code_shows_to_hand_the_block_on(self):
        source = PRELUDE + WRAPPERS
        for compiler, flags in (
            ("gcc", "-g -O0"),
            ("gcc", "-O2"),
            ("aarch64-linux-gnu-gcc", "-g -O2 -nostdlib"),
            ("aarch64-linux-gnu-gcc", "-O0 -nostdlib"),
        ):
            self.library("lib/libquay.so", source, f"{flags} -Wl,-Bsymbolic", compiler)
            sites = [f"quay_open_{number}" for number in ("one", "two", "three", "four", "five")]
            rules = "".join(valgrind_rule("fun:malloc", f"fun:{site}") for site in sites)
            actions = [rule["action"] for rule in self.audit(rules, *LIBS)]
            with self.subTest(compiler=compiler, flags=flags):
                self.assertEqual(actions, ["repair", "review", "review", "review", "review"])

    def test_a_call_has_moved_only_if_no_build_of_the_sources_makes_it(self):
        app = "--bin", str(self.program("app", PRELUDE + CALLS))
        for frames, with_sources in (
            ("malloc quay_load quay_moved", ""),
            ("malloc quay_load quay_reload quay_direct", ""),
            ("malloc quay_load quay_dissolved quay_direct", ""),
            ("malloc quay_load quay_eager", ""),
            ("malloc quay_load quay_by_macro", ""),
            ("malloc quay_zeroed", "calloc quay_zeroed"),
            ("malloc quay_traced", ""),
        ):
            with self.subTest(frames):
                new = self.repaired(frames, *app, "--source=src")
                self.assertEqual(new.replace("*", ""), with_sources)
                self.assertEqual(self.repaired(frames, *app), "")
        rule = valgrind_rule("fun:malloc", "fun:quay_traced")
        notes = finding(self.audit_one(rule, *app, "--source=src"), "impossible-stack")["notes"]
        self.assertIn("quay_traced still calls malloc in the sources", notes[-1])

    def test_a_caller_is_dropped_only_if_the_compiler_may_have_inlined_it(self):
        source = PRELUDE + CALLS + "".join(f"void {name}(void) {{}}" for name in family("quay"))
        for flags, new in ("-O0", "malloc quay_load quay_direct"), ("-g -O0", ""):
            self.library("lib/libquay.so", source, flags)
            old = "malloc quay_load quay_dissolved quay_direct"
            self.assertEqual(self.repaired(old, *LIBS), new)

    def test_a_log_shows_no_move_in_the_projects_code_that_may_be_a_new_call(self):
        self.program("app", PRELUDE + CALLS)
        self.library("lib/libquay.so", PRELUDE + CALLS)
        for old, logged in (
            ("malloc quay_load quay_moved", "malloc quay_load quay_reload quay_moved"),
            ("malloc quay_load quay_warm quay_moved", "malloc quay_load quay_reload quay_moved"),
            ("malloc quay_traced", "calloc quay_traced"),
        ):
            with self.subTest(old):
                log = memcheck(leak(f"{logged} main"))
                self.write("run.log", log)
                self.assertIn(logged[1:], self.repaired(old, *LIBS, "--log=run.log"))
                self.write("run.log", re.sub(r"/\S*/libquay.so", str(self.dir / "app"), log))
                self.assertEqual(self.repaired(old, "--bin=app", "--log=run.log"), "")

    def test_another_kind_of_leak_is_taken_in_only_at_the_one_call_of_its_site(self):
        self.library("lib/libquay.so", PRELUDE + CALLS)
        for site, kinds in ("quay_load", "definite,possible"), ("quay_twice", "definite"):
            start = int(self.shell(f"nm lib/libquay.so | grep {site}").split()[0], 16)
            log = memcheck(leak(f"malloc {site} main", "possibly lost"))
            self.write("run.log", log.replace("0x4110", f"0x{0x4000 + start + 8:X}"))
            rule = valgrind_rule("match-leak-kinds: definite", "fun:malloc", f"fun:{site}")
            self.assertIn(f": {kinds}\n", self.mended(rule, *LIBS, "--log=run.log"))

    def test_a_pattern_that_says_less_must_fit_no_other_function(self):
        self.program("app", PRELUDE + NAMESAKES, "-g -O2", "g++")
        for frames, new in (
            ("malloc _ZN4Pool10fill_tableEv _Z5servei", "malloc fill_table _Z5servei"),
            ("malloc _ZN4Pool10grow_tableEv _Z5servei", ""),
            ("malloc quay_step", "malloc quay_step*"),
            ("malloc quay_walk", "malloc quay_walk.isra.0"),
            ("malloc quay_init.lto_priv.0", ""),
        ):
            with self.subTest(frames):
                self.assertEqual(self.repaired(frames, "--bin=app", "--source=src"), new)

    def test_another_builds_repair_is_not_taken_where_both_stacks_exist(self):
        self.write("a.supp", valgrind_rule("fun:malloc", "fun:quay_load", "fun:quay_eager"))
        self.library("lazy/libquay.so", PRELUDE + CALLS)
        self.library("lib/libquay.so", PRELUDE + CALLS, "-g -DEAGER")
        self.store("lazy.json", "--libs=lazy")
        self.assertIn("fun:quay_reload", self.read("lazy.json"))
        added = self.repaired("malloc quay_load quay_eager", *LIBS, "--with=lazy.json")
        self.assertEqual(added, "")
