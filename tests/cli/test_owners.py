"""Whose a name is: the project's, a library's, the runtime's, or nobody's that is known."""

from .support import Case, checks, functions

HOST = functions(*(f"kelp_core_op{i}" for i in range(12)))
ADD_ON = functions(*(f"kelp_ui_op{i}" for i in range(12)))


class Owners(Case):
    def why(self, rule, *arguments):
        self.write("rules.supp", rule)
        return self.run_tool("--why", "rules.supp:1", *arguments, "rules.supp").stdout

    def test_sources_speak_only_for_a_library_whose_exports_they_define(self):
        self.library("lib/libkelp.so", HOST, "-s")
        self.write("add-on/ui.c", ADD_ON)
        rule = "leak:kelp_core_rehash\n"
        self.expect(rule, "dormant", "hidden", "--libs", "lib", "--source", "add-on")
        self.assertIn(
            "belongs to libkelp.so", self.why(rule, "--libs", "lib", "--source", "add-on")
        )
        self.expect(rule, "stale", "likely-gone", "--libs", "lib", "--source", "src")
        self.assertIn("is the project's own", self.why(rule, "--libs", "lib", "--source", "src"))

    def test_an_add_on_keeps_its_own_part_of_a_shared_prefix(self):
        self.library("lib/libkelp.so", HOST, "-s")
        self.library("lib/libkelp-ui.so", ADD_ON, "-s", source_name="add-on/ui.c")
        scope = ("--libs", "lib", "--source", "src/add-on")
        self.expect("leak:kelp_ui_repaint\n", "stale", "likely-gone", *scope)
        self.expect("leak:kelp_core_rehash\n", "dormant", "hidden", *scope)

    def test_a_plug_in_that_builds_on_the_project_does_not_take_its_names(self):
        self.library("lib/libkelp.so", HOST, "-s")
        links = "-s -Wl,--no-as-needed lib/libkelp.so"
        self.library("lib/kelp-ui.so", ADD_ON, links, source_name="../elsewhere.c")
        scope = ("--libs", "lib", "--source", "src")
        self.expect("leak:kelp_hash_grow\n", "stale", "likely-gone", *scope)
        self.expect("leak:kelp_ui_repaint\n", "dormant", "hidden", *scope)

    def test_vendored_code_and_submodules_are_not_the_project(self):
        self.library("lib/libkelp.so", HOST, "-s")
        scope = ("--libs", "lib", "--source", "top")
        for folder in "3rd_party/kelp", "ThirdPartyLibs/kelp", "kelp":
            with self.subTest(folder):
                self.shell("rm -rf top")
                self.write(f"top/{folder}/core.c", HOST + functions("kelp_core_spare"))
                self.write("top/ui.c", ADD_ON)
                if folder == "kelp":
                    self.shell("git init -q top; git init -q top/kelp")
                self.expect("leak:kelp_core_rehash\n", "dormant", "hidden", *scope)
                self.expect("leak:kelp_core_spare\n", "dormant", "in-source", *scope)
                self.assertIn("belongs to libkelp.so", self.why("leak:kelp_core_spare\n", *scope))

    def test_a_library_that_was_built_in_the_project_is_its_own(self):
        self.library("top/build/libkelp.so", HOST)
        self.library("top/vendor/libreef.so", functions("reef_open"))
        scope = ("--libs", "top", "--source", "top")
        self.assertIn("is the project's own", self.why("leak:kelp_core_op3\n", *scope))
        self.assertIn("belongs to libreef.so", self.why("leak:reef_open\n", *scope))

    def test_nor_does_one_that_only_bears_its_name(self):
        self.library("lib/libkelp.so", HOST, "-s")
        self.library("lib/kelp_gl.so", functions("start"), "-s", source_name="../elsewhere.c")
        scope = ("--libs", "lib", "--source", "src")
        self.expect("leak:kelp_hash_grow\n", "stale", "likely-gone", *scope)

    def test_a_dependency_with_dwarf_is_still_the_owner_of_its_gone_name(self):
        self.library("lib/libkelp.so", HOST)
        self.write("add-on/ui.c", ADD_ON)
        said = self.why("leak:kelp_core_rehash\n", "--libs", "lib", "--source", "add-on")
        self.assertIn("it is gone from libkelp.so", said)
        self.assertIn("belongs to libkelp.so", said)

    def test_a_runtime_does_not_own_the_plain_form_of_its_prefix(self):
        for sanitizer, name in ("thread", "tsan_reset_ids"), ("undefined", "ubsan_skip_check"):
            with self.subTest(name):
                self.program("app", "int main(void) { return 0; }", f"-g -fsanitize={sanitizer}")
                self.assertEqual(
                    checks(self.audit_one(f"race:{name}\n", "--bin", "app")), ["absent"]
                )

    def test_a_vector_function_has_no_other_spelling(self):
        self.library("lib/libvec.so", functions("_ZGVbN2v_cos"))
        self.expect("leak:std::basic_string\n", "dormant", "absent", "--libs", "lib")
        self.expect("leak:_ZGVbN2v_cos\n", "live", None, "--libs", "lib")


class DeviceCode(Case):
    def verdicts(self, section, contents):
        embedded = f'__attribute__((used, section("{section}"))) char image[] = "{contents}";\n'
        self.library("lib/libkelp.so", HOST + embedded)
        self.write("asan-ignorelist.txt", "fun:kelp_core_peek\nfun:kelp_core_poke\n")
        rules = self.report("--libs", "lib", "asan-ignorelist.txt")["rules"]
        return [rule["verdict"] for rule in rules]

    def test_an_ignore_list_meets_the_names_in_gpu_code(self):
        image = r"__CLANG_OFFLOAD_BUNDLE__\0\177ELF\0kelp_core_peek\0"
        self.assertEqual(self.verdicts(".hip_fatbin", image), ["live", "stale"])

    def test_compressed_gpu_code_may_hold_any_name(self):
        for section, image in (".hip_fatbin", r"CCOB\2\0"), (".nv_fatbin", r"\177ELF\0"):
            with self.subTest(section):
                self.assertEqual(self.verdicts(section, image), ["unknown", "unknown"])
