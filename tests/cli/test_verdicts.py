"""Who owns a name that is not there, and what that shows."""

from .support import Case, checks, functions, valgrind_rule

POOL = functions("wgt_pool_open", "wgt_pool_close", "wgt_queue_push")
LIBS = ("--libs", "lib")


class Owners(Case):
    def test_by_what_the_owner_shows(self):
        for flags, verdict, check in [
            ("-g", "stale", "gone"),
            ("", "stale", "likely-gone"),
            ("-s", "dormant", "hidden"),
        ]:
            with self.subTest(flags):
                self.library("lib/libwidget.so", POOL, flags)
                self.assertIn(
                    "libwidget.so",
                    self.expect("leak:wgt_pool_drain", verdict, check, *LIBS)["message"],
                )

    def test_dwarf_of_other_code_proves_nothing(self):
        self.write("other.c", "int helper(void) { return 1; }")
        self.shell("gcc -g -fPIC -c other.c")
        self.library("lib/libwidget.so", POOL, "other.o")
        self.expect("leak:wgt_pool_drain", "stale", "likely-gone", *LIBS)
        self.expect(
            valgrind_rule("fun:malloc", "fun:drain", "fun:wgt_pool_open"),
            "stale",
            "likely-gone",
            *LIBS,
        )

    def test_a_missing_sub_family_may_be_a_plug_in(self):
        self.library(
            "lib/libwidget.so",
            POOL + "#include <dlfcn.h>\nvoid *wgt_load(char *p) { return dlopen(p, 2); }",
        )
        self.assertIn(
            "plug-in", self.expect("leak:wgt_gpu_map", "stale", "likely-gone", *LIBS)["message"]
        )
        self.expect("leak:wgt_pool_drain", "stale", "gone", *LIBS)

    def test_common_words_and_templates_have_no_owner(self):
        self.library(
            "lib/libwidget.so",
            functions("do_start", "do_stop", "sys_open", "sys_close", "ZIP_open", "ZIP_close"),
        )
        self.library("lib/test.so", functions("test_one", "test_two"), source_name="t.c")
        self.library("lib/libzip.so", functions("ZIP_read", "ZIP_write"))
        for name in (
            "do_regexpr",
            "sys_mutex",
            "_test_malloc",
            "zip_unencode_write",
            "std::promise<Wgt>",
            "Kite::",
        ):
            with self.subTest(name):
                self.expect(f"leak:{name}", "dormant", "absent", *LIBS)

    def test_a_caller_that_every_object_has_places_no_name(self):
        self.write("a.cc", "struct A { A() { new int; } } a; int main() {}")
        caller = "fun:__static_initialization_and_destruction_0"
        rule = valgrind_rule("fun:malloc", "fun:pool", caller)
        for level in "-O0", "-O1":
            self.shell(f"g++ -g {level} -fno-allocation-dce a.cc -o app")
            self.expect(rule, "dormant", "absent", "--bin", "app")

    def test_an_old_version_is_the_librarys_and_not_its_wrappers(self):
        self.library("lib/libwrap.so", functions("pthread_create") + "int puts(); void *p = puts;")
        rule = valgrind_rule("...", "fun:pthread_create@@GLIBC_2.1")
        (found,) = self.audit(rule, *LIBS)
        self.assertIn("libc.so.6 has", found["findings"][0]["message"])

    def test_a_name_without_an_owner_may_be_static_in_a_stripped_library(self):
        self.write("a.supp", "leak:^bignum_expand$\n")
        for flags in "-g", "-s":
            self.library("lib/libwidget.so", POOL, flags)
            said = self.run_tool(*LIBS, "a.supp").stdout
            self.assertEqual("not here, or hidden in a stripped library" in said, flags == "-s")

    def test_a_namespace_is_a_family(self):
        self.library(
            "lib/libx.so",
            "namespace kite { int fly(int n) { return n; } int land() { return 2; } }",
            compiler="g++",
        )
        self.expect("leak:kite::hover", "stale", "gone", *LIBS)

    def test_an_opposite_is_no_new_name(self):
        self.library(
            "lib/libwidget.so", functions("wgt_perror", "wgt_buffer_unlock", "wgt_cursor_set")
        )
        for name in ("wgt_error", "wgt_buffer_lock", "wgt_cursor_get"):
            self.assertIsNone(self.expect(f"leak:^{name}", "stale", "gone", *LIBS)["suggestion"])

    def test_a_renamed_family(self):
        self.library(
            "lib/librun.so",
            functions("nrun_state_base_activate_job", "nrun_init", "nrun_daemon_mailbox_poll"),
        )
        rules = self.audit(
            (
                "leak:orun_state_base_activate_job\nleak:orun_init\nleak:orun_daemon_mailbox_poll\n"
                "leak:orun_submit\nleak:other_init\n"
            ),
            *LIBS,
        )
        self.assertEqual(
            [(checks(rule), rule["findings"][0]["suggestion"]) for rule in rules],
            [
                (["likely-gone"], "leak:nrun_state_base_activate_job"),
                (["likely-gone"], "leak:nrun_init"),
                (["likely-gone"], "leak:nrun_daemon_mailbox_poll"),
                (["likely-gone"], None),
                (["absent"], None),
            ],
        )

    def test_a_tail_of_common_words_is_no_twin(self):
        self.library("lib/libucx.so", functions("ucz_error_signal_handler"))
        self.expect("leak:profiler_error_signal_handler", "dormant", "absent", *LIBS)

    def test_a_caller_is_evidence_unless_it_calls_back(self):
        self.library("lib/libwidget.so", POOL + "void wgt_each(void (*visit)(void)) { visit(); }")
        self.expect(
            valgrind_rule("fun:malloc", "fun:grab", "fun:wgt_pool_open"), "stale", "gone", *LIBS
        )
        self.expect(
            valgrind_rule("fun:malloc", "fun:grab", "fun:wgt_each"), "dormant", "absent", *LIBS
        )

    def test_a_strangers_main_is_no_evidence(self):
        self.program("lib/tool", functions("setup") + "int main(void) { setup(); }")
        self.expect(valgrind_rule("fun:malloc", "fun:grab", "fun:main"), "dormant", "absent", *LIBS)
        self.expect(valgrind_rule("fun:malloc", "fun:main"), "live", None, *LIBS)
        self.expect(
            valgrind_rule("fun:malloc", "fun:main"),
            "stale",
            "impossible-stack",
            "--bin",
            "lib/tool",
        )

    def test_complete(self):
        self.library("lib/libwidget.so", POOL, "-s")
        for rule, check in (("leak:wgt_pool_drain", "hidden"), ("leak:Kite::", "absent")):
            self.assertEqual(
                self.expect(rule, "stale", check, *LIBS, "--complete")["level"], "error"
            )
        self.library("gone/libdep.so", functions("dep_open"))
        self.library(
            "lib/libuser.so", "void dep_open(void); void user(void) { dep_open(); }", "-Lgone -ldep"
        )
        self.assertIn(
            "libdep.so",
            self.expect("leak:Kite::", "unknown", "unreadable", *LIBS, "--complete")["message"],
        )

    def test_a_library_under_another_version_or_name(self):
        self.library("lib/libwidget.so.2.1.0", POOL)
        found = self.expect(
            valgrind_rule("...", "obj:/usr/lib64/libwidget.so.1.3.56.0"), "stale", "moved", *LIBS
        )
        self.assertEqual((found["suggestion"], found["fix"]), ("obj:*/libwidget.so.2.1.0*", None))
        self.assertEqual(
            self.expect("leak:libwidget2", "stale", "likely-gone", *LIBS)["suggestion"],
            "leak:libwidget.so",
        )
        self.expect("leak:libgadget.so", "dormant", "absent", *LIBS)

    def test_needed_libraries_are_found_as_the_loader_would(self):
        self.library("private/libdep.so", functions("dep_open"))
        self.program(
            "bin/app",
            "void dep_open(void); int main(void) { dep_open(); }",
            "-Lprivate -ldep -Wl,-rpath,'$ORIGIN/../private'",
        )
        self.expect("leak:^dep_open$", "live", None, "--bin", "bin/app", "--complete")
        self.expect("leak:bin/../private/libdep.so", "live", None, "--bin", "bin/app", "--complete")

    def test_a_copy_in_scope_comes_first_and_that_is_said(self):
        self.library("old/libdep.so", functions("dep_open", "dep_old"))
        self.library("lib/libdep.so", functions("dep_open", "dep_new"))
        self.program(
            "app",
            "void dep_open(void); int main(void) { dep_open(); }",
            f"old/libdep.so -Wl,-rpath,{self.dir}/old",
        )
        self.write("a.supp", "leak:dep_old")
        ran = self.run_tool("--bin", "app", *LIBS, "a.supp", status=1)
        self.assertIn(f"app would load {self.dir}/old/libdep.so", ran.stderr)

    def test_a_checks_file_name_needs_no_dot(self):
        self.program(
            "app",
            '#line 1 "include/complex"\nint main(int n) { return n + 1; }',
            "-s -fsanitize=undefined",
        )
        self.expect(
            "signed-integer-overflow:include/complex", "live", None, "--bin", "app", "--complete"
        )

    def test_interceptors_need_no_c_library_in_scope(self):
        self.library("lib/libwidget.so", POOL, "-g -nostdlib")
        for rule in ("leak:realloc", "race:^__interceptor_memcpy$", "interceptor_name:strlen"):
            self.expect(rule, "live", None, *LIBS)

    def test_a_type_that_is_gone(self):
        self.library(
            "lib/libx.so",
            (
                "namespace kite { struct Wing { virtual int span(); }; int Wing::span() { return 1;"
                " } int fly() { return 2; } }"
            ),
            compiler="g++",
        )
        self.expect("vptr_check:N4kite4WingE", "live", None, *LIBS)
        self.expect("vptr_check:N4kite4TailE", "stale", "gone", *LIBS)
