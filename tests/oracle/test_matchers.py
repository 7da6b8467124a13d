"""Both matchers and the spellings against the real tools, and `redundant` against brute force."""

import itertools
import os
import random
import re
import subprocess
from pathlib import Path

from cli.support import SUPPAUDIT, Case, checks, valgrind_rule

PROBE = Path(SUPPAUDIT).parent / "tests/oracle/probe"
NAMES = [
    "".join(letters) for length in range(1, 6) for letters in itertools.product("QJ", repeat=length)
]
LEAKS = (
    "#include <stdlib.h>\nvoid *volatile sink;\n"
    + "".join(
        f"void {name}(void) {{ sink = malloc({size}); sink = 0; }}\n"
        for size, name in enumerate(NAMES, 1)
    )
    + "int main(void) {"
    + "".join(f"{name}();" for name in NAMES)
    + "}"
)


def probe(mode, pairs):
    ran = subprocess.run(
        [PROBE, mode],
        input="".join(f"{a}\t{b}\n" for a, b in pairs),
        capture_output=True,
        text=True,
        check=True,
    )
    return [line == "1" for line in ran.stdout.split()]


def random_patterns(alphabet, count):
    """Each holds a letter, so that it matches no other frame of the stack."""
    chance = random.Random(1)
    patterns = (
        "".join(chance.choices(alphabet, k=chance.randint(1, 6))) for _ in itertools.count()
    )
    return itertools.islice(
        (pattern for pattern in patterns if re.match("[^$]*[QJ]", pattern)), count
    )


class Matchers(Case):
    def hold(self, mode, pattern, reported):
        unmatched = {
            name
            for name, matches in zip(NAMES, probe(mode, [(pattern, name) for name in NAMES]))
            if not matches
        }
        self.assertEqual(set(reported), unmatched, pattern)

    def test_sanitizer_patterns(self):
        for compiler in ("gcc", "clang-19"):
            self.program("app", LEAKS, "-fsanitize=leak", compiler)
            for pattern in random_patterns("QQJJ**^$?", 120):
                self.write("a.supp", f"leak:{pattern}\n")
                ran = subprocess.run(
                    ["setarch", "-R", "./app"],
                    cwd=self.dir,
                    capture_output=True,
                    text=True,
                    env={
                        "PATH": os.environ["PATH"],
                        "LSAN_OPTIONS": "suppressions=a.supp:use_stacks=0:use_registers=0",
                    },
                )
                self.hold("substring", pattern, re.findall(r" in ([QJ]+) ", ran.stderr))

    def test_valgrind_patterns(self):
        self.program("app", LEAKS, "")
        for pattern in random_patterns("QQJJ**?[", 30):
            self.write("a.supp", valgrind_rule("fun:malloc", f"fun:{pattern}"))
            ran = subprocess.run(
                [
                    os.environ.get("VALGRIND", "valgrind"),
                    "--leak-check=full",
                    "--show-leak-kinds=all",
                    "--read-inline-info=no",
                    "--suppressions=a.supp",
                    "./app",
                ],
                cwd=self.dir,
                capture_output=True,
                text=True,
            )
            self.hold("glob", pattern, re.findall(r": ([QJ]+) \(", ran.stderr))

    def test_every_demanglers_spelling_of_real_names_matches(self):
        listing = self.shell(
            "eu-nm -DB --defined-only $(gcc -print-file-name=libLLVM.so.19.1) $(gcc"
            " -print-file-name=libstdc++.so)"
        )
        symbols = sorted(set(re.findall(r" (_Z\w+)", listing)))
        self.assertGreater(len(symbols), 30000)
        chance = random.Random(1)
        for tool in (["llvm-cxxfilt-14"], ["llvm-cxxfilt-19"], ["c++filt", "-i"]):
            spelt = subprocess.run(
                tool, input="\n".join(symbols), capture_output=True, text=True
            ).stdout.splitlines()
            pairs = [
                (text.replace("$", "*"), symbol)
                for text, symbol in zip(spelt, symbols, strict=True)
            ]
            pairs += [
                (chance.choice(re.findall(r"[\w:]+", text)), symbol) for text, symbol in pairs
            ]
            self.assertEqual(
                [
                    pair
                    for pair, matches in zip(pairs, probe("symbol", pairs), strict=True)
                    if not matches
                ][:3],
                [],
            )


class Redundancy(Case):
    def test_valgrind_rules_against_every_short_stack(self):
        forms = {
            "...": "(?:..)*",
            "fun:*": "..",
            "obj:*": "..",
            "fun:a": "a.",
            "fun:b": "b.",
            "obj:/x": ".x",
        }
        stacks = [
            "".join(frames)
            for length in range(1, 6)
            for frames in itertools.product(("ax", "ay", "bx", "by", "cx", "cy"), repeat=length)
        ]
        chance = random.Random(1)
        rules = [
            frames
            for frames in (chance.choices(list(forms), k=chance.randint(1, 4)) for _ in range(900))
            if set(frames) != {"..."}
        ]
        pairs = list(zip(rules[::2], rules[1::2]))
        for index, pair in enumerate(pairs):
            self.write(
                f"{index:03}.supp",
                "".join(valgrind_rule(*frames, kind="Memcheck:Cond") for frames in pair),
            )
        entries = self.report("--quiet")["rules"]
        found = covered = 0
        for pair, second in zip(pairs, entries[1::2], strict=True):
            wide, narrow = (
                {stack for stack in stacks if re.match("".join(map(forms.get, frames)), stack)}
                for frames in pair
            )
            if "redundant" in checks(second):
                self.assertLessEqual(narrow, wide, pair)
            found += "redundant" in checks(second)
            covered += narrow <= wide
        self.assertEqual(found, covered)
