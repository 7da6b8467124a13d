"""Rules that C and C++ files keep in string literals."""

from cli.support import Case, checks, functions

NAMES = [f"kelp_op{n}" for n in range(30)]
HOOKS = r"""#include <stddef.h>
extern "C" const char *__lsan_default_suppressions() {
  return
      // It lives as long as the process.
      "leak:^kelp_open$\n"

      // This one went.
      "leak:kelp_hibernate\n"  // long ago

      // suppaudit: ignore=gone an older release has it
      "leak:kelp_evaporate\n"
#if defined(OLD_KELP)
      "leak:kelp_sublimate\n"
      "leak:^kelp_op1$\n"
#else
      "leak:^kelp_op1$\n"
#endif
      "leak:^kelp_op2$\n"
      "leak:^kelp_op2$\n";
}

extern "C" const char *__tsan_default_suppressions() {
  return "race:kelp_condense\nrace:^kelp_op3$\n";
}
"""


class Literals(Case):
    def setUp(self):
        super().setUp()
        self.library("lib/libkelp.so", functions("kelp_open_v2", *NAMES))
        self.shell("git init -q")

    def rules(self, *arguments):
        return self.report("--libs", "lib", *arguments)["rules"]

    def test_each_rule_is_judged_at_its_line(self):
        self.write("hooks.cc", HOOKS)
        self.assertEqual(
            [(rule["line"], rule["action"]) for rule in self.rules("hooks.cc")],
            [(5, "repair"), (8, "remove"), (11, "keep"), (13, "review"), (14, "keep"), (16, "keep")]
            + [(18, "keep"), (19, "remove"), (23, "remove"), (23, "keep")],
        )
        text = self.run_tool("--libs", "lib", "hooks.cc").stdout
        self.assertIn("hooks.cc:5:13", text)
        self.assertIn('"leak:kelp_hibernate\\n"  // long ago', text)
        self.assertIn("help: delete the rule, as --fix", text)
        self.assertIn("rule's #if defined(OLD_KELP)", text)
        self.assertIn(
            "kelp_condense", self.run_tool("--libs", "lib", "--why", "hooks.cc:23").stdout
        )

    def test_both_hooks_are_mended_in_place(self):
        for newline in "\n", "\r\n":
            self.write("hooks.cc", HOOKS.replace("\n", newline))
            patch = self.run_tool("--libs", "lib", "--diff", "--unsafe-fixes", "hooks.cc")
            self.assertIn('+      "leak:^kelp_open_v2$\\n"', patch.stdout)
            self.run_tool("--libs", "lib", "--fix", "--unsafe-fixes", "hooks.cc")
            expected = (
                HOOKS.replace("kelp_open$", "kelp_open_v2$")
                .replace(
                    '      // This one went.\n      "leak:kelp_hibernate\\n"  // long ago\n', ""
                )
                .replace('      "leak:^kelp_op2$\\n"\n', "")
                .replace("race:kelp_condense\\n", "")
            )
            self.assertEqual(self.read("hooks.cc"), expected.replace("\n", newline))
        self.shell("g++ -fsyntax-only hooks.cc && g++ -fsyntax-only -DOLD_KELP hooks.cc")

    def test_the_search_finds_hooks_and_the_arrays_that_they_return(self):
        hook = "extern char {0}[];\nconst char *__{1}_default_suppressions() {{ return {0}; }}\n"
        self.write("app/options.cc", hook.format("kLSanDefaultSuppressions", "lsan"))
        self.write("app/leaks.cc", 'char kLSanDefaultSuppressions[] =\n"leak:^kelp_op1$\\n"\n;')
        self.write("app/main.c", hook.format("known_races", "tsan"))
        self.write("app/races.c", 'char known_races[] = "race:^kelp_op2$\\n";')
        self.write("app/log.c", '/* No suppressions. */ char prefix[] = "thread:main\\n";')
        files = self.report("--libs", "lib")["files"]
        self.assertEqual([file["file"] for file in files], ["app/leaks.cc", "app/races.c"])

    def test_a_source_file_is_a_witness_but_its_rules_are_none(self):
        self.write(
            "app/main.c",
            "#ifdef DEBUG\nvoid kelp_debug_dump(void) {}\n#endif\n"
            "const char *__lsan_default_suppressions(void) {\n"
            '  return "leak:kelp_debug_dump\\n" "leak:" "kelp_hibernate" "\\n"; }\n',
        )
        rules = self.rules("--source", "app", "app/main.c")
        self.assertEqual([checks(rule) for rule in rules], [["in-source"], ["gone"]])

    def test_what_cannot_be_read_is_said(self):
        self.write("a.c", 'char *__lsan_default_suppressions() { return "leak:" NAME "\\n"; }')
        self.assertIn("a.c:1: a macro makes a rule", self.run_tool("a.c").stderr)
        self.write("b.c", "int main(void) { return 0; }")
        self.assertIn("b.c: a source file, but none", self.run_tool("b.c", status=2).stderr)
