"""Which reports a rule nearly matches, which are other faults, and what --fix makes of them."""

from .made_logs import block, error, leak, lsan, memcheck, tsan
from .support import Case, checks, functions

DEFINITE, REACHABLE = "match-leak-kinds: definite", "match-leak-kinds: reachable"
# Each wrapper calls, so that it has a frame; pool_slice_alloc and pool_class_ref only jump.
POOL = """#include <stdlib.h>
void *volatile sink;
#define KEEP(call) { void *block = call; sink = block; return block; }
void *pool_malloc(size_t size) KEEP(malloc(size))
void *pool_zalloc(size_t size) KEEP(calloc(1, size))
void *pool_slice_alloc(size_t size) { return pool_malloc(size); }
void *pool_list_new(void) KEEP(pool_malloc(24))
void pool_open(void) { sink = pool_malloc(1); sink = pool_zalloc(2); }
void pool_class_get(void) { sink = pool_list_new(); sink = pool_malloc(3); }
void pool_class_ref(void) { pool_class_get(); }
void pool_fresh(void) { sink = pool_list_new(); sink = malloc(4); }
void pool_start(void) { pool_fresh(); sink = 0; }
"""


class NearMisses(Case):
    def misses(self, rule, log, *arguments):
        self.write("run.log", log)
        entry = self.audit(rule, "--log", "run.log", *arguments)[0]
        return [each for each in entry["findings"] if each["check"] == "near-miss"]

    def fixed(self, rule, log, *arguments):
        self.write("run.log", log)
        self.write("rules.supp", rule)
        self.run_tool("--log", "run.log", "--fix", "--unsafe-fixes", *arguments, "rules.supp")
        return self.read("rules.supp")

    def hold(self, rows, *arguments):
        """Each row: a rule, a log, what its near miss says, and the file after --fix if changed."""
        for rule, log, says, *after in rows:
            with self.subTest(rule=rule, log=log):
                said = [f"{m['message']} {m['help']}" for m in self.misses(rule, log, *arguments)]
                self.assertEqual(len(said), bool(says), said)
                if says:
                    self.assertRegex(said[0], says)
                self.assertEqual(self.fixed(rule, log, *arguments), "".join(after) or rule)

    def test_many_rules_are_judged_alike_on_any_number_of_threads(self):
        stacks = [f"malloc pool_job{number:03}" for number in range(100)]
        rules = "".join(block(stack, extra=DEFINITE) for stack in stacks)
        self.write("run.log", memcheck(*(leak(stack, "still reachable") for stack in stacks)))
        alone, shared = (self.audit(rules, "--log", "run.log", f"--jobs={n}") for n in (1, 4))
        self.assertEqual(alone, shared)
        self.assertTrue(all("near-miss" in checks(entry) for entry in shared))

    def test_the_one_thing_that_differs(self):
        stack = "malloc pool_open"
        rule, addr4 = block(stack), block("pool_get", "Memcheck:Addr4")
        deep = block("malloc pool_open pool_start app_run")
        self.hold(
            [
                (
                    block(stack, extra=DEFINITE),
                    memcheck(leak(f"{stack} main", "possibly lost")),
                    "kind of leak is possible.*may be another fault",
                ),
                (block(stack, extra=REACHABLE), memcheck(leak(f"{stack} main")), "graver"),
                (
                    addr4,
                    memcheck(error("Invalid read of size 8", "pool_get main")),
                    "needs a rule for Addr8.*may be another fault",
                ),
                (
                    block("pool_send", "Memcheck:Param", "write(buf)"),
                    memcheck(error("Syscall param writev(v) contains junk", "pool_send main")),
                    r"about writev\(v\)",
                ),
                (
                    rule,
                    memcheck(leak("calloc pool_open main")),
                    "its allocator is calloc.*may be another fault",
                ),
                (
                    rule,
                    memcheck(leak("malloc pool_open.part.0 main")),
                    r"goes by the name pool_open\.part\.0",
                    rule,
                    block("malloc pool_open.*", name="rule (with pool_open.*)"),
                ),
                (
                    rule,
                    memcheck(leak("malloc pool_xmalloc pool_open main")),
                    "a new frame, pool_xmalloc.*may be another fault",
                ),
                (deep, memcheck(leak(f"{stack} app_run main")), "'pool_start' has no frame"),
                (
                    deep,
                    memcheck(leak(f"{stack} pool_begin app_run main")),
                    "pool_begin in the place of 'pool_start'.*may be another fault",
                ),
                (deep, memcheck(leak(f"{stack} pool_? app_run main")), "install the debug file"),
                (deep, memcheck(leak(f"{stack} ? app_run main")), "--keep-debuginfo=yes"),
                (
                    "leak:^pool_open$\n",
                    lsan("malloc pool_open.isra.0 main"),
                    "goes by the name",
                    "leak:^pool_open$\nleak:^pool_open.\n",
                ),
                (
                    "leak:libpool.so.1\n",
                    lsan(f"{stack} main").replace("libpool.so", "libpool.so.2"),
                    r"goes by the name libpool\.so\.2",
                ),
                ("mutex:pool_get\n", tsan("pool_get main"), "needs a rule for race"),
            ]
        )

    def test_other_faults_are_no_near_misses(self):
        rule = block("malloc pool_open main")
        wide = block("malloc ... pool_fill pool_start")
        self.hold(
            [
                (rule, memcheck(leak("malloc pool_close main")), None),
                (rule, memcheck(error("Invalid read of size 4", "malloc pool_open main")), None),
                (
                    block("malloc pool_list_new pool_open"),
                    memcheck(leak("malloc pool_list_new pool_close main")),
                    None,
                ),
                (wide, memcheck(leak("malloc pool_tidy pool_close pool_start main")), None),
                (
                    block("malloc pool_open app_run"),
                    memcheck(leak("malloc pool_open app_run"), leak("malloc pool_close app_run")),
                    None,
                ),
                ("leak:pool_open\n", lsan("malloc pool_close main"), None),
            ]
        )

    def test_a_sanitizers_rule_that_sees_only_the_top(self):
        overflow = (
            "pool.c:3:9: runtime error: signed integer overflow: 1 + 2147483647\n"
            "    #0 0x10 in pool_add /src/pool.c:3:9\n    #1 0x20 in pool_sum /src/pool.c:8:2\n"
            "    #2 0x30 in pool_run /src/pool.c:9:2\n\n"
        )
        self.hold(
            [
                ("race_top:pool_put\n", tsan("pool_get pool_put main"), "new frame, pool_get"),
                ("signed-integer-overflow:pool_sum\n", overflow, "new frame, pool_add"),
                ("signed-integer-overflow:pool_run\n", overflow, None),
                ("unsigned-integer-overflow:pool_add\n", overflow, "needs a rule for signed"),
                ("undefined:pool_add\n", overflow, "needs a rule for signed"),
                ("alignment:pool_add\n", overflow, None),
            ]
        )

    def test_a_sanitizers_rule_whose_function_may_have_a_new_name(self):
        self.library("libpool.so", functions("pool_cache_setup", "pool_cache_size"))
        log = lsan("malloc pool_cache_setup main")
        self.hold(
            [
                ("leak:pool_cache_init\n", log, "pool_cache_setup in the place.*another fault"),
                ("leak:pool_cache_size\n", log, None),
            ],
            "--libs",
            "libpool.so",
        )
        self.assertEqual(self.misses("leak:pool_evaporate\n", log, "--libs", "libpool.so"), [])

    def test_only_the_nearest_rule_misses_a_report(self):
        self.write("run.log", memcheck(leak("malloc pool_open pool_start main")))
        rules = block("calloc pool_open") + block("calloc pool_xmalloc pool_open pool_start")
        near, far = self.audit(rules, "--log", "run.log")
        self.assertEqual(("near-miss" in checks(near), "near-miss" in checks(far)), (True, False))

    def test_both_stacks_are_shown(self):
        self.misses(block("malloc pool_open"), memcheck(leak("calloc pool_open main")))
        self.assertRegex(
            self.run_tool("--log", "run.log", "rules.supp").stdout,
            r"the rule +the report, at run.log:4\n +fun:malloc +\* calloc .*\n"
            r" +fun:pool_open +pool_open \(libpool.so\)\n",
        )

    def test_a_dead_rule_whose_report_is_logged_is_never_removed(self):
        self.library("libpool.so", POOL, "-g -O2 -fno-inline -fno-ipa-icf")
        sliced = block("malloc pool_malloc pool_slice_alloc pool_open")
        forwarded = block("malloc ... pool_list_new pool_class_ref")
        renamed = block("malloc pool_stale pool_start")
        class_list = leak("malloc pool_malloc pool_list_new pool_class_get main")
        self.hold(
            [
                (
                    sliced,
                    memcheck(
                        leak("calloc pool_zalloc pool_open main"),
                        leak("malloc pool_malloc pool_open main"),
                    ),
                    "'pool_slice_alloc' has no frame",
                    block("malloc pool_malloc pool_open"),
                ),
                (
                    forwarded,
                    memcheck(class_list),
                    "pool_class_get in the place",
                    block("malloc ... pool_list_new pool_class_get"),
                ),
                (
                    renamed,
                    memcheck(leak("malloc pool_fresh pool_start main")),
                    "pool_fresh in the place.*may be another fault",
                ),
                (
                    block("malloc pool_fresh_rows pool_start"),
                    memcheck(leak("malloc pool_fresh pool_start main")),
                    "pool_fresh in the place",
                    block("malloc pool_fresh pool_start"),
                ),
                # Nothing but a common function, or a wildcard, ties these to their reports.
                (
                    block("malloc ... pool_list_new pool_stale"),
                    memcheck(class_list),
                    "may be another fault",
                ),
                (
                    block("malloc ... pool_stale pool_start"),
                    memcheck(leak("malloc app_callback pool_fresh pool_start main")),
                    "may be another fault",
                ),
                (
                    block("malloc pool_stale ... pool_start"),
                    memcheck(leak("malloc pool_fresh pool_start main")),
                    "may be another fault",
                ),
                # Another rule is nearer to the report.
                (
                    renamed + block("malloc pool_fresh", extra=REACHABLE),
                    memcheck(leak("malloc pool_fresh pool_start main")),
                    "may be another fault",
                ),
                # Its twin has taken its place, and --complete says that no other build needs it.
                (
                    renamed + block("malloc pool_fresh pool_start", name="twin"),
                    memcheck(leak("malloc pool_fresh pool_start main")),
                    None,
                    block("malloc pool_fresh pool_start", name="twin"),
                ),
            ],
            "--libs",
            "libpool.so",
            "--complete",
        )

    def test_what_the_run_could_not_show(self):
        source = functions("pool_fill") + "void pool_start(void) { pool_fill(); }"
        self.library("libpool.so", source)
        symbols = self.shell("nm libpool.so; readelf -n libpool.so")
        offset = int(symbols.split(" T pool_fill")[0][-16:], 16) + 4
        build_id = symbols.split("Build ID: ")[1].split()[0]
        unsymbolized = (
            "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
            "    #0 0x7f10  (/usr/lib/libasan.so.8+0x10)\n"
            f"    #1 0x7f20  (/opt/libpool.so+0x{offset:x}) (BuildId: {build_id})\n\n"
        )
        self.hold(
            [
                ("leak:pool_fill\n", unsymbolized, "llvm-symbolizer"),
                ("leak:pool_fill\n", unsymbolized.replace(build_id, "00"), None),
                ("leak:pool_start\n", lsan("malloc pool_fill"), "fast_unwind_on_malloc=0"),
                ("leak:pool_start\n", lsan("malloc pool_fill main"), None),
                (
                    block("malloc ... pool_start"),
                    memcheck(leak("malloc pool_fill")),
                    "--num-callers",
                ),
            ],
            "--libs",
            "libpool.so",
        )
