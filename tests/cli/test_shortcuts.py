"""What spares reading an object, or shares the reading, changes no result."""

import os

from .support import Case, valgrind_rule

HELPER = """
static void *volatile sink;
void *malloc(__SIZE_TYPE__);
static inline __attribute__((always_inline)) void {0}(void) {{ sink = malloc(3); }}
"""


class Shortcuts(Case):
    def verdicts(self, rules, *arguments):
        """The same with and without shortcuts, on one thread and on several."""
        self.write("a.supp", rules)
        arguments = ("--libs", "lib", *arguments, "a.supp")
        plain = self.report("--jobs=1", *arguments, env={**os.environ, "SUPPAUDIT_PLAIN": "1"})
        self.assertEqual(self.report("--jobs=4", *arguments), plain)
        return [rule["verdict"] for rule in plain["rules"]]

    def test_an_inlined_name_is_found_in_whichever_unit_has_it(self):
        """The linker stores one name as the end of another."""
        self.write("src/a.c", "int big_depot_take_slot; void depot_open(void) {}")
        self.write(
            "src/b.c",
            HELPER.format("depot_take_slot") + "void depot_fill(void) { depot_take_slot(); }",
        )
        self.write("src/c.c", "int big_depot_give_slot; void depot_close(void) {}")
        rules = "".join(
            valgrind_rule("...", f"fun:{name}") for name in ("depot_take_slot", "depot_give_slot")
        )
        for compiler, flags in [
            ("gcc", "-gdwarf-4"),
            ("gcc", "-gdwarf-5 -gdwarf64"),
            ("gcc", "-g -flto"),
            ("clang", "-gdwarf-5"),
            ("clang", "-gdwarf-5 --target=powerpc64-linux-gnu -fuse-ld=lld -Wl,-O2"),
        ]:
            with self.subTest(f"{compiler} {flags}"):
                self.shell(
                    f"mkdir -p lib; {compiler} {flags} -O1 -nostdlib -shared -fPIC src/?.c"
                    " -o lib/libdepot.so"
                )
                self.assertEqual(self.verdicts(rules), ["live", "stale"])
                self.assertEqual(
                    self.verdicts("leak:take_slot\nleak:^depot_give_slot$\n"), ["live", "stale"]
                )

    def test_a_name_may_stand_in_its_entry(self):
        """gcc keeps those there that are no longer than an offset, or on request all."""
        for name, flags in (
            ("z_take", "-gdwarf64 -gno-record-gcc-switches"),
            ("z_take_a_slot", "-fno-merge-debug-strings"),
        ):
            source = HELPER.format(name) + f"void z_fill(void) {{ {name}(); }}"
            self.library("lib/libz.so", source, f"-g -O1 {flags}")
            self.assertEqual(self.verdicts(f"leak:{name}\n"), ["live"])

    def test_units_shared_among_workers(self):
        """Each unit's types make it larger than the share of one worker."""
        fields = "".join(f"int field{index};\n" for index in range(20000))
        self.write(
            "src/unit.c",
            "#define JOIN(a, b) a##b\n#define NAME(a, b) JOIN(a, b)\n"
            + HELPER.format("NAME(depot_take, N)")
            + f"struct wide {{ {fields} }};"
            + "void NAME(depot_fill, N)(struct wide *all) { NAME(depot_take, N)(); sink = all; }",
        )
        self.shell(
            "mkdir lib; for n in 1 2 3 4 5; do clang -g -gdwarf-4 -fPIC -DN=$n -c src/unit.c"
            " -o $n.o; done; gcc -gz -nostdlib -shared ?.o -o lib/libdepot.so"
        )
        rules = "".join(f"leak:^depot_take{index}$\n" for index in range(1, 7))
        self.assertEqual(self.verdicts(rules + "leak:unit.c\n"), ["live"] * 5 + ["stale", "live"])
        # Workers that find nothing run ahead of the others.
        self.assertEqual(self.verdicts("leak:^depot_take2$\nleak:^depot_take5$\n"), ["live"] * 2)

    def test_names_throughout_a_large_table(self):
        names = [f"depot_{'long_' * 8}name{index}" for index in range(9000)] + ["x" * 300000, "q_z"]
        self.write(
            "many.s",
            "".join(
                f".globl {name}\n.type {name}, %function\n{name}: nop\n.size {name}, .-{name}\n"
                for name in names
            )
            + ".globl an_alias_with_more_letters\n.set an_alias_with_more_letters, q_z\n",
        )
        self.shell("mkdir lib; gcc -nostdlib -shared many.s -o lib/libdepot.so")
        wanted = [f"*name{index}" for index in range(0, 9000, 90)] + ["xxxxxxxx*", "q_*"]
        rules = "".join(
            valgrind_rule("...", f"fun:{name}") for name in [*wanted, "an_alias_with_more_letters"]
        )
        self.assertEqual(self.verdicts(rules), ["live"] * len(wanted) + ["stale"])
