"""Logs as CI saves them, the replay of rules on their reports, and what they say of disuse."""

import gzip
from itertools import zip_longest

from . import made_logs as made
from .made_logs import block, error, leak, lsan, memcheck, tsan, valgrind
from .support import Case, checks, finding

OPEN, CLOSE = "malloc pool_open main", "malloc pool_close main"
UNNAMED = "<insert_a_suppression_name_here>"
GENERATED = block("malloc _ZN4Pool4openEv main", name=UNNAMED)
ASAN = "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x10\n"
UBSAN = "src/pool.c:3:9: runtime error: signed integer overflow: 1 + 2147483647\n"


def prefixed(prefix, log):
    return "".join(f"{prefix}{line}\n" for line in log.splitlines())


def mixed(*logs):
    rows = zip_longest(*(log.splitlines(True) for log in logs), fillvalue="")
    return "".join(line for row in rows for line in row)


class Logged(Case):
    def entries(self, rules, log, *arguments):
        self.write("run.log", log)
        return self.audit(rules, "--log", "run.log", *arguments)

    def counts(self, rules, log, *arguments):
        return [rule["reports"] for rule in self.entries(rules, log, *arguments)]


class Shapes(Logged):
    def test_what_ci_puts_around_a_log_does_no_harm(self):
        wrappings = {
            "none": lambda log: log,
            "time stamps": lambda log: prefixed("2026-01-02T03:04:05.6789Z ", log),
            "CTest": lambda log: prefixed("12: ", log),
            "mpirun": lambda log: prefixed("[1,0]<stderr>:", log),
            "colours": lambda log: prefixed("\033[1;31m", log.replace("\n", "\033[0m\n")),
            "tput": lambda log: prefixed("\033[31m", log.replace("\n", "\033(B\033[m\n")),
            "Docker": lambda log: prefixed("2026-01-02T03:04:05.6Z #12 3.456 ", log),
            "Buildkite": lambda log: prefixed("\033_bk;t=1767323045000\a", log),
            "gh run view": lambda log: prefixed("asan (gcc)\tRun #2 tests\t03:04:05Z ", log),
            "no space": lambda log: prefixed("[rank0]:", log),
            "line numbers": lambda log: "".join(
                f"{number:6}\t{line}" for number, line in enumerate(log.splitlines(True))
            ),
            "CRLF": lambda log: log.replace("\n", "\r\n"),
            "other output": lambda log: log.replace("\n", "\nok\nall \0 is well\n"),
            "rotated": lambda log: "\0" * 4096 + log,
            "a long line": lambda log: "x" * (1 << 20) + "\n" + log,
        }
        leaks = block("malloc pool_open") + block("malloc pool_close")
        logs = {
            "Memcheck": (leaks, memcheck(leak(OPEN))),
            "XML": (leaks, made.xml(OPEN)),
            "generated": (
                block("malloc _ZN4Pool4openEv") + block("malloc _ZN4Pool4openEi"),
                valgrind(leak("malloc Pool::open() main")) + GENERATED,
            ),
            "LSan": ("leak:pool_open\nleak:pool_close\n", lsan(OPEN)),
            "TSan": ("race:pool_put\nrace:pool_close\n", tsan("pool_get main", "pool_put main")),
        }
        for tool, (rules, log) in logs.items():
            for wrapping, wrap in wrappings.items():
                with self.subTest(tool=tool, wrapping=wrapping):
                    self.assertEqual(self.counts(rules, wrap(log)), [1, 0])

    def test_processes_that_are_mixed_line_by_line(self):
        rules = block(OPEN) + block(CLOSE)
        log = mixed(memcheck(leak(OPEN)), memcheck(leak(CLOSE), leak(CLOSE), process=8))
        self.assertEqual(self.counts(rules, log), [1, 2])
        log = mixed(prefixed("a | ", memcheck(leak(OPEN))), prefixed("b | ", memcheck(leak(CLOSE))))
        self.assertEqual(self.counts(rules, log), [1, 1])
        generated = (block(stack, name=UNNAMED) for stack in (OPEN, CLOSE))
        log = mixed(*map(prefixed, ("[1,0]<stderr>:", "[1,1]<stderr>:"), generated))
        self.assertEqual(self.counts(rules, log), [1, 1])
        rules = "leak:pool_open\nleak:pool_close\n"
        log = mixed(prefixed("1: ", lsan(OPEN)), prefixed("2: ", lsan(CLOSE)))
        self.assertEqual(self.counts(rules, log), [1, 1])

        self.write("run.log", mixed(lsan(OPEN), lsan(CLOSE)))
        ran = self.run_tool("--log", "run.log", "rules.supp")
        self.assertIn("whose lines are mixed with another process's", ran.stderr)

    def test_a_log_may_break_off_in_a_stack(self):
        leaks = block("malloc pool_open") + block("malloc pool_open app_run")
        for rules, log in (
            (leaks, memcheck(leak("malloc pool_open app_run"))),
            (leaks, made.xml("malloc pool_open app_run")),
            ("leak:pool_open\nleak:app_run\n", lsan("malloc pool_open app_run")),
        ):
            with self.subTest(log=log):
                above, below = self.entries(rules, log[: log.index("app_run") + 3])
                self.assertEqual((above["reports"], below["reports"]), (1, 0))
                self.assertNotIn("near-miss", checks(below))

    def test_stray_files_in_a_folder_are_told_by_their_content(self):
        self.write("logs/core_tests.log", lsan(OPEN))
        self.write("logs/deep/core", lsan(OPEN))
        strays = {
            "a.log": (b"\177ELF" + lsan(OPEN).encode(), "a program, a library or a core file"),
            "b.log": (gzip.compress(lsan(OPEN).encode())[:40], "runcated"),
            "c.log": (bytes(range(256)), "NUL bytes"),
            "d.log": (made.lsan_table("other")[:-60], "cut short"),
        }
        for name, (content, _) in strays.items():
            self.write(f"logs/{name}", content)
        twice = ("--log", "logs", "--log", "logs/deep")
        self.assertEqual(self.audit_one("leak:pool_open\n", *twice)["reports"], 2)
        warnings = self.run_tool("--log", "logs", "rules.supp", status=0).stderr
        for name, (_, cause) in strays.items():
            self.assertRegex(warnings, f"warning: logs/{name}: .*{cause}")
            self.assertIn(
                cause, self.run_tool("--log", f"logs/{name}", "rules.supp", status=2).stderr
            )


class Replay(Logged):
    def test_a_rule_matches_as_it_would_in_the_run(self):
        read = valgrind(error("Invalid read of size 4", "pool_get main"))
        write = valgrind(error("Syscall param write(buf) points to uninitialised byte(s)", "write"))
        helgrind = valgrind(error("Possible data race during read of size 4 at 0x1", "pool_get"))
        drd = valgrind(error("Conflicting load by thread 1 at 0x1 size 4", "pool_get"))
        lost, demangled = memcheck(leak(OPEN)), memcheck(leak("malloc Pool::open(int) main"))
        overflow = ASAN + made.sanitizer_stack("__interceptor_strlen pool_get main")
        realtime = (
            "==7==ERROR: RealtimeSanitizer: unsafe-library-call\n"
            "Intercepted call to real-time unsafe function `malloc` in real-time context!\n"
        ) + made.sanitizer_stack(OPEN)
        race = tsan("pool_get app_run main", "pool_put main")
        for count, rule, log in (
            (1, block("*alloc ... main"), lost),
            (1, block("malloc obj:*/libpool.so"), lost),
            (0, block("pool_open"), lost),
            (0, block("malloc main"), lost),
            (0, block(OPEN, extra="match-leak-kinds: possible"), lost),
            (1, block("malloc _ZN4Pool4openEi"), demangled),
            (0, block("malloc _ZN4Pool4openEv"), demangled),
            (0, block("malloc Pool*"), demangled),
            (1, block("pool_get", "Memcheck:Addr4"), read),
            (0, block("pool_get", "Memcheck:Addr8"), read),
            (1, block("write", "Memcheck:Param", "write(buf)"), write),
            (0, block("write", "Memcheck:Param", "write(fd)"), write),
            (1, block("pool_get", "Helgrind:Race"), helgrind),
            (1, block("pool_get", "drd:ConflictingAccess"), drd),
            (0, block("pool_get", "drd:ConflictingAccess"), helgrind),
            (2, "leak:libpool.so\n", lsan(OPEN, OPEN)),
            (0, "leak:^open\n", lsan(OPEN)),
            (None, "leak:pool_open\n", lost),
            (1, "race:app_run\n", race),
            (0, "race_top:app_run\n", race),
            (1, "race_top:pool_put\n", race),
            (0, "mutex:pool_put\n", race),
            (1, "interceptor_via_fun:pool_get\n", overflow),
            (1, "interceptor_name:strlen\n", overflow),
            (0, "interceptor_via_fun:pool_get\n", ASAN + made.sanitizer_stack("pool_get main")),
            (1, "call-stack-contains:pool_open\n", realtime),
            (1, "function-name-matches:malloc\n", realtime),
            (0, "function-name-matches:pool_open\n", realtime),
            (1, "signed-integer-overflow:pool.c\n", UBSAN),
            (0, "shift-base:pool.c\n", UBSAN),
        ):
            with self.subTest(rule=rule, log=log):
                self.assertEqual(self.counts(rule, log), [count])

    def test_no_rule_is_written_that_valgrind_would_refuse(self):
        sizes = (error(f"Invalid read of size {size}", f"pool_get{size} main") for size in (8, 10))
        self.write("run.log", valgrind(*sizes))
        self.run_tool("--log", "run.log", "--write-rules", "new.supp")
        self.assertIn("Memcheck:Addr8", self.read("new.supp"))
        self.assertNotIn("Memcheck:Addr10", self.read("new.supp"))

    def test_unused_needs_a_run_that_could_have_used_the_rule(self):
        lost, cond = block("malloc pool_open"), block("pool_get", "Memcheck:Cond")
        no_leak_check = valgrind(made.BANNER, made.LIST_PRINTED)
        no_list = valgrind(made.BANNER, made.LEAKS_CHECKED, "rerun with: -s\n", made.LIST_PRINTED)
        helgrind = valgrind("Helgrind, a thread error detector\n", made.LIST_PRINTED)
        no_module = lsan(OPEN).replace("(/opt/libpool.so+0x110)", "pool.c:3")
        for is_unused, rule, log in (
            (True, lost, memcheck()),
            (True, lost, made.xml(CLOSE)),
            (False, lost, memcheck(leak(OPEN))),
            (False, lost, no_leak_check),
            (True, cond, no_leak_check),
            (False, lost, no_list),
            (False, cond, helgrind),
            (True, block("pool_get", "Helgrind:Race"), helgrind),
            (True, "leak:pool_open\n", made.lsan_table("pool_close")),
            (False, "leak:pool_open\n", made.lsan_table("pool_open")),
            (False, "leak:pool_open\n", lsan(CLOSE)),
            (False, "leak:pool_open\n", memcheck()),
            (False, "leak:libpool.so\n", no_module + made.lsan_table("other")),
            (False, "race:pool_get\n", made.lsan_table("other")),
        ):
            with self.subTest(rule=rule, log=log):
                self.assertEqual("unused" in checks(self.entries(rule, log)[0]), is_unused)

    def test_a_use_of_a_shared_name_spares_every_rule_that_it_may_mean(self):
        self.library("libpool.so", "void pool_open(void) {} void pool_close(void) {}")
        rules = block("pool_open", "Memcheck:Cond") + block("pool_gone", "Memcheck:Cond")
        row = "--7-- used_suppression:      3 rule rules.supp:{}\n"
        scope = ("--libs", "libpool.so", "--complete")
        self.assertEqual(self.entries(rules, row.format(2), *scope)[1]["action"], "remove")
        spared = self.entries(rules, row.format(99), *scope)[1]
        self.assertEqual(spared["action"], "keep")
        self.assertIn("it may be this one", finding(spared, "incomplete-scope")["message"])
