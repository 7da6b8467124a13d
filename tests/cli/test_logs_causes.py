"""What made a run red: the causes, whose they are, what to do, and --add-rules."""

import os
import re
import unittest

from .made_logs import block, error, leak, lsan, lsan_table, memcheck, tsan
from .support import Case, checks, functions

QUAY = """#include <stdlib.h>
struct stream { void *state; };
struct handle { void *part; };
void *volatile sink;
void *quay_match(void) { return malloc(1); }
int quay_type(void **out) { *out = malloc(1); return 0; }
int quay_begin(struct stream *stream) { stream->state = malloc(1); return 0; }
int quay_run(struct handle *handle) { sink = malloc(1); return 0; }
int quay_boot(int *argc, char ***argv) { sink = malloc(1); return 0; }
void quay_walk(void (*each)(void)) { sink = malloc(1); sink = 0; each(); }
void (*quay_hook)(void);
void quay_poll(void) { sink = malloc(1); sink = 0; if (quay_hook) quay_hook(); }
"""
CALLER = """struct stream { void *state; };
struct handle;
void *quay_match(void);
int quay_type(void **), quay_begin(struct stream *), quay_run(struct handle *);
int quay_boot(int *, char ***);
void quay_walk(void (*)(void)), quay_poll(void);
void by_result(void) { quay_match(); }
void by_pointer(void) { void *type; quay_type(&type); }
void by_struct(void) { struct stream stream; quay_begin(&stream); }
void idle(void) {}
int main(void) {
    by_result(), by_pointer(), by_struct();
    quay_run(0);
    quay_boot(0, 0);
    quay_walk(idle);
    quay_poll();
}
"""
DOCK = """#include <stdlib.h>
struct hooks { void (*each)(void); };
void *volatile sink, *tables;
static void (*hook)(void);
void dock_on(void (*each)(void)) { hook = each; }
void dock_use(const struct hooks *hooks) { hook = hooks->each; }
static void third(void) { if (hook) hook(); }
static void second(void) { third(); }
static void first(void) { second(); }
void dock_poll(void) { sink = malloc(1); sink = 0; first(); }
void dock_tables(void) { tables = malloc(1); }
void *dock_part(void) { return malloc(1); }
void *dock_open(int mode) { dock_tables(); return dock_part(); }
"""
LSAN = "LSAN_OPTIONS=fast_unwind_on_malloc=0:use_stacks=0:use_registers=0"
LSAN_JOB = f"{LSAN} setarch -R ./app 2>&1 || true"
REACHABLE = "still reachable"
COND = "Conditional jump or move depends on uninitialised value(s)"


class Causes(Case):
    def causes(self, log, rules="", *arguments):
        self.write("run.log", log)
        self.write("rules.supp", rules)
        return self.report("--log", "run.log", *arguments, "rules.supp")["causes"]

    def test_each_has_one_thing_to_do(self):
        race = tsan("pthread_mutex_lock omp_?", "pthread_mutex_init omp_?")
        race = race.replace("code.c:3 (libpthread.so", "<null> (libtsan.so.2")
        race = race.replace("omp_? code.c:3", "<null> <null>")
        for log, rules, remedy, says in (
            (lsan("malloc app_run main"), "", "mend", "since it is yours"),
            (memcheck(leak("malloc pool_new app_a main", "possibly lost")), "", "mend", "yours"),
            (lsan("malloc pool_open start_thread"), "", "add-rule", "--add-rules"),
            (lsan("malloc pool_open main"), "", "review", "--bin"),
            (memcheck(error(COND, "pool_get main")), "", "set-option", "--track-origins=yes"),
            (
                lsan("malloc pool_open main"),
                "leak:pool_open\n",
                "load-rule",
                "rules.supp:1 matches",
            ),
            (lsan("malloc pool_open"), "", "set-option", "fast_unwind_on_malloc=0"),
            (race, "", "set-option", "ignore_noninstrumented_modules=1"),
            (
                memcheck(leak("malloc pool_open.part.0 main")),
                block("malloc pool_open"),
                "mend-rule",
                "--fix",
            ),
            (
                lsan("malloc pool_a pool_b pool_c pool_d pool_e pool_list_new app_run main"),
                "",
                "review",
                "frees what pool_list_new gives",
            ),
        ):
            with self.subTest(remedy=remedy, log=log):
                (cause,) = self.causes(log, rules)
                self.assertEqual((cause["remedy"], cause["own"]), (remedy, remedy == "mend"))
                self.assertIn(says, cause["help"])

    def test_they_come_first_and_reach_every_format(self):
        log = "[ RUN      ] Pool.Fills\n" + lsan("malloc pool_open app_a main", "malloc app_b main")
        own, theirs = self.causes(log, "leak:realloc\n")
        self.assertEqual((own["site"]["function"], own["test"]), ("app_b", "Pool.Fills"))
        self.assertEqual((theirs["project_frame"]["function"], theirs["line"]), ("app_a", 4))
        text = self.run_tool("--log", "run.log", "rules.supp").stdout
        self.assertRegex(
            text, r"^the logs have 2 reports with 2 causes, 1 of them yours\n\n.*app_b"
        )
        for form in (
            "--quiet",
            *(f"--format={name}" for name in "html sarif gitlab junit".split()),
        ):
            printed = self.run_tool("--log", "run.log", form, "rules.supp").stdout
            self.assertIn("direct leak in pool_open", printed, form)

    def test_a_baseline_accepts_a_cause_wherever_it_is_logged(self):
        self.causes(lsan("malloc pool_open main"))
        self.run_tool("--log", "run.log", "--write-baseline", "known.json", "rules.supp")
        options = ("--log", "run.log", "--baseline", "known.json", "--fail-on", "warning")
        for function, status in (("pool_open", 0), ("pool_fill", 1)):
            self.write("run.log", "later\n" + lsan(f"malloc {function} main"))
            self.run_tool(*options, "rules.supp", status=status)

    def test_indirect_leaks_fold_under_their_own_root(self):
        log = memcheck(
            leak("malloc map_part map_load app_use main", "indirectly lost"),
            leak("malloc font_name font_scan main", "indirectly lost"),
            leak("malloc map_tree_new app_use main"),
            leak("malloc font_scan main"),
            leak("malloc ring_link main", "indirectly lost"),
        )
        self.assertEqual(
            [(c["site"]["function"], c["own"], c["count"], c["kind"]) for c in self.causes(log)],
            [
                ("app_use", True, 2, "definitely lost"),
                ("font_scan", False, 2, "definitely lost"),
                ("ring_link", False, 1, "indirectly lost"),
            ],
        )

    def test_memory_of_the_programs_makes_a_bad_access_in_a_library_its_own(self):
        access = error("Invalid read of size 1", "quay_hash quay_get app_run main")[:-1]
        for story, stack, own in (
            ("inside a block of size 8 free'd", "free app_run main", True),
            ("inside a block of size 8 free'd", "free quay_close app_end main", True),
            ("after a block of size 8 alloc'd", "malloc app_run main", True),
            ("after a block of size 8 alloc'd", "malloc quay_get app_run main", False),
        ):
            with self.subTest(stack=stack):
                second = error(f" Address 0x10 is 0 bytes {story}", stack)
                second = second.replace("/opt/libfree.so", "/lib/vgpreload_memcheck-amd64-linux.so")
                (cause,) = self.causes(memcheck(access + second))
                self.assertEqual(cause["own"], own)

    def test_a_rule_for_other_peoples_code_that_hides_an_own_fault_is_too_broad(self):
        own = "malloc app_body loom_each main"
        for rule, log, is_broad in (
            ("leak:loom_\n", lsan(own), True),
            ("leak:loom_list_new\n", lsan("malloc loom_list_new app_body main"), True),
            (block("malloc ... loom_each"), memcheck(leak(own)), True),
            ("leak:app_body\n", lsan(own), False),
            (block("malloc app_body loom_each"), memcheck(leak(own)), False),
            ("leak:loom_\n", lsan("malloc loom_each main"), False),
        ):
            with self.subTest(rule=rule, log=log):
                self.write("run.log", log)
                entry = self.audit_one(rule, "--log", "run.log")
                self.assertEqual("too-broad" in checks(entry), is_broad)

    def test_an_allocator_of_the_programs_is_found_from_the_logs(self):
        callers = [leak(f"malloc app_core app_get app_use{n} main", size=8 * n) for n in (1, 2, 3)]
        causes = self.causes(memcheck(*callers), block("malloc app_core"))
        self.assertEqual(
            [c["site"]["function"] for c in causes], [f"app_use{n}" for n in (3, 2, 1)]
        )
        self.assertIn(
            "the project's allocator", self.run_tool("--log", "run.log", "rules.supp").stdout
        )

    def test_the_functions_that_run_a_script_are_known_by_their_whole_names(self):
        for pattern, is_broad in (("pyrun_file", True), ("__rust_alloc", True), ("run_fi", False)):
            self.assertEqual(checks(self.audit_one(f"leak:{pattern}\n")) == ["too-broad"], is_broad)

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_signatures_tell_which_blocks_the_program_was_handed(self):
        self.library("libquay.so", QUAY, "-g")
        self.program("app", CALLER, "-g -fsanitize=leak -L. -lquay -Wl,-rpath,'$ORIGIN'")
        for strip in ("", "strip libquay.so;"):
            with self.subTest(strip=strip):
                causes = self.causes(self.shell(strip + LSAN_JOB), "", "--bin", "app")
                self.assertEqual(
                    {cause["site"]["function"]: cause["remedy"] for cause in causes},
                    {
                        **{name: "mend" for name in ("by_result", "by_pointer", "by_struct")},
                        **{name: "add-rule" for name in ("quay_run", "quay_boot")},
                        **{name: "review" for name in ("quay_walk", "quay_poll")},
                    },
                )

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_main_is_that_of_the_given_program_beside_others(self):
        self.library("libquay.so", QUAY, "-g")
        for path in "app", "tools/other":
            self.program(path, CALLER, "-g -fsanitize=leak -L. -lquay -Wl,-rpath,'$ORIGIN'")
        causes = self.causes(self.shell(LSAN_JOB), "", "--bin", "app", "--libs", "tools")
        remedies = {cause["site"]["function"]: cause["remedy"] for cause in causes}
        self.assertEqual(remedies["quay_run"], "add-rule")

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_without_any_dwarf_the_callers_code_tells_of_a_result(self):
        self.library("libquay.so", QUAY, "-s")
        source = (
            "void *quay_match(void); int main(void) { void *volatile p = quay_match(); p = 0; }"
        )
        self.program("app", source, "-fsanitize=leak -L. -lquay -Wl,-rpath,'$ORIGIN'")
        (cause,) = self.causes(self.shell(LSAN_JOB), "", "--bin", "app")
        self.assertEqual((cause["own"], cause["site"]["function"]), (True, "main"))

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_an_undescribed_function_that_is_passed_a_pointer_gets_no_rule(self):
        self.library("libquay.so", QUAY, "-s")
        self.program("app", CALLER, "-g1 -O0 -fsanitize=leak -L. -lquay -Wl,-rpath,'$ORIGIN'")
        causes = self.causes(self.shell(LSAN_JOB), "", "--bin", "app")
        remedies = {cause["site"]["function"]: cause["remedy"] for cause in causes}
        self.assertEqual(
            [remedies[f"quay_{name}"] for name in ("type", "begin", "walk", "run", "boot")],
            ["review", "review", "review", "add-rule", "add-rule"],
        )

    def test_what_is_lost_deep_in_a_handler_for_a_needed_library_is_not_handed_out(self):
        self.library("libsax.so", functions("sax_parse"))
        log = lsan("malloc font_a font_b font_c font_d sax_parse font_list_new app_run main")
        for flags, remedy in (("", "review"), ("-Wl,--no-as-needed -L. -lsax", "add-rule")):
            self.library("libfont.so", functions("font_a"), flags)
            (cause,) = self.causes(log, "", "--libs", "libfont.so", "--libs", "libsax.so")
            self.assertEqual(cause["remedy"], remedy)

    def test_an_error_is_a_librarys_only_if_its_caller_is_cleared(self):
        param = "Syscall param write(buf) points to uninitialised byte(s)"
        made = " Address 0x10 is 0 bytes inside a block of size 8 alloc'd"
        unset = " Uninitialised value was created by a stack allocation"
        for head, stories, remedy in (
            (COND, [(unset, "quay_fill")], "add-rule"),
            (COND, [(unset, "app_run")], "mend"),
            (param, [(made, "malloc quay_open main")], "review"),
            (param, [(made, "malloc quay_open main"), (unset, "app_run")], "mend"),
            ("Invalid read of size 1", [], "review"),
        ):
            with self.subTest(head=head, stories=stories):
                parts = [(head, "quay_put app_run main"), *stories]
                (cause,) = self.causes(memcheck("".join(error(*p)[:-1] for p in parts) + "\n"))
                self.assertEqual(cause["remedy"], remedy)

    def test_a_program_that_only_runs_the_projects_plug_in_is_other_peoples(self):
        self.library("ext.so", functions("ext_run"), source_name="project/ext.c")
        self.program("host", functions("host_intern") + "int main(void) {}")
        log = lsan("malloc host_intern main").replace("libhost.so", "host").replace("/app", "/host")
        log = re.sub(r"\(/opt/host\+\w+\)", f"{self.dir}/src/host.c:1", log)
        for sources, own in (("src/project", False), ("src", True)):
            (cause,) = self.causes(
                log, "", "--bin", "host", "--libs", "ext.so", "--source", sources
            )
            self.assertEqual(cause["own"], own)


class AddRules(Case):
    def add(self, log, *arguments, status=(0, 1)):
        self.write("run.log", log)
        return self.run_tool("--log", "run.log", "--add-rules", *arguments, status=status)

    def test_the_patch_has_rules_for_other_peoples_causes_alone(self):
        log = lsan("malloc pool_open start_thread", "malloc app_run main")
        for before, gap, newline in (
            ("", "", "\n"),
            ("leak:a_b", "\n\n", "\n"),
            ("leak:a_b\r\n", "", "\r\n"),
        ):
            with self.subTest(before=before):
                self.write("a.supp", before)
                self.write("a.patch", self.add(log, "--diff", "a.supp").stdout)
                self.assertIn("1 rule added", self.add(log, "--fix", "a.supp").stderr)
                after = self.read("a.supp")
                self.assertTrue(
                    after.startswith(before + gap + "# direct leak in pool_open"), after
                )
                self.assertTrue(after.endswith(f"{newline}leak:^pool_open${newline}"), after)
                self.assertNotIn("app_run", after)
                self.assertIn("+leak:^pool_open$", self.read("a.patch"))
                self.assertEqual(self.add(log, "--diff", "a.supp").stdout, "")

    def test_of_several_files_it_takes_the_one_that_the_run_used(self):
        self.write("a.supp", "leak:kite_fly\n")
        self.write("b.supp", "leak:kite_land\n")
        log = lsan("malloc pool_open start_thread")
        self.assertIn("name just one", self.add(log, "--fix", "a.supp", "b.supp", status=2).stderr)
        other = memcheck(leak("malloc pool_open start_thread"))
        self.assertIn("no file can take", self.add(other, "--fix", "a.supp", status=2).stderr)
        self.add(log + lsan_table("kite_land"), "--fix", "a.supp", "b.supp")
        self.assertEqual(["pool_open" in self.read(f"{n}.supp") for n in "ab"], [False, True])
        self.assertIn("needs --log, and --diff or --fix", self.add(log, "a.supp", status=2).stderr)

    def test_a_librarys_state_shares_a_rule_that_spares_what_its_allocator_gives(self):
        source = "#include <stdlib.h>\nvoid *pool_%s(size_t n) { return malloc(n); }\n"
        pool = "obj:*/libpool.so*"
        theirs = [leak(f"malloc pool_get pool_a pool_use{n} main", REACHABLE) for n in range(9)]
        for exports, own, depth in (
            ("get", [], 1),
            ("get alloc", [], 2),
            ("get", [leak("malloc pool_xmalloc pool_new app_a main", REACHABLE)], 3),
        ):
            self.library("libpool.so", "".join(source % name for name in exports.split()), "-O0")
            self.write("a.supp", "")
            self.add(memcheck(*theirs, *own), "--libs", "libpool.so", "--fix", "a.supp")
            rule = block(
                ["*"] + [pool] * depth,
                extra="match-leak-kinds: reachable",
                name="libpool: still-reachable state",
            )
            self.assertEqual(self.read("a.supp").partition("\n")[2], rule)

    def test_a_rule_that_would_hide_an_own_fault_is_refused(self):
        self.write("a.supp", "")
        log = lsan("malloc pool_each start_thread", "malloc app_visit pool_each main")
        ran = self.add(log, "--fix", "a.supp")
        self.assertEqual(self.read("a.supp"), "")
        self.assertIn("no safe rule can be written for it", ran.stdout)

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_a_function_that_may_lead_to_a_callback_gets_no_rule(self):
        self.library("libdock.so", DOCK, "-s")
        self.write("main.c", "void dock_poll(), start(); int main() { start(); dock_poll(); }")
        head = "struct hooks { void (*each)(void); }; static void mine(void) {}\n"
        head += "void dock_on(void (*)(void)), dock_use(const struct hooks *);\n"
        for body, debug, is_added in (
            ("mine();", "-g", True),
            ("dock_on(mine);", "-g", False),
            ("dock_on(mine);", "-g1", False),
            ("static const struct hooks all = {mine}; dock_use(&all);", "-g", False),
        ):
            with self.subTest(body=body, debug=debug):
                flags = f"main.c {debug} -fsanitize=leak -L. -ldock -Wl,-rpath,'$ORIGIN'"
                self.program("app", head + f"void start(void) {{ {body} }}", flags)
                self.write("a.supp", "")
                ran = self.add(self.shell(LSAN_JOB), "--bin", "app", "--fix", "a.supp")
                self.assertEqual("leak:^dock_poll$" in self.read("a.supp"), is_added)
                self.assertEqual("faults in a callback" in ran.stdout, not is_added)

    @unittest.skipUnless(os.path.exists("/proc/self"), "the real runtimes need /proc")
    def test_a_virtual_method_is_a_callback(self):
        head = "struct Job { virtual void run() = 0; }; void add(Job *), poll();\n"
        body = "Job *job; void add(Job *given) { job = given; }\n"
        body += "void *volatile p; void poll() { p = new char; p = 0; job->run(); }"
        self.library("libjob.so", head + body, "-s", "g++")
        source = head + "struct Mine : Job { void run() {} } mine;\n"
        source += "int main() { add(&mine); poll(); }"
        self.program("app", source, "-g -fsanitize=leak -L. -ljob -Wl,-rpath,'$ORIGIN'", "g++")
        self.write("a.supp", "")
        ran = self.add(self.shell(LSAN_JOB), "--bin", "app", "--fix", "a.supp")
        self.assertEqual(self.read("a.supp"), "")
        self.assertIn("faults in a callback", ran.stdout)

    def test_a_race_in_a_library_that_is_passed_memory_gets_no_rule(self):
        def race(allocation):
            log = tsan("memcpy dock_fill main", "memcpy dock_fill app_work", allocation)
            head, _, tail = log.rpartition("Write of size 4 at 0x10 by")
            log = f"{head}Location is heap block of size 8 at 0x10 allocated by{tail}"
            return re.sub(r"lib(memcpy|malloc)\.so", "libtsan.so.2", log)

        self.write("a.supp", "")
        for allocation, own in (("malloc main", True), ("malloc dock_get main", False)):
            self.add(race(allocation), "--fix", "a.supp")
            self.assertEqual(self.read("a.supp"), "")
            (cause,) = self.report("--log", "run.log", "a.supp")["causes"]
            self.assertEqual(cause["own"], own)
        self.library("libdock.so", "void dock_fill() {}", "-s")
        for parameter, is_added in (("char *", False), ("int", True)):
            source = f"void dock_fill({parameter}); int main(void) {{ dock_fill(0); }}"
            self.program("app", source, "-g -L. -ldock -Wl,-rpath,'$ORIGIN'")
            self.add(race("malloc dock_get"), "--bin", "app", "--fix", "a.supp")
            self.assertEqual("race:^dock_fill$" in self.read("a.supp"), is_added)

    def test_a_handle_that_the_program_keeps_gets_no_rule(self):
        self.library("libdock.so", DOCK, "-s")
        for use, is_kept in (("kept = dock_open(1)", True), ("dock_open(1)", False)):
            source = f"void *dock_open(int), *kept; int main(void) {{ {use}; }}"
            self.program("app", source, "-g -L. -ldock -Wl,-rpath,'$ORIGIN'")
            log = memcheck(
                leak("malloc dock_part dock_open main", REACHABLE),
                leak("malloc dock_tables dock_open main", REACHABLE),
            )
            for line in self.shell("nm -D libdock.so; nm app").splitlines():
                address, is_code, name = line.partition(" T ")
                if is_code:
                    log = re.sub(rf"0x\w+: {name} ", f"0x{address}: {name} ", log)
            self.write("a.supp", "")
            self.add(log, "--bin", "app", "--fix", "a.supp")
            causes = self.report("--log", "run.log", "--bin", "app", "a.supp")["causes"]
            self.assertEqual(any(not cause["covered"] for cause in causes), is_kept)
