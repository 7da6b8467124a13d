"""What the call graph may and may not prove. The conformance cases hold it to Valgrind itself."""

import os

from .support import Case, functions, valgrind_rule

HEAD = "#include <stdlib.h>\n#define KEEP __attribute__((noipa))\nvoid *volatile sink;\n"
SCOPE = ("--libs", "lib", "--complete")


class Calls(Case):
    def stack(self, verdict, *names):
        rule = valgrind_rule(
            *(name if ":" in name or name == "..." else f"fun:{name}" for name in names)
        )
        return self.expect(
            rule, verdict, "impossible-stack" if verdict == "stale" else None, *SCOPE
        )

    def test_says_what_is_called_and_the_way_between(self):
        self.library(
            "lib/libnet.so",
            HEAD + "void *net_raw(void) { return malloc(1); }\nvoid *net_checked(void) { return"
            " net_raw(); }\nvoid net_open(void) { sink = net_checked(); }",
        )
        found = self.stack("stale", "malloc", "net_open")
        self.assertEqual(
            found["notes"],
            [
                "net_open calls only net_checked",
                "the path is net_open -> net_checked -> net_raw -> malloc",
            ],
        )
        self.assertEqual(
            found["suggestion"] + "\n",
            valgrind_rule("fun:malloc", "fun:net_raw", "fun:net_checked", "fun:net_open"),
        )
        self.stack("live", "malloc", "...", "net_open")

    def test_nothing_is_proved_below_the_lazy_binder(self):
        self.library("lib/libnet.so", functions("net_open", "net_shut"))
        self.stack("stale", "malloc", "...", "net_open", "net_shut")
        self.stack("live", "malloc", "...", "_dl_runtime_resolve*", "...", "net_open", "net_shut")

    def test_interposition(self):
        self.library(
            "lib/libnet.so",
            HEAD + "void net_hook(void) {}\nvoid net_open(void) { net_hook(); sink = 0; }",
            "-O2",
        )
        self.library(
            "lib/libown.so",
            HEAD
            + "KEEP void own_grab(void) { sink = malloc(1); }\nvoid net_hook(void) { own_grab(); }",
            "-O2",
        )
        self.stack("live", "malloc", "own_grab", "net_open")

    def test_a_switch_is_no_tail_call_but_a_pointer_may_be(self):
        cases = "".join(
            f"case {n}: sink = (void *){n * n}L; sink = 0; {'break;' if n % 2 else ''}"
            for n in range(9)
        )
        self.library(
            "lib/libnet.so",
            functions("net_grab")
            + HEAD
            + f"KEEP void net_pick(int n) {{ switch (n) {{ {cases} }} }}\nKEEP void net_pass(void"
            " (*to)(void)) { to(); }\nvoid net_one(int n) { net_pick(n); sink = 0; }\nvoid"
            " net_two(void (*to)(void)) { net_pass(to); sink = 0; }",
            "-O2",
        )
        self.stack("stale", "malloc", "net_grab", "net_one")
        self.stack("live", "malloc", "net_grab", "net_two")

    def test_an_instruction_that_does_not_decode(self):
        self.library(
            "lib/libnet.so", functions("net_grab") + 'void net_odd(void) { __asm__(".byte 0x06"); }'
        )
        self.stack("live", "malloc", "net_grab", "net_odd")

    def test_a_return_address_that_is_planted(self):
        self.library(
            "lib/libnet.so",
            functions("net_grab")
            + 'void net_spawn(void *to) { __asm__("lea 1f(%%rip), %%rax; push %%rax; jmp *%0; 1:" :'
            ' : "D"(to)); }',
        )
        self.stack("live", "malloc", "net_grab", "net_spawn")
        self.stack("live", "malloc", "net_grab", "__start_context")

    def test_a_return_that_is_a_jump(self):
        self.library(
            "lib/libnet.so",
            functions("net_grab")
            + '__attribute__((naked)) void net_leap(void *to) { __asm__("push %rdi; ret"); }'
            "void net_open(void *to) { net_leap(to); }",
        )
        self.stack("live", "malloc", "net_grab", "net_open")

    def test_a_function_that_the_program_has_valgrind_wrap(self):
        self.library(
            "lib/libnet.so",
            functions("net_grab") + "void net_send(void) {} void net_open(void) { net_send(); }",
        )
        self.stack("stale", "malloc", "net_grab", "net_send", "net_open")
        self.library(
            "lib/libwrap.so",
            (
                "#include <valgrind/valgrind.h>\nvoid net_grab(void);\n"
                "void I_WRAP_SONAME_FNNAME_ZZ(libnetZdso, netZusend)(void) { net_grab(); }"
            ),
        )
        self.stack("live", "malloc", "net_grab", "net_send", "net_open")
        self.stack("live", "malloc", "net_grab", "net_open")

    def test_a_caller_that_is_inlined_elsewhere_with_other_callees(self):
        source = (
            HEAD
            + "KEEP void net_grab(void) { sink = malloc(1); }\nstatic inline void net_step(void) {"
            " %s }\n"
        )
        self.library(
            "lib/libone.so", source % "sink = 0;" + "void (*one)(void) = net_step;", "-g -O2"
        )
        self.library(
            "lib/libtwo.so",
            source % "net_grab(); sink = 0;" + "void two(void) { net_step(); }",
            "-g -O2",
        )
        self.stack("live", "malloc", "net_grab", "net_step")

    def test_an_object_as_the_callee(self):
        self.library("lib/libdep.so", functions("dep_open"))
        self.library(
            "lib/libnet.so",
            "void dep_open(void); void net_open(void) { dep_open(); } void net_idle(void) {}",
        )
        self.stack("live", "malloc", "obj:*/libdep.so", "net_open")
        self.stack("stale", "malloc", "obj:*/libdep.so", "net_idle")

    def test_a_callee_that_may_be_inlined_unseen(self):
        self.library(
            "lib/libnet.so",
            "#include <stdlib.h>\n"
            "void *net_get(void) { void *p = malloc(1); if (!p) abort(); return p; }\n"
            "void net_open(void **p) { *p = net_get(); }",
            "-O2 -fno-semantic-interposition",
        )
        leak = valgrind_rule("fun:malloc", "fun:net_get", "fun:net_open")
        rules = leak + valgrind_rule("fun:net_get", "fun:net_open", kind="Memcheck:Cond")
        self.write("a.supp", rules)
        env = {**os.environ, "DEBUGINFOD_URLS": "file:///none"}
        fetched = self.report(*SCOPE, "a.supp", env=env)["rules"]
        self.assertEqual([rule["verdict"] for rule in fetched], ["live", "live"])
        self.assertIn("has no DWARF", self.run_tool(*SCOPE, "a.supp", status=1).stdout)
        self.run_tool(*SCOPE, "--fix", "--unsafe-fixes", "a.supp")
        self.assertEqual(self.read("a.supp"), rules)

    def test_a_leaks_top_frame(self):
        self.library("lib/libnet.so", functions("net_open"))
        self.assertIn("top frame", self.stack("stale", "net_open")["message"])
        self.library(
            "lib/libnet.so",
            (
                "#include <valgrind/valgrind.h>\n"
                "void net_open(char *p) { VALGRIND_MALLOCLIKE_BLOCK(p, 8, 0, 0); }"
            ),
        )
        self.stack("live", "net_open")

    def test_a_library_that_may_hook_weakens_only_the_imports_that_it_names(self):
        self.library(
            "lib/libnet.so",
            "#include <unistd.h>\n"
            "void net_shut(int f) { close(f); } void net_sync(void) { sync(); }",
        )
        hooker = functions("hook_close") + 'const char *hooked = "close";\n'
        self.library("lib/libhook.so", hooker)
        self.stack("stale", "malloc", "hook_close", "net_shut")
        hooker += "int dl_iterate_phdr(); void hook_all(void) { dl_iterate_phdr(0, 0); }"
        self.library("lib/libhook.so", hooker)
        self.stack("live", "malloc", "hook_close", "net_shut")
        self.stack("stale", "malloc", "hook_close", "net_sync")
        for means in "dlopen", "_dl_find_object":
            self.library("lib/libhook.so", hooker.replace("dl_iterate_phdr", means))
            self.stack("live", "malloc", "hook_close", "net_shut")
            self.stack("stale", "malloc", "hook_close", "net_sync")

    def test_a_hook_may_find_its_slot_by_address(self):
        self.library("lib/libnet.so", "int close(int); void net_shut(int f) { close(f); }")
        hooker = functions("hook_close") + (
            "int close(), dl_iterate_phdr(), mprotect();\n"
            "void hook_all(void) { dl_iterate_phdr(0, 0); mprotect(%s, 0, 0); }"
        )
        for argument, verdict in ("close", "live"), ("close(0)", "stale"):
            self.library("lib/libhook.so", hooker % argument)
            self.stack(verdict, "malloc", "hook_close", "net_shut")

    def test_an_object_that_only_loads_others_may_hook_itself(self):
        loader = (
            '#include <dlfcn.h>\n#include <unistd.h>\nconst char *word = "close";\n'
            "void net_shut(int f) { close(f); } void *net_load(void) { return dlopen(word, 1); }"
        )
        self.library("lib/libnet.so", functions("hook_close") + loader)
        self.stack("live", "malloc", "hook_close", "net_shut")
        private = functions("hook_close", linkage="static") + "void *hook = hook_close;\n"
        self.library("lib/libnet.so", private + loader)
        self.stack("live", "malloc", "hook_close", "net_shut")

    def test_an_object_that_knows_its_own_tables_may_hook_itself(self):
        source = "void *malloc(unsigned long); void *hook_close(void) { return malloc(1); }\n"
        source += "int close(int); void net_shut(int f) { close(f); }\n"
        source += "%s char %s[9]; void *net_find(void) { return %s; }"
        hidden = '__attribute__((visibility("hidden"))) extern'
        ways = (
            ("extern", "_DYNAMIC", "live"),
            (hidden, "_DYNAMIC", "live"),
            (hidden, "__ehdr_start", "live"),
            ("static", "table", "stale"),
        )
        for compiler in "gcc", "aarch64-linux-gnu-gcc":
            base = "int close(int f) { return 0; } void malloc(void) {}"
            self.library("lib/libbase.so", base, "-nostdlib -fno-builtin", compiler)
            for linkage, name, verdict in ways:
                with self.subTest(compiler=compiler, linkage=linkage, name=name):
                    text = source % (linkage, name, name)
                    self.library("lib/libnet.so", text, "-nostdlib", compiler)
                    self.stack(verdict, "malloc", "hook_close", "net_shut")

    def test_a_function_may_be_overwritten_with_a_jump_to_its_hook(self):
        source = functions("net_grab", "hook_grab", linkage="static") + (
            "void net_open(void) { net_grab(); } int mprotect(), mlock();\n"
            "void *hook = hook_grab; void hook_all(void) { %s(%s, 0, 0); }"
        )
        for call, place, verdict in (
            ("mprotect", "net_grab", "live"),
            ("mprotect", "0", "stale"),
            ("mlock", "net_grab", "stale"),
        ):
            self.library("lib/libnet.so", source % (call, place))
            self.stack(verdict, "malloc", "hook_grab", "net_open")
        self.library("lib/libpatch.so", "int mprotect(); void mlock(void) { mprotect(0, 0, 0); }")
        self.library("lib/libnet.so", source % ("mlock", "net_grab"), "-Llib -lpatch")
        self.stack("live", "malloc", "hook_grab", "net_open")

    def test_getauxval_leads_to_the_slots_of_the_program_alone(self):
        shut = "int close(int); void %s(int f) { close(f); }"
        self.library("lib/libnet.so", shut % "net_shut")
        self.program("lib/app", shut % "app_shut" + "int main(void) { return 0; }")
        hooker = 'const char *hooked = "close"; long getauxval(); void all(void) { getauxval(3); }'
        self.library("lib/libhook.so", functions("hook_close") + hooker)
        self.stack("live", "malloc", "hook_close", "app_shut")
        self.stack("stale", "malloc", "hook_close", "net_shut")

    def test_the_last_stub_may_end_its_segment(self):
        source = functions("net_grab") + "int close(int); void net_shut(int f) { close(f); }"
        self.library("lib/libnet.so", source, "-fuse-ld=lld")
        self.stack("stale", "malloc", "net_grab", "net_shut")

    def test_a_hook_may_be_an_import_and_its_slot_found_by_the_map_of_the_process(self):
        self.library("lib/libhook.so", functions("hook_close"))
        source = (
            "int close(int), hook_close(); void net_shut(int f) { close(f); }\n"
            'const void *hooks[] = {"close", hook_close, "/proc/self/%s"};'
        )
        for file, verdict in ("maps", "live"), ("stat", "stale"):
            self.library("lib/libnet.so", source % file)
            self.stack(verdict, "malloc", "hook_close", "net_shut")

    def test_a_function_that_makes_no_call(self):
        source = "int net_sum(int x) { return x + 1; } int main(void) { %s return net_sum(0); }"
        rules = valgrind_rule("fun:malloc", "...", "fun:net_sum"), "leak:net_sum\n"
        for body, verdict, check in (
            ("", "stale", "impossible-stack"),
            ("signal(SIGALRM, SIG_IGN);", "live", "fragile"),
        ):
            self.program("app", "#include <signal.h>\n" + source % body)
            for rule in rules:
                self.expect(rule, verdict, check, "--bin", "app", "--complete")
                self.expect(rule, "live", "fragile", "--bin", "app")


WRAPPER = "void *net_get(void) { return malloc(1); }\n"


class Paths(Case):
    """Each row: what net_open does, the rule's frames, and its repair or a part of the doubt."""

    def hold(self, helpers, rows, flags="-g -O0", kind="Memcheck:Leak"):
        def rule(frames, index):
            names = frames.replace("open", f"net_open{index}").split()
            return valgrind_rule(*(n if n == "..." else f"fun:{n}" for n in names), kind=kind)

        bodies = "".join(f"void net_open{i}(void) {{ {row[0]} }}\n" for i, row in enumerate(rows))
        self.library("lib/libnet.so", HEAD + helpers + bodies, flags)
        entries = self.audit("".join(rule(row[1], i) for i, row in enumerate(rows)), *SCOPE)
        for index, ((body, _, action, outcome), entry) in enumerate(zip(rows, entries)):
            with self.subTest(body):
                found = entry["findings"][0]
                self.assertEqual(entry["action"], action, found)
                if action == "repair":
                    self.assertEqual(found["suggestion"] + "\n", rule(outcome, index))
                else:
                    self.assertIn(outcome, "\n".join(found["notes"]))

    def test_a_repair_keeps_the_function_in_which_the_report_begins(self):
        self.hold(
            WRAPPER + "void net_log(void) { sink = malloc(2); }\n"
            "void net_lock(void) { net_log(); }\n",
            [
                ("sink = net_get();", "malloc open", "repair", "malloc net_get open"),
                ("net_log();", "malloc open", "review", "net_log may do more than"),
                ("net_lock();", "malloc net_log open", "review", "this is a new one"),
                ("sink = malloc(3);", "malloc net_log open", "review", "begin in another function"),
            ],
        )

    def test_a_last_frame_that_became_a_jump_is_no_reason_to_remove(self):
        self.hold(
            "__attribute__((noinline)) void net_fill(void) { sink = malloc(1); }\n",
            [("net_fill();", "malloc net_fill open", "review", "ends in a jump")],
            "-g -O2",
        )

    def test_frames_are_put_in_along_the_only_path(self):
        deep = "".join(
            f"void *net_get{n + 1}(void) {{ return net_get{n or ''}(); }}\n" for n in range(5)
        )
        self.hold(
            "#include <pthread.h>\n#include <stdio.h>\n#include <string.h>\n"
            + WRAPPER
            + deep
            + "void net_log(void) { sink = malloc(2); }\n"
            "void *net_again(int n) { return n ? net_again(n - 1) : malloc(1); }\n"
            "void (*net_hook)(void); pthread_once_t once; void net_outside(void);\n",
            [
                ("net_get5();", "malloc open", "repair",
                 "malloc net_get net_get1 net_get2 net_get3 net_get4 net_get5 open"),
                ('net_get(); puts("");', "malloc open", "repair", "malloc net_get open"),
                ("sink = strdup(sink);", "malloc open", "repair", "malloc strdup open"),
                ("net_get();", "open", "repair", "malloc net_get open"),
                ("free(sink);", "malloc open", "remove", "calls only"),
                ("net_get5(); net_log();", "malloc open", "review", "malloc\nmore than one path"),
                ("net_get(); net_log();", "open", "review", "another is"),
                ('net_log(); sink = realpath(".", 0);', "malloc open", "review", "one path"),
                ("net_again(2);", "malloc open", "review", "another is"),
                ("net_get(); sink = calloc(1, 1);", "malloc open", "review", "another function"),
                ("pthread_once(&once, net_log);", "malloc open", "review", "called back"),
            ],
        )  # fmt: skip

    def test_the_text_has_two_notes_unless_all_are_asked_for(self):
        source = "void *malloc(unsigned long), *sink;\n"
        source += "".join(f"void net_{way}(void) {{ sink = malloc(1); }}\n" for way in "ab")
        self.library("lib/libnet.so", source + "void net_open(void) { net_a(); net_b(); }")
        self.write("rules.supp", valgrind_rule("fun:malloc", "fun:net_open"))
        for arguments, notes in ((), 2), (("-v",), 4), (("--why=rules.supp:1",), 4):
            text = self.run_tool("--libs", "lib", *arguments, "rules.supp").stdout
            self.assertEqual((text.count("\nnote:"), text.count("\nhelp:")), (notes, 1))

    def test_a_search_that_is_cut_short_says_so(self):
        many = range(1001)
        self.hold(
            WRAPPER + "void (*net_hook)(void); void net_outside(void);\n"
            "void net_dispatch(void) { net_hook(); }\n"
            "void net_relay(void) { net_outside(); }\n"
            'void net_odd(void) { __asm__(".byte 0x06"); }\n'
            "void net_pass(void) { net_odd(); }\n"
            + "".join(f"static void net_op{n}(void) {{}}\n" for n in many),
            [
                ("net_dispatch();", "malloc open", "review", "net_dispatch calls or jumps through"),
                ("net_get(); net_dispatch();", "malloc open", "review", "through a pointer"),
                ("net_relay();", "malloc open", "review", "none of them defines net_outside"),
                ("net_pass();", "malloc open", "review", "calls of net_odd"),
                ("".join(f"net_op{n}();" for n in many), "malloc open", "review", "too many"),
            ],
        )

    def test_a_string_may_be_what_allocates(self):
        self.library(
            "lib/libnet.so",
            '#include <string>\nextern "C" { void *net_get() { return new int; }\n'
            "void net_grow(std::string *s) { s->reserve(99); }\n"
            "void net_both(std::string *s) { s->reserve(99); net_get(); }\n"
            "void net_wipe(std::string *s) { s->clear(); net_get(); } }",
            compiler="g++",
        )
        for name, action in (("grow", "review"), ("both", "review"), ("wipe", "repair")):
            rule = self.audit_one(valgrind_rule("fun:_Znwm", f"fun:net_{name}"), *SCOPE)
            self.assertEqual((rule["verdict"], rule["action"]), ("stale", action), name)

    def test_code_without_a_name_is_no_path_to_write(self):
        self.hold("static " + WRAPPER, [("net_get();", "malloc open", "review", "no name")], "-s")

    def test_inlined_calls_become_a_wildcard(self):
        inline = "static inline __attribute__((always_inline)) "
        self.hold(
            "#include <stdio.h>\n"
            + WRAPPER
            + f"{inline} void *take(void) {{ return net_get(); }}\n"
            f"{inline} void *take_more(void) {{ return net_get(); }}\n"
            f"{inline} void *raw(void) {{ return malloc(1); }}\n",
            [
                ("take();", "malloc open", "repair", "malloc net_get ... open"),
                ("take();", "malloc net_get open", "repair", "malloc net_get ... open"),
                ("take(); take_more();", "malloc open", "review", "more than one path"),
                (
                    'sink = raw(); sink = fopen("", "");',
                    "malloc open",
                    "keep",
                    "would also cover",
                ),
            ],
        )

    def test_a_frame_is_dropped_only_for_the_same_call(self):
        self.hold(
            WRAPPER + "void net_idle(void) {}\n",
            [
                ("sink = malloc(1);", "malloc net_get open", "repair", "malloc open"),
                (
                    "sink = malloc(1); sink = malloc(2);",
                    "malloc net_get open",
                    "review",
                    "one call",
                ),
                ("sink = malloc(1); net_idle();", "malloc net_idle open", "review", "still called"),
                ("sink = malloc(1); net_get();", "malloc net_gone open", "review", "one path"),
            ],
        )

    def test_a_like_function_takes_the_place_of_the_top(self):
        self.hold(
            WRAPPER,
            [
                ("sink = malloc(1);", "calloc open", "review", "may still call calloc"),
                ("sink = malloc(1); sink = malloc(2);", "calloc open", "review", "one call"),
                ("net_get();", "calloc open", "review", "another function"),
            ],
        )
        self.hold(
            "#include <string.h>\n",
            [
                ("memcpy(sink, sink, 9);", "mempcpy open", "repair", "*mem* open"),
                (
                    "memcpy(sink, sink, 9); memset(sink, 0, 9);",
                    "mempcpy open",
                    "review",
                    "one call",
                ),
            ],
            "-fno-builtin",
            "Memcheck:Addr1",
        )
