"""CMake files, and what CMake and Meson generate: what is right and must pass, and each trap."""

import json

from .checkout import FAILS, VALGRIND, Checkout

PROJECT = "cmake_minimum_required(VERSION 3.21)\nproject(x)\n"


class CMake(Checkout):
    def lists(self, rows):
        self.hold("CMakeLists.txt", [(PROJECT + text, *rest) for text, *rest in rows])

    def test_tests(self):
        option = "suppressions=${CMAKE_SOURCE_DIR}/ci/lsan.supp"
        rules = "--suppressions=${x_SOURCE_DIR}/ci/v.supp"
        environment = "set_tests_properties(t PROPERTIES ENVIRONMENT"
        self.lists(
            [
                (
                    f'list(APPEND E A=1 "LSAN_OPTIONS=a=1 {option}")\n{environment} "${{E}}")',
                    "lsan",
                ),
                (f'{environment}_MODIFICATION "LSAN_OPTIONS=string_append::{option}")', "lsan"),
                (
                    (
                        f'set(O "{FAILS} {rules}")\nseparate_arguments(O)\nadd_test(NAME t COMMAND'
                        " valgrind ${O} $<TARGET_FILE:t>)"
                    ),
                    "v",
                ),
                (
                    (
                        f"add_test(NAME t COMMAND {VALGRIND} --suppressions=v.supp t"
                        " WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/ci)"
                    ),
                    "v",
                ),
                (f'add_custom_target(t COMMAND LSAN_OPTIONS="{option}" ./t)', "lsan"),
                (
                    (
                        f"#[[\n{environment} LSAN_OPTIONS=suppressions=old)\n]]\n"
                        f'message("--suppressions=my.supp")\nset(ENV{{LSAN_OPTIONS}}'
                        f" {option})"
                    ),
                    "lsan",
                ),
                (
                    (
                        "set(F ${CMAKE_SOURCE_DIR}/my.supp)\nif(EXISTS"
                        f" ${{F}})\n{environment} LSAN_OPTIONS=suppressions=${{F}})\nendif()"
                    ),
                    "",
                    "note: worked out",
                ),
                (
                    f"{environment} LSAN_OPTIONS=suppressions=${{CMAKE_BINARY_DIR}}/lsan.supp)",
                    "lsan",
                    "note: worked out",
                ),
                (
                    f"{environment} LSAN_OPTIONS=suppressions=ci/lsan.supp)",
                    "lsan",
                    "warning: build folder",
                ),
                (
                    f"set(E A=1 LSAN_OPTIONS={option} B=1)\n{environment} ${{E}})",
                    "lsan",
                    "error: takes one argument",
                ),
                (f'{environment} "LSAN_OPTIONS=a=1;{option}")', "lsan", "error: is split from"),
                (f'{environment} "A=1 LSAN_OPTIONS={option}")', "lsan", "error: for one variable"),
                (f'{environment} LSAN_OPTIONS="{option}")', "lsan", "error: has no option"),
                (
                    f'set(O "-q {rules}")\nadd_test(t valgrind ${{O}} t)',
                    "v",
                    "error: as one argument",
                ),
                (
                    (
                        "foreach(t lsan ubsan)\nstring(TOUPPER ${t} T)\n"
                        f"{environment} ${{T}}_OPTIONS="
                        "suppressions=${CMAKE_SOURCE_DIR}/ci/${t}.supp)"
                        "\nendforeach()"
                    ),
                    "lsan",
                    "error: ci/ubsan.supp is not there",
                ),
            ]
        )
        self.hold(
            "ci/CMakeLists.txt",
            [
                (
                    f"{environment} LSAN_OPTIONS=suppressions=${{CMAKE_SOURCE_DIR}}/lsan.supp)",
                    "",
                    "error: lsan.supp is not there",
                    {"CMakeLists.txt": PROJECT},
                ),
            ],
        )

    def test_include_ctest(self):
        rules = "set(MEMORYCHECK_SUPPRESSIONS_FILE ${CMAKE_SOURCE_DIR}/ci/v.supp"
        option = "--suppressions=${CMAKE_SOURCE_DIR}/ci/v.supp"
        options = f'set(MEMORYCHECK_COMMAND_OPTIONS "--leak-check=full {option}")'
        leaks, ctest = rules.replace("v.supp", "lsan.supp"), "\ninclude(CTest)\n"
        old = "cmake_minimum_required(VERSION 3.10)\n"
        self.lists(
            [
                (f"{options}{ctest}", "v"),
                (
                    f"{ctest}{options}\nseparate_arguments(MEMORYCHECK_COMMAND_OPTIONS)\n"
                    "add_test(t valgrind --error-exitcode=1 ${MEMORYCHECK_COMMAND_OPTIONS} t)",
                    "v",
                ),
                (f"{ctest}{rules}){ctest}", "v"),
                (f"{ctest}{rules})", "v", {"ci/CMakeLists.txt": ctest}),
                (
                    f"{ctest}{options}\nconfigure_file(a.in a)",
                    "v",
                    {"a.in": "@MEMORYCHECK_COMMAND_OPTIONS@"},
                ),
                (f'{old}{rules} CACHE FILEPATH ""){ctest}', "v"),
                (f"cmake_minimum_required(VERSION 3.10...3.25)\n{rules}){ctest}", "v"),
                (
                    f"{leaks}){ctest}",
                    "lsan",
                    {"ci/run.sh": "cmake -DMEMORYCHECK_TYPE=LeakSanitizer"},
                ),
                (f"{ctest}{options}", "v", "error: is set after include(CTest)"),
                (f'{ctest}{rules} CACHE FILEPATH "")', "v", "error: never sees"),
                (f'{ctest}{rules} CACHE FILEPATH "" FORCE)', "v", "warning: has run twice"),
                (f"{old}{rules}){ctest}", "v", "warning: CMP0126"),
                (f"{rules.replace('(', '(CTEST_')}){ctest}", "v", "warning: ctest -S"),
                (
                    f"set(MEMORYCHECK_COMMAND_OPTIONS -q {option}){ctest}",
                    "v",
                    "error: as one argument",
                ),
                (
                    f"set(MEMORYCHECK_TYPE AddressSanitizer)\n{leaks}){ctest}",
                    "lsan",
                    "error: given to ASan",
                ),
                (f"{leaks}){ctest}", "lsan", "error: given to Valgrind"),
            ]
        )
        self.hold(
            "ci/CMakeLists.txt",
            [(f"{rules})", "v", "error: is set after", {"CMakeLists.txt": PROJECT + ctest})],
        )

    def test_commands_that_work_out_a_path(self):
        run = f"add_test(NAME t COMMAND {VALGRIND} --suppressions=${{S}} t)"
        listed = 'set(S ci/v.supp)\nlist(TRANSFORM S PREPEND "${CMAKE_SOURCE_DIR}/")'
        self.lists(
            [
                (f"file(REAL_PATH ci/v.supp S)\n{run}", "v"),
                (f"cmake_path(APPEND CMAKE_SOURCE_DIR ci v.supp OUTPUT_VARIABLE S)\n{run}", "v"),
                (f"{listed}\n{run}", "v"),
            ]
        )

    def test_a_property_gives_a_test_its_folder(self):
        test = f"add_test(t {VALGRIND} --suppressions=v.supp ./t)\n"
        moved = f'{test}set_tests_properties(t PROPERTIES WORKING_DIRECTORY "{self.dir}/top/ci")\n'
        self.hold("b/CTestTestfile.cmake", [(moved, "v"), (moved + test, "v", "error: v.supp")])

    def test_generated_files(self):
        top = self.dir / "top"
        tests = (
            "set_tests_properties([=[t]=] PROPERTIES  ENVIRONMENT"
            f' "LSAN_OPTIONS=suppressions={top}/ci'
        )
        self.hold(
            "b/CTestTestfile.cmake",
            [
                (
                    'subdirs("t")\nsubdirs(".")',
                    "lsan",
                    {"b/t/CTestTestfile.cmake": f'{tests}/lsan.supp")'},
                ),
                (f'{tests}/gone.supp")', "", "error: gone.supp is not there"),
            ],
        )
        self.hold(
            "b/DartConfiguration.tcl",
            [
                (
                    (
                        "MemoryCheckType: ThreadSanitizer\nMemoryCheckSuppressionFile:"
                        f" {top}/ci/tsan.supp"
                    ),
                    "tsan",
                ),
                (
                    (
                        "MemoryCheckCommand: /usr/bin/valgrind\nMemoryCheckSuppressionFile:"
                        f" {top}/ci/v.supp"
                    ),
                    "v",
                ),
                (
                    "MemoryCheckCommand: /usr/bin/valgrind\nMemoryCheckSuppressionFile: ci/v.supp",
                    "",
                    "error: is not there",
                ),
            ],
        )
        test = {"cmd": [f"{top}/b/t/t"], "env": {"LSAN_OPTIONS": "suppressions=../ci/lsan.supp"}}
        self.hold(
            "b/meson-info/intro-tests.json",
            [
                (json.dumps([test]), "lsan"),
                (json.dumps([{**test, "workdir": f"{top}/b/t/u"}]), "lsan", "error: runs in"),
                ("[{", "", "note: damaged"),
            ],
        )
