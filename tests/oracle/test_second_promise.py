"""No repair breaks a rule that works, and none hides a new leak: on generated libraries.

Each library has a known leak in each of its parts, and a rule for it. Every part then changes in
one way and gains a new leak nearby. The real tool runs before and after `--fix --unsafe-fixes`,
and a leak is known by its size. $PROMISE_SEEDS makes the test longer.
"""

import itertools
import os
import random
import subprocess
import sys
from collections import Counter

from cli.support import Case, checks, valgrind_rule

from .projects.sources import PRELUDE
from .projects.tools import VALGRIND, reports_in

HEAD = f"""{PRELUDE}#include <dlfcn.h>
#define INLINE static inline __attribute__((always_inline))
extern void *volatile sink;
"""
VERBS = "fill load scan sort pack mark bind seal tune warm".split()
NOUNS = "shelf crate table index queue cache route frame".split()
KNOWN, NEW = 100, 500  # plus the number of the part, the sizes of its two leaks

# What becomes of `{step}`, which loses the known block: new code, and how `{api}` gets there.
LOSES = "(void) {{ LOSE(malloc({known})); }}"
CHANGES = {
    "none": ("KEEP void {step}" + LOSES, "{step}();"),
    "rename, suffix": ("KEEP void {step}_impl" + LOSES, "{step}_impl();"),
    "rename, word": ("KEEP void {stem}_batch" + LOSES, "{stem}_batch();"),
    "wrap malloc": (
        "KEEP void *{stem}_take(size_t n) {{ void *p = malloc(n); sink = 0; return p; }}\n"
        "KEEP void {step}(void) {{ LOSE({stem}_take({known})); }}",
        "{step}();",
    ),
    "wrap, shared": ("KEEP void {step}(void) {{ LOSE(depot_reserve({known})); }}", "{step}();"),
    "wrap step": (
        "KEEP void {step}" + LOSES + "\nKEEP void {stem}_locked(void) {{ {step}(); sink = 0; }}",
        "{stem}_locked();",
    ),
    "inline": ("INLINE void {step}" + LOSES, "{step}();"),
    "inline by hand": ("", "LOSE(malloc({known}));"),
    "plug-in": ("", '((void (*)(void))dlsym(dlopen("./plugins/more.so", 2), "{step}"))();'),
}
# The new leak: its code, and what `{api}` does to get there.
LOSES_NEW = "(void) {{ LOSE(malloc({new})); }}"
NEIGHBOURS = {
    "a sibling": ("KEEP void {stem}_spare" + LOSES_NEW, "{stem}_spare();"),
    "a longer name": ("KEEP void {step}_report" + LOSES_NEW, "{step}_report();"),
    "in the caller": ("", "LOSE(malloc({new}));"),
    "by the wrapper": ("", "LOSE(depot_reserve({new}));"),
}
STYLES = {
    "memcheck": [("malloc", "{step}", "{api}"), ("malloc", "{step}"), ("malloc", "...", "{step}")],
    "lsan": ["^{step}$"],
}


def names(number):
    noun, verb = NOUNS[number % len(NOUNS)], VERBS[number // len(NOUNS)]
    stem = f"depot_{verb}_{noun}"
    return {
        "stem": stem,
        "step": f"{stem}_rows",
        "api": f"depot_{noun}_{verb}ing",
        "known": KNOWN + number,
        "new": NEW + number,
    }


def rule_for(tool, style, number):
    if tool == "lsan":
        return f"leak:{style.format(**names(number))}\n"
    frames = (name if name == "..." else f"fun:{name.format(**names(number))}" for name in style)
    return valgrind_rule(*frames, name=f"known{number}")


class SecondPromise(Case):
    def install(self, parts, flags):
        """`parts` holds each part's change and its new leak."""
        text = "KEEP void *depot_reserve(size_t n) { void *p = malloc(n); sink = 0; return p; }\n"
        plug_in, calls = "", ""
        for number, (change, neighbour) in enumerate(parts):
            code, call = CHANGES[change]
            more_code, more_call = NEIGHBOURS.get(neighbour, ("", ""))
            api = "KEEP void {api}(void) {{ " + call + more_call + " sink = 0; }}"
            text += f"{code}\n{more_code}\n{api}\n".format(**names(number))
            calls += "{api}(); ".format(**names(number))
            if change == "plug-in":
                plug_in += CHANGES["none"][0].format(**names(number)) + "\n"
        text += f"void depot_start(void) {{ {calls}sink = 0; }}\n"
        self.library("libdepot.so", HEAD + text, flags)
        self.library("plugins/more.so", HEAD + plug_in, flags)

    def lost(self, tool):
        """The sizes of the blocks that the real tool reports. Its log is left in run.log."""
        valgrind = [VALGRIND, "--leak-check=full"]
        ran = subprocess.run(
            [*valgrind, "--suppressions=a.supp", "./app"] if tool == "memcheck" else ["./app"],
            cwd=self.dir,
            env={**os.environ, "LSAN_OPTIONS": "suppressions=a.supp:use_stacks=0:use_registers=0"},
            capture_output=True,
            text=True,
        )
        self.assertNotIn("FATAL", ran.stderr)
        self.write("run.log", ran.stderr)
        return set(reports_in(tool, ran.stderr))

    def upgrade(self, tool, flags, seed):
        """Yields, for each set of witnesses, the changes that broke a rule and were mended."""
        chance = random.Random(f"{tool} {flags} {seed}")
        parts = list(itertools.product(CHANGES, NEIGHBOURS))
        chance.shuffle(parts)
        flags += " -fno-omit-frame-pointer"
        rules = "".join(rule_for(tool, chance.choice(STYLES[tool]), n) for n in range(len(parts)))
        self.write("a.supp", rules)
        self.install([("none", None)] * len(parts), flags)
        self.program(
            "app",
            "void *volatile sink; void depot_start(void); int main(void) { depot_start(); }",
            "-g -rdynamic libdepot.so -Wl,-rpath,$PWD" + " -fsanitize=leak" * (tool == "lsan"),
        )
        self.assertEqual(self.lost(tool), set())

        self.install(parts, flags)
        new = {NEW + number for number in range(len(parts))}
        before = self.lost(tool)
        self.assertLessEqual(new, before, "the rules as written hide no new leak")
        self.shell("mv run.log red.log")
        for witnesses in ("", "--libs=plugins --source=src", "--source=src --log=red.log"):
            self.write("a.supp", rules)
            mend = ("--bin=app", *witnesses.split(), "--fix", "--unsafe-fixes", "a.supp")
            self.run_tool(*mend)
            after = self.lost(tool)
            if "--log" in witnesses:
                # The next night's log lacks what was mended, and still has the new leaks.
                self.shell("mv run.log red.log")
                self.run_tool(*mend)
                after = self.lost(tool)

            def described(sizes):
                return [(*parts[size % 100], names(size % 100)["step"]) for size in sorted(sizes)]

            with self.subTest(tool=tool, flags=flags, seed=seed, witnesses=witnesses):
                self.assertEqual(described(new - after), [], "these new leaks are hidden")
                self.assertEqual(described(after - before), [], "these rules were broken")
            yield witnesses, described(before - new), described(before - new - after)

    def test_what_stores_a_block_in_its_argument_is_no_wrapper(self):
        source = """#include <stdlib.h>
            struct Log { char *line; };
            struct Log *log_add(struct Log *log, size_t n) { log->line = malloc(n); return log; }
            void catalog_open(void) { struct Log log; log_add(&log, 1000); log.line = 0; }
            int main(void) { catalog_open(); }
        """
        self.program("app", source)
        self.shell(f"{VALGRIND} --leak-check=full --log-file=red.log ./app")
        rule = self.audit_one(
            valgrind_rule("fun:malloc", "fun:catalog_open"), "--bin=app", "--log=red.log"
        )
        self.assertIn("near-miss", checks(rule))
        self.assertEqual(rule["action"], "review")

    def test_generated_libraries(self):
        broken, mended = Counter(), Counter()
        seeds = range(int(os.environ.get("PROMISE_SEEDS", 1)))
        for case in itertools.product(STYLES, ("-g -O0", "-g -O2", "-O2"), seeds):
            for witnesses, was_broken, was_mended in self.upgrade(*case):
                broken[witnesses] += len(was_broken)
                mended[witnesses] += len(was_mended)
        for witnesses in broken:
            print(
                f"\n--bin=app {witnesses}: {mended[witnesses]} of {broken[witnesses]} broken rules"
                " mended",
                file=sys.stderr,
            )
            self.assertGreater(mended[witnesses], broken[witnesses] // 5)
