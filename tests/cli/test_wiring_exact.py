"""A finding on a script follows from what its commands do, and from exact values alone."""

import os
from unittest import mock

from .checkout import FAILS, VALGRIND, Checkout
from .support import functions, valgrind_rule

WORKFLOW = ".github/workflows/ci.yml"
RULES = "--suppressions=ci/v.supp ./app"
LOST = "error: lost.supp is not there"


class Exact(Checkout):
    def test_only_a_loops_own_continue_passes_over_a_value(self):
        head, run = "for f in ci/v.supp lost.supp; do", f"{VALGRIND} --suppressions=$f ./app; done"
        self.hold(
            "run.sh",
            [
                (f"echo 'press a key to continue'; {head} {run}", "v", LOST),
                (f"while a; do continue; done; {head} {run}", "v", LOST),
                (f"{head} for g in a b; do :; done; a || continue; {run}", "v", "note: may never"),
                (f"echo 'cp a lost.supp'; {head} {run}", "v", LOST),
            ],
        )

    def test_only_a_value_that_a_round_replaces_is_in_doubt(self):
        loop = f"S=lost.supp; for i in $*; do {VALGRIND} --suppressions=$S ./a; %s; done"
        gathers = 'O=; for f in ci/v lost; do O="$O --suppressions=$f.supp"; done; '
        self.hold(
            "run.sh",
            [
                (loop % "S=ci/v.supp", "", "note: may never"),
                (loop % "(S=ci/v.supp; cd ci)", "", LOST),
                (f"{gathers}{VALGRIND} $O ./a", "v", LOST),
            ],
        )

    def test_only_code_that_can_run_gives_an_error(self):
        run = f"{VALGRIND} --suppressions=lost.supp ./a"
        test = f"add_test(t {VALGRIND} --suppressions=${{CMAKE_SOURCE_DIR}}/lost.supp a)"
        job = "jobs:\n  a:\n    runs-on: x\n    steps:\n    - if: %s\n      run: " + run
        for name, text, dead, live in [
            ("run.sh", f"if %s; then {run}; fi", "false", "false || a"),
            ("run.sh", f"if a; then :; elif %s; then {run}; fi", "false", "b"),
            ("run.sh", f"%s exec ./b\n{run}", "make;", "make &&"),
            ("run.sh", f"%s exit 0\n{run}", "make;", "make &&"),
            ("run.sh", f"%s {{ echo; exit; }}\n{run}", "make;", "make &&"),
            ("run.py", f"if %s:\n  os.system('{run}')", "False", "0 < n"),
            ("run.py", f"%s sys.exit()\nos.system('{run}')", "a();", "a() or"),
            ("Makefile", f"ifeq (%s,1)\nt: ; {run}\nendif", "0", "1"),
            ("CMakeLists.txt", f"project(a)\nif(%s)\n{test}\nendif()", "0", "0 OR A"),
            (WORKFLOW, job, "${{ false }}", "always()"),
        ]:
            self.hold(name, [(text % dead, "", "note: may never"), (text % live, "", LOST)])

    def test_a_run_can_fail_only_through_its_own_log(self):
        run, never = f"valgrind --leak-check=full {RULES}", "warning: cannot fail"
        self.hold(
            "run.sh",
            [
                (f"grep -q ready status.txt; {run}", "v", never),
                (f"{run} 2>log; grep -q ready status.txt", "v", never),
                (f"{run} 2>&1 | tee log\necho 'ERROR SUMMARY'", "v", never),
                (f"{run} 2>&1 | tee log\ngrep -q ' 0 errors' log", "v"),
                (f"{run} 2>&1 | grep -q ' 0 errors'", "v"),
                (f"{run} 2>a.log; grep -q ' 0 errors' *.log", "v"),
                (f"out=$({run} 2>&1)", "v"),
                (f"check() {{ {run}; }}\ncheck 2>&1 | grep -q ' 0 errors'", "v"),
                (f"for a in b c; do {run}; done 2>&1 | grep -q ' 0 errors'", "v"),
            ],
        )

    def test_the_commands_of_an_inner_shell_are_read_once(self):
        inner = f"LD_PRELOAD=$1 {VALGRIND} {RULES} -x"
        self.hold("run.sh", [(f'bash -c "{inner}"', "v", "note: the preloaded library cannot")])

    def test_options_that_take_a_defeat_back(self):
        tsan = "TSAN_OPTIONS=suppressions=ci/tsan.supp:exitcode=0:abort_on_error=1"
        self.hold(
            "run.sh",
            [
                (f"valgrind --error-exitcode=1 --xtree-leak=yes {RULES}", "v"),
                (f"{tsan}:halt_on_error=1 ./app", "tsan"),
                (f"{tsan} ./app", "tsan", "warning: cannot fail"),
            ],
        )

    def hold_ways_to_a_path(self, name, ways):
        """Each way must work out its FILE: a right one is audited, and a wrong one is an error."""
        rows = [(way.replace("FILE", "v.supp"), "v") for way in ways]
        self.hold(name, rows + [(way.replace("FILE", "lost.supp"), "", LOST) for way in ways])

    def test_the_shells_ways_to_a_path(self):
        ways = [
            "P=`dirname $0`/ci/FILE",
            'P=`dirname "\\`readlink -f \\$0\\`"`/ci/FILE',
            'P=$(realpath "$(dirname "$0")/ci/FILE")',
            "D=ci; P=${D:+$D/}FILE",
            "f() { local P=a; [ $1 ] && P=b; }; P=ci/FILE; f",
            "function f { local P; }; P=ci/FILE; n=$((1 + 2))",
        ]
        self.hold_ways_to_a_path("run.sh", [f"{x}\n{VALGRIND} --suppressions=$P ./a" for x in ways])

    def test_cmakes_ways_to_a_path(self):
        top = "${CMAKE_SOURCE_DIR}"
        ways = [
            "get_filename_component(P ci/FILE ABSOLUTE)",
            f"function(f)\nset(P a)\nendfunction()\nset(P {top}/ci/FILE)\nf()",
            f"string(CONCAT P {top} /ci/ FILE)",
            f"string(JOIN / P {top} ci FILE)",
            f"string(REPLACE X ci P {top}/X/FILE)",
            f"file(TO_NATIVE_PATH {top}/ci/FILE P)",
            f"if(A)\nreturn()\nelse()\nset(P {top}/ci/FILE) # the usual\nendif()",
        ]
        test = f"add_test(NAME t COMMAND {VALGRIND} --suppressions=${{P}} a)"
        self.hold_ways_to_a_path("CMakeLists.txt", [f"project(a)\n{x}\n{test}" for x in ways])

    def test_pythons_ways_to_a_path(self):
        ways = [
            "p = Path(__file__).parent.joinpath('ci', 'FILE')",
            "p = Path(__file__).with_name('ci')\np /= 'FILE'",
            "p = os.path.dirname(__file__)\np += '/ci/FILE'",
        ]
        run = f"subprocess.run(f'{VALGRIND} --suppressions={{p}} ./a', shell=True)"
        self.hold_ways_to_a_path("run.py", [f"{way}\n{run}" for way in ways])

    def test_makes_ways_to_a_path(self):
        ways = ["P = $(strip $(patsubst %,ci/%,FILE))", "define X\nP = a\nendef\nP ?= ci/FILE"]
        rule = f"t: ; {VALGRIND} --suppressions=$(P) ./a"
        self.hold_ways_to_a_path("Makefile", [f"{way}\n{rule}" for way in ways])

    def test_quotes_that_reach_valgrind(self):
        run = f'COMMAND {VALGRIND} --suppressions="${{CMAKE_SOURCE_DIR}}/ci/v.supp" ./app)'
        rows = [(f"add_test(NAME t {run}", "v", "error: reach Valgrind")]
        self.hold("CMakeLists.txt", rows + [(f"add_custom_target(t {run}", "v")])
        options = "O=\"--suppressions='ci/v.supp'\"; "
        rows = [(f"{options}{VALGRIND} $O ./app", "v", "error: reach Valgrind")]
        self.hold("run.sh", rows + [(f"{options}eval {VALGRIND} $O ./app", "v")])

    def test_a_shells_variable_needs_two_dollars_in_a_recipe(self):
        recipe = f"t: ; {VALGRIND} --suppressions=%sPWD/ci/v.supp ./app"
        rows = [(recipe % "$$", "v"), (recipe % "$", "", "error: WD/ci/v.supp is not there")]
        self.hold("Makefile", rows)

    def test_makes_flavours(self):
        recipe, late = "\nt:\n\tvalgrind $(O) ./app", "O += --suppressions=$(D)/v.supp\nD = lost"
        rules = f"{FAILS} --suppressions=ci/v.supp"
        self.hold(
            "Makefile",
            [
                (f"D = ci\nO := {FAILS}\n{late}{recipe}", "v"),
                (f"D = ci\nO = {FAILS}\n{late}{recipe}", "", "error: lost/v.supp is not there"),
                (f"override O = {rules}\nO = --suppressions=lost.supp{recipe}", "v"),
            ],
        )

    def test_a_value_that_is_replaced_unseen_gives_no_error(self):
        run = f"valgrind {FAILS} --suppressions=$D/v.supp ./app"
        self.write("ci/v.supp", "{\nx\nMemcheck:Cond\nfun:pool_open\n}\n")
        for name, way in (
            ("Makefile", "D = lost\ndefine D\nci\nendef\nt: ; "),
            ("Makefile", "D = lost\n$(eval D = ci)\nt: ; "),
            ("run.sh", 'cd "$(dirname "$0")"\nD=lost\nprintf -v D ci\n'),
            ("run.sh", 'cd "$(dirname "$0")"\nD=lost\neval D=ci\n'),
        ):
            self.write(name, way + run + "\n")
            self.assertNotIn("lost/v.supp", self.run_tool(name, "ci/v.supp", status=0).stdout)

    def test_a_value_that_is_not_followed_is_not_exact(self):
        shell = f'cd "$(dirname "$0")"\n%s\n{VALGRIND} --suppressions=$S ./a\n'
        python = f"S = 'lost.supp'\n%s\nos.system(f'{VALGRIND} --suppressions={{S}} ./a')\n"
        cmake = "set(S ${CMAKE_SOURCE_DIR}/ci/v.supp)\n%s\n"
        cmake += f"add_test(t {VALGRIND} --suppressions=${{S}} a)"
        job = "env: {S: lost.supp}\njobs:\n  a:\n    runs-on: x\n    steps:\n    - run: %s\n"
        job += f"    - run: {VALGRIND} --suppressions=$S ./a\n"
        for name, text in [
            ("run.sh", shell % "f() { S=ci/v.supp; }; S=lost.supp; f"),
            ("run.sh", shell % "S=ci/v.supp; cd ci && make &"),
            ("run.sh", shell % "S=(ci/v.supp lost.supp)"),
            ("run.sh", shell.replace("\n%s\n", "\n%s ") % "S=v.supp; env --chdir=ci"),
            ("run.sh", shell % "S=lost.supp; S[0]=ci/v.supp"),
            ("run.sh", shell % "declare -n S=T; T=ci/v.supp"),
            ("run.py", python % "def f():\n  global S\n  S = 'ci/v.supp'\nf()"),
            ("run.py", python % "from paths import (T,\n  S)"),
            ("run.py", python % "T = S = 'ci/v.supp'"),
            ("run.py", python % "print(S := 'ci/v.supp')"),
            ("run.py", python % "S = 'ci/v.supp'\nclass A:\n  S = 'lost.supp'"),
            ("run.py", python.replace("%s\n", "[").rstrip() + " for S in files]"),
            ("CMakeLists.txt", cmake % "set(S /lost.supp PARENT_SCOPE)"),
            ("CMakeLists.txt", cmake % "block()\nset(S /lost.supp)\nendblock()"),
            (WORKFLOW, job % "echo S=ci/v.supp | tee -a $GITHUB_ENV"),
            ("run.sh", shell % "S=ci/v.supp; cd ci | cat"),
            ("run.sh", shell % "S=ci/v.supp; S=a & { S=b; } 2>&1 &"),
            ("run.sh", shell % "S=ci/v.supp; if :; then cd ci; fi 2>&1 | tee log"),
            ("run.sh", shell % "S=ci/v.supp; ls | while read f; do S=lost.supp; done"),
            ("run.sh", shell % "S=lost.supp; shopt -s lastpipe; echo ci/v.supp | read S"),
            ("run.sh", shell % "S=lost.supp; while read f; do S=$f; done < <(ls ci/v* | sort)"),
            ("run.sh", shell % "S=ci/a/b/c; for i in 1 2; do S=${S%/*}; done; S=${S%/*}/v.supp"),
            ("run.sh", shell % "S=v.supp; cd ci/a/b; until [ -d a ]; do cd ..; done"),
            ("run.sh", shell % "for S in lost.supp ci/v.supp; do :; done"),
            ("run.sh", shell % "n=0; let n+=1; S=ci/$n.supp"),
            ("run.sh", shell % "n=0; ((n++)); S=ci/$n.supp"),
            ("run.sh", shell % "S=$'ci/v\\x2esupp'"),
            ("run.py", python % "for T in {'ci/v.supp': 1}:\n  S = T"),
            ("Makefile", f"S = a\\#b/../ci/v.supp\nt: ; {VALGRIND} --suppressions=$(S) ./a"),
            ("CMakeLists.txt", cmake % "foreach(S /a.c /b.c)\nendforeach()"),
            ("CMakeLists.txt", cmake % 'set(S /lost.supp CACHE PATH "" FORCE)'),
        ]:
            with self.subTest(text):
                self.checkout({name: text})
                findings = self.audit_checkout(name, "ci/v.supp")["findings"]
                self.assertEqual([each for each in findings if each["level"] != "note"], [])

    def test_python_methods_that_change_a_string(self):
        start, unknown = "env['LSAN_OPTIONS'] = 'suppressions=' + ", "note: worked out"
        self.hold(
            "run.py",
            [
                (start + "'ci/'.strip('/') + '/lsan.supp'", "lsan", unknown),
                (start + "'\\x63i/lsan.supp'", "lsan", unknown),
                (start + "'{0:.2}/lsan.supp'.format('city')", "lsan", unknown),
            ],
        )

    def test_quotes_in_a_list_that_another_file_gives_to_tests(self):
        text = 'set(E ${E} LSAN_OPTIONS="suppressions=${CMAKE_SOURCE_DIR}/ci/lsan.supp")'
        tests = {"t/CMakeLists.txt": "set_property(TEST t PROPERTY ENVIRONMENT ${E})"}
        shell = {"t/CMakeLists.txt": "add_custom_target(t COMMAND ${E} ./t)"}
        self.hold("a.cmake", [(text, "lsan", "error: the quotes", tests), (text, "lsan", shell)])

    def test_a_space_above_the_checkout_counts_for_a_named_script(self):
        self.write("my disk/lsan.supp", "leak:pool_open\n")
        for path, expected in [
            ("'$(CURDIR)/lsan.supp'", []),
            ("$(CURDIR)/lsan.supp", ["warning: brings a space"]),
        ]:
            self.write("my disk/Makefile", f't:\n\tLSAN_OPTIONS="suppressions={path}" ./app\n')
            self.assert_findings(self.report("Makefile", cwd=self.dir / "my disk"), expected)
            self.assert_findings(self.report(cwd=self.dir / "my disk"), [])


class BadInput(Checkout):
    def test_a_script_at_home_is_no_project_with_all_that_lies_there(self):
        self.write("v.supp", valgrind_rule("fun:malloc", "fun:pool_open"))
        self.write("run.sh", f"{VALGRIND} --suppressions=$(dirname $0)/lost.supp ./app")
        self.write("strangers/prepare.sh", "touch lost.supp")
        self.assert_findings(self.report("run.sh", "v.supp"), ["note: cannot be worked out"])
        with mock.patch.dict(os.environ, HOME=str(self.dir)):
            self.assert_findings(self.report("run.sh", "v.supp"), [LOST])

    def test_files_of_the_wrong_kind_are_findings(self):
        preload = "LD_PRELOAD=./shim.so LSAN_OPTIONS=suppressions=ci/lsan.supp ./app"
        binary = {"app": b"\x7fELF\2\1\1\0\0\0"}
        self.hold(
            "run.sh",
            [
                (preload, "lsan", "warning: no shared library", {"shim.so": "version 1\n"}),
                (f"{VALGRIND} --suppressions=app ./app", "", "warning: a binary", binary),
            ],
        )

    def test_a_search_reads_a_script_with_a_large_payload(self):
        self.checkout({"run.sh": "valgrind --suppressions=lost.supp ./app\n" + "# data\n" * 700000})
        self.assert_findings(self.audit_checkout(), [LOST])


class Yaml(Checkout):
    def test_aliases_and_merge_keys(self):
        first = "jobs:\n  a: &a\n    runs-on: x\n    defaults: &d {run: {working-directory: ci}}\n"
        steps = "    steps: [{run: LSAN_OPTIONS=suppressions=$PWD/lsan.supp ./app}]\n"
        own = "    defaults: {run: {working-directory: .}}\n"
        self.hold(
            WORKFLOW,
            [
                (f"{first}  b:\n    defaults: *d\n{steps}", "lsan"),
                (f"{first}  b:\n    <<: [*a]\n{steps}", "lsan"),
                (f"# caf\xe9\n{first}  b:\n    <<: *a\n{steps}".encode("latin-1"), "lsan"),
                (f"{first}  b:\n    <<: *a\n{own}{steps}", "", "error: is not there"),
            ],
        )

    def test_what_is_refused_still_has_its_rules_audited(self):
        start = "env:\n  LSAN_OPTIONS: suppressions=ci/lsan.supp\n"
        bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(20))
        for text, words in [
            (f"a0: &a0 x\n{bomb}", "too large"),
            ("a: " + "[" * 100000, "too deeply nested"),
            ("a: &a [*a]", "not valid YAML"),
            ("a: b: c", "not valid YAML"),
        ]:
            self.hold(WORKFLOW, [(start + text, "lsan", f"note: {words}")])

    def test_the_hosts_workspace_in_a_container(self):
        job = "jobs:\n  a:\n    runs-on: x\n    container: debian\n"
        step = "    steps:\n    - run: LSAN_OPTIONS=suppressions=%s/ci/lsan.supp ./app\n"
        workspace = "${{ github.workspace }}"
        self.hold(
            WORKFLOW,
            [
                (job + step % workspace, "lsan", "warning: the host's path"),
                (job + step % "$GITHUB_WORKSPACE", "lsan"),
                (job.replace("debian", "''") + step % workspace, "lsan"),
                (f"{job}    env:\n      W: {workspace}\n" + step % "$W", "lsan"),
            ],
        )


class Depth(Checkout):
    def test_each_way_of_giving_a_depth_keeps_a_named_files_rule(self):
        self.library("lib/libkelp.so", functions("kelp_a", "kelp_b", "kelp_c"))
        rule = valgrind_rule("fun:malloc", "fun:kelp_a", "fun:kelp_evaporated")
        depth = "--num-callers=2"
        self.write("home/.valgrindrc", depth)
        for files, environment, is_live in [
            ({}, {}, False),
            ({"a.sh": f"# valgrind {depth} ./app"}, {}, False),
            ({"a.sh": f"valgrind {depth} {RULES}"}, {}, False),
            ({".valgrindrc": depth}, {}, True),
            ({"t/.valgrindrc": depth}, {}, True),
            ({"a.sh": f"export VALGRIND_OPTS={depth}"}, {}, True),
            ({"a.sh": f"valgrind {depth} --suppressions=k.supp ./app"}, {}, True),
            ({"a.sh": f"valgrind {depth} --suppressions=$1 ./app"}, {}, True),
            ({}, {"VALGRIND_OPTS": depth}, True),
            ({}, {"HOME": str(self.dir / "home")}, True),
        ]:
            with self.subTest((files, environment)), mock.patch.dict(os.environ, environment):
                self.checkout({"k.supp": rule, **files})
                (found,) = self.audit_checkout("--libs=../lib", "k.supp")["rules"]
                self.assertEqual(found["verdict"] == "live", is_live, found)

    def test_only_the_project_and_valgrinds_own_files_give_a_depth(self):
        self.library("lib/libkelp.so", functions("kelp_a", "kelp_b", "kelp_c"))
        self.write("loose/k.supp", valgrind_rule("fun:malloc", "fun:kelp_a", "fun:kelp_evaporated"))
        script = "valgrind --num-callers=2 --suppressions=$1 ./app"
        self.write("loose/strangers/run.sh", script)
        self.checkout({"run.sh": script})

        def is_live(folder, *options):
            arguments = "--libs=../lib", "../loose/k.supp", *options
            rules = self.report(*arguments, cwd=self.dir / folder)["rules"]
            return rules[0]["verdict"] == "live"

        self.assertFalse(is_live("loose"))
        self.assertTrue(is_live("loose", "strangers/run.sh"))
        self.assertTrue(is_live("loose", "--source=../top"))
        self.assertTrue(is_live("top"))
        self.assertFalse(is_live("top", "--no-source"))
        loose = {"a.sh": "export VALGRIND_OPTS=--num-callers=2", "b.py": f"usage = '{script}'"}
        self.checkout(loose)
        self.assertFalse(is_live("top"))
        self.checkout({**loose, "c.sh": "valgrind --suppressions=../loose/k.supp ./app"})
        self.assertTrue(is_live("top"))
        self.checkout({"a.sh": script.replace("$1", f"{self.dir}/loose/k.supp")})
        self.assertTrue(is_live("top"))
        for name, text in (
            ("a.sh", "echo --num-callers=2 >~/.valgrindrc"),
            (".cargo/config.toml", 'runner = "valgrind --num-callers=2"'),
        ):
            self.checkout({name: text, "c.sh": "valgrind --suppressions=../loose/k.supp ./app"})
            self.assertTrue(is_live("top"), name)
        self.write("loose/.valgrindrc", "--num-callers=2")
        self.assertTrue(is_live("lib"))
