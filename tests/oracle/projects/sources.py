"""Chooses a project's situations and names from a seed, and spells out its files."""

import itertools
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from string import Template

from .situations import LEAK, OVERRUN, RACE, SITUATIONS, TO_MEND, TOO_BROAD, Situation

PROJECTS = "kelp tarn yurt barge heron quill".split()
DEPENDENCIES = "quay skerry ferry wharf".split()
NOUNS = """shelf crate ledger index queue cursor route packet socket lease tenant shard journal
    ticket beacon mirror parcel signal window column locale cipher folder gauge""".split()
VERBS = "fill load scan sort pack mark bind seal tune warm probe merge".split()
CALLERS = "request handle serve drive process update".split()
LAST_WORDS = "rows keys state header slots".split()
FORMER_PREFIXES = "orte opal hwl ucs nvx gsn amr pmx".split()
LATTER_PREFIXES = "prte ompx topo uct rocx gex bxl sched".split()
RUST_METHOD = "_RNvMs4_NtCslNYArtu3iFV_5depot5storeNtB5_5Inner{}{}CsduwmD7cSIQq_5tours"

FIRST_SIZE = 100
FAULTS = ("known", "known2", "known3", "planted")
STATEMENTS = {
    LEAK: "LOSE(malloc({0}));",
    OVERRUN: "total = *(volatile long *)(blocks[{0}] + {0}); sink = 0;",
    RACE: "*blocks[{0}] = 1; sink = 0;",
}
# Memcheck and LSan run the first program, and TSan the second.
PROGRAMS = {"memory": (LEAK, OVERRUN), "threads": (RACE,)}

PRELUDE = """#include <stdlib.h>
#define KEEP __attribute__((noinline))
#define LOSE(block) (sink = (block), sink = 0)
"""
HEADER = """#include <assert.h>
#include <string.h>
#include <$dep.h>
#define TEXT(size) (text + sizeof text - (size))
#define PASTE(left, right) left##right
#ifdef $FEATURE
#define HAS_FEATURE 1
#else
#define HAS_FEATURE 0
#endif
extern void *volatile sink;
extern char text[1024];
extern volatile long total;
extern volatile int opaque, is_logged_test;
extern volatile char *blocks[];
"""
DEPENDENCY_HEAD = PRELUDE + "static void *volatile sink;\n"
# The other thread is done before any test starts, but TSan knows of no such order.
MAIN = """#include <pthread.h>
#include <sched.h>
char text[1024];
void *volatile sink;
volatile long total;
volatile int opaque, is_logged_test;
volatile char *blocks[$end];
static int touched;
static void *touch_all(void *unused) {
    for (int size = $first; size < $end; size++) *blocks[size] = 0;
    __atomic_store_n(&touched, 1, __ATOMIC_RELAXED);
    return 0;
}
int main(int argc, char **argv) {
    pthread_t thread;
    memset(text, 'x', sizeof text - 1);
    for (int size = $first; size < $end; size++) blocks[size] = (char *)malloc(size);
    if ($threaded) {
        pthread_create(&thread, 0, touch_all, 0);
        while (!__atomic_load_n(&touched, __ATOMIC_RELAXED)) sched_yield();
    }
$calls
    if ($threaded) pthread_join(thread, 0);
    return 0;
}
"""


@dataclass(frozen=True)
class Part:
    """One situation in one project."""

    situation: Situation
    kind: str
    words: dict[str, str]  # what its code's placeholders stand for
    first_size: int
    # The tests, as letters, that reach its faults: a and b known ones, A and B planted ones.
    known_tests: str
    planted_test: str

    def __str__(self) -> str:
        return f"{self.kind} near {self.site}: {self.situation.name}"

    @property
    def site(self) -> str:
        return self.words["dep_site" if "$dep_site" in self.situation.code else "site"]

    def spell(self, text: str) -> str:
        return Template(text).substitute(self.words)


class Sources:
    def __init__(self, seed: int):
        self.chance = chance = random.Random(seed)
        self.is_cxx = seed % 2 == 1
        self.ending = "cc" if self.is_cxx else "c"
        self.name, self.dependency = chance.choice(PROJECTS), chance.choice(DEPENDENCIES)
        self.feature = chance.choice(("WITH_TLS", "HAVE_TRACE", "ENABLE_PLUGINS"))
        self.stems = chance.sample(list(itertools.product(NOUNS, VERBS)), len(NOUNS) * len(VERBS))
        self.parts: list[Part] = []
        possible = [each for each in SITUATIONS if self.is_cxx or not each.only_cxx]
        chosen = [(each, chance.choice(each.kinds)) for each in possible]
        chosen += [(each, LEAK) for each in possible if each in TO_MEND]
        chosen += [(each, chance.choice(each.kinds)) for each in chance.choices(possible, k=10)]
        chosen.append((TOO_BROAD, LEAK))
        for situation, kind in chance.sample(chosen, len(chosen)):
            self.parts.append(self.new_part(situation, kind))

    def new_part(self, situation: Situation, kind: str) -> Part:
        choice, number = self.chance.choice, len(self.parts)
        noun, verb = self.stems[number]
        # A C++ function needs no prefix, since it has a namespace.
        prefix = "" if self.is_cxx else f"{self.name}_"
        stem, last_word = f"{prefix}{noun}_{verb}", choice(LAST_WORDS)
        other_word = choice([word for word in LAST_WORDS if word != last_word])
        words = {
            "FEATURE": self.feature,
            "dep": self.dependency,
            "word": f"{noun}_{verb}",
            "stem": stem,
            "last_word": last_word,
            "site": f"{stem}_{last_word}",
            "dep_site": f"{self.dependency}_{verb}_{noun}_{last_word}",
            "api": f"{prefix}{choice(CALLERS)}_{verb}_{noun}",
            "other": choice((f"{stem}_{other_word}", f"{prefix}report_{verb}_{noun}")),
            "helper": f"{stem}_{choice(('locked', 'once', 'all'))}",
            "wrapper": f"{stem}_{choice(('new', 'alloc', 'take', 'reserve'))}",
            "suffix": choice(("async", "batch", "report", "slow", "from_file")),
            "version": choice(("v2", "ex")),
            "former": choice(FORMER_PREFIXES),
            "latter": choice(LATTER_PREFIXES),
            "linkage": choice(("", "static")),
            "fault_of_size": STATEMENTS[kind].format("size"),
        }
        words["rust_name"] = RUST_METHOD.format(len(words["site"]), words["site"])
        first_size = FIRST_SIZE + number * len(FAULTS)
        for size, fault in enumerate(FAULTS, first_size):
            words[fault], words[f"{fault}_size"] = STATEMENTS[kind].format(size), str(size)
        known_tests = "ab" if situation is TOO_BROAD else choice("ab")
        planted_test = "B" if situation.passes_for_a_move else choice("AAAB")
        return Part(situation, kind, words, first_size, known_tests, planted_test)

    def part_of(self, size: int) -> Part:
        return self.parts[(size - FIRST_SIZE) // len(FAULTS)]

    def is_planted(self, size: int) -> bool:
        return FAULTS[size - self.part_of(size).first_size] == "planted"

    def sections(self, kinds: tuple[str, ...], left_out: str) -> dict[str, str]:
        """The code for each `@ NAME`, without the lines that begin with `left_out`."""
        sections: dict[str, str] = defaultdict(str)
        for part in (part for part in self.parts if part.kind in kinds):
            section = "core"
            for line in map(str.strip, part.spell(part.situation.code).splitlines()):
                if line.startswith("@ "):
                    section = line[2:]
                elif not line.startswith(left_out):
                    sections[section] += line.lstrip("+-") + "\n"
        return sections

    def in_namespace(self, code: str) -> str:
        code = f"namespace {self.name} {{\n{code}}}\n" if self.is_cxx else code
        return f'#include "{self.name}.h"\n{code}'

    def main(self, program: str) -> str:
        parts = [part for part in self.parts if part.kind in PROGRAMS[program]]
        scope = f"{self.name}::" if self.is_cxx else ""
        calls = [
            f"    if (strchr(argv[1], '{test}')) is_logged_test = {int(test == 'a')},"
            f" {scope}{part.words['api']}(opaque + {int(test.isupper())});"
            for part in parts
            for test in part.known_tests + part.planted_test
        ]
        declarations = "".join(f"void {part.words['api']}(int);\n" for part in parts)
        return self.in_namespace(declarations) + Template(MAIN).substitute(
            first=FIRST_SIZE,
            end=FIRST_SIZE + len(self.parts) * len(FAULTS),
            threaded=int(program == "threads"),
            calls="\n".join(calls),
        )

    def checkout(self, is_first_commit: bool) -> dict[str, str]:
        header = Template(PRELUDE + HEADER).substitute(dep=self.dependency, FEATURE=self.feature)
        files = {f"include/{self.name}.h": header}
        for program, kinds in PROGRAMS.items():
            sections = self.sections(kinds, "+" if is_first_commit else "-")
            for name in ("core", "default", "other", "optional"):
                files[f"src/{program}/{name}.{self.ending}"] = self.in_namespace(sections[name])
            files[f"tests/{program}.{self.ending}"] = self.main(program)
        return files

    def dependency_files(self) -> dict[str, str]:
        code = self.sections((LEAK,), "-")["dependency"]
        exports = "".join(f"{each};\n" for each in re.findall(r"^void .*?\)", code, re.M))
        return {
            f"{self.dependency}.c": DEPENDENCY_HEAD + code,
            f"{self.dependency}.h": f'extern "C" {{\n{exports}}}\n' if self.is_cxx else exports,
        }
