"""What the call graph may and may not prove. The conformance cases hold it to Valgrind itself."""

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
            HEAD
            + "void *net_raw(void) { return malloc(1); }\nvoid *net_checked(void) { return"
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
