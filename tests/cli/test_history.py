"""What git history settles of a name that the sources lack, with binaries and with none."""

import re

from cli.support import Case, checks, finding, functions, valgrind_rule

FAMILY = functions(*(f"kelp_op{n}" for n in range(30)))
BODY = "(int *p) { int sum = 0; for (int i = 0; i < 9; i++) sum += p[i] * 3; return sum; }\n"
GIT = "git -c user.name=t -c user.email=t@example.org -c protocol.file.allow=always"


def counter(name, linkage=""):
    return f"{linkage} int {name}{BODY}int kelp_tick(int *p) {{ return {name}(p); }}\n"


class History(Case):
    def setUp(self):
        super().setUp()
        self.write("kelp.c", FAMILY)
        self.write("count.c", counter("kelp_count_bump"))
        self.write("rules.supp", "race:kelp_count_bump\n")
        self.write(".gitignore", "lib\nsrc\nclone\n")
        self.shell("git init -q -b main")
        self.commit("Begin")

    def commit(self, subject, **files):
        """Returns the commit's id. A file is named as `count_c` for count.c."""
        for name, text in files.items():
            self.write(".".join(name.rsplit("_", 1)), text)
        return self.shell(
            f"git add -A && {GIT} commit -q --allow-empty -m '{subject}' && git rev-parse HEAD"
        )[:12]

    def rule(self, *arguments, **options):
        (rule,) = self.report(*arguments, "rules.supp", **options)["rules"]
        return rule

    def assert_rule(self, verdict, action, *arguments):
        rule = self.rule(*arguments)
        self.assertEqual((rule["verdict"], rule["action"]), (verdict, action), rule)
        return rule

    def mended(self, *arguments):
        self.run_tool("--fix", "--unsafe-fixes", *arguments, "rules.supp")
        return self.read("rules.supp")

    def test_a_name_that_the_sources_have_is_kept_with_nothing_built(self):
        self.write("rules.supp", valgrind_rule("fun:calloc", "...", "fun:kelp_op1", "obj:*"))
        self.assert_rule("unknown", "keep")
        self.assert_rule("unknown", "review", "--no-source")
        self.write("rules.supp", valgrind_rule("fun:kelp_op1", "fun:strangers_function"))
        self.assertEqual(checks(self.assert_rule("unknown", "review")), [])

    def test_a_removal_is_named_with_its_commit_date_and_subject(self):
        self.shell("git mv count.c tally.c")
        self.commit("Move it")
        removal = self.commit("Stop counting", tally_c="")
        self.commit("Go on")
        message = finding(self.assert_rule("stale", "remove"), "gone")["message"]
        self.assertRegex(message, rf'{removal} \(\d{{4}}-\d\d-\d\d, "Stop counting"\) removed')
        self.assertEqual(checks(self.rule("--no-source")), [])

    def test_a_rename_is_followed_through_later_ones_and_into_a_merge(self):
        self.shell("git checkout -qb topic")
        first = self.commit("Rename", count_c=counter("kelp_tally_update"))
        self.commit("Polish")
        self.shell(f"git checkout -q main && {GIT} merge -q --no-ff -m Merge topic")
        self.commit("Rename again", count_c=counter("kelp_sum_refresh"))
        self.assertIn(first, finding(self.rule(), "gone")["message"])
        self.assertEqual(self.mended(), "race:kelp_sum_refresh\n")

    def test_a_new_name_that_was_removed_later_is_not_offered(self):
        self.commit("Rename", count_c=counter("kelp_tally_update"))
        self.commit("Remove", count_c="")
        self.assertIsNone(finding(self.assert_rule("stale", "remove"), "gone")["suggestion"])

    def test_an_uncommitted_rename_fails_the_run_whether_staged_or_not(self):
        self.write("count.c", "")
        self.write("new.c", counter("kelp_tally_update"))
        for step in ("true", "git add -A"):
            self.shell(step)
            said = self.run_tool("rules.supp", status=1).stdout
            self.assertIn("an uncommitted change renamed it", said)
            self.assertIn("kelp_tally_update", said)

    def test_the_new_pattern_takes_in_no_other_function(self):
        self.commit("Rename", count_c=counter("kelp_add") + functions("kelp_add_all"))
        self.assertEqual(self.mended(), "race:^kelp_add$\n")

    def test_a_new_name_is_not_applied_if_another_file_has_it_too(self):
        self.commit("Add", other_c=functions("add_up", linkage="static"))
        self.commit("Rename", count_c=counter("add_up", "static"))
        self.assertIn("add_up", finding(self.rule(), "gone")["message"])
        self.assertEqual(self.mended(), "race:kelp_count_bump\n")

    def test_a_new_name_that_passed_to_another_function_is_followed_by_its_body(self):
        self.commit("Rename", count_c=counter("kelp_add"))
        self.commit("Rename again", count_c=counter("kelp_sum") + "#define kelp_add kelp_sum\n")
        self.commit("Reuse", count_c=counter("kelp_sum") + functions("kelp_add"))
        self.assertEqual(self.mended(), "race:kelp_sum\n")

    def test_two_files_that_rename_it_differently_give_no_repair(self):
        self.commit("Port", bsd_c=f"int kelp_count_bump{BODY}")
        self.commit("Rename", bsd_c=f"int bsd_bump{BODY}", count_c=counter("linux_bump"))
        self.assert_rule("stale", "review")

    def test_a_macro_that_makes_the_old_name_is_no_new_name(self):
        paste = "#define NS(x) kelp_##x\n"
        alias = paste + "#define count_bump NS(count_bump)\n"
        for code in paste + counter("NS(count_bump)"), alias + counter("count_bump"):
            self.write("count.c", code)
            self.assert_rule("unknown", "review")

    def test_a_rust_function_is_named_by_its_crate_and_module(self):
        code = "pub fn grow(n: usize) -> usize { n * 3 }\npub fn go() { grow(1); }\n"
        self.write("src/pool/mod.rs", code)
        rules = "leak:my_reef::pool::grow\nleak:tokio::pool::grow\n"
        self.commit("Add", Cargo_toml='name = "my-reef"\n', rules_supp=rules, _gitignore="")
        self.write("src/pool/mod.rs", code.replace("grow", "widen"))
        self.assertEqual(self.mended(), rules.replace("grow", "widen", 1))

    def test_a_name_that_was_gone_before_its_rule_was_written_is_found(self):
        self.commit("Rename", count_c=counter("kelp_add"))
        self.commit("Rename again", count_c=counter("kelp_sum"))
        self.shell(f"for n in $(seq 32); do {GIT} commit -q --allow-empty -m Wait; done")
        self.commit("Write the rule", rules_supp="race:kelp_add\n")
        self.assertEqual(self.mended(), "race:kelp_sum\n")

    def test_a_baseline_accepts_only_the_commits_before_it(self):
        self.commit("Stack", rules_supp=valgrind_rule("fun:strangers_hook", "fun:kelp_count_bump"))
        self.library("lib/libother.so", functions("other_open"))
        options = "--libs=lib", "rules.supp"
        self.run_tool("--write-baseline=base.json", *options)
        self.commit("Accept")
        self.commit("Rename", count_c=counter("kelp_sum"))
        self.run_tool("--baseline=base.json", *options, status=1)
        self.commit("Touch", base_json=self.read("base.json") + "\n")
        self.run_tool("--baseline=base.json", *options, status=0)

    def test_names_past_the_limit_are_left_with_a_warning(self):
        names = [f"kelp_old{n}_" for n in range(501)]
        rules = "".join(f"race:{name}\n" for name in names)
        self.commit("Add", count_c=functions(*names), rules_supp=rules)
        self.write("count.c", "")
        self.assertIn("only 500 names", self.run_tool("rules.supp").stderr)
        self.assertEqual(len(self.mended().split()), 1)

    def test_a_wrapper_or_a_hook_leaves_the_librarys_function_behind(self):
        code = "int MPI_Init(int *n) { return PMPI_Init(n); }\n" + functions("ibv_reg_mr")
        self.commit("Wrap", wrap_c=code, rules_supp="leak:MPI_Init\nleak:ibv_reg_mr\n")
        self.commit("Unwrap", wrap_c="")
        self.assertEqual(self.mended(), "leak:MPI_Init\nleak:ibv_reg_mr\n")

    def test_a_renamed_hook_leaves_its_old_name_to_the_library(self):
        rules = "leak:^ibv_reg_mr_iova$\n"
        self.commit("Hook", hook_c=f"int ibv_reg_mr_iova{BODY}", rules_supp=rules)
        for name in "kelp_reg_mr_iova", "fake_ibv_reg_mr_iova":
            self.write("hook.c", f"int {name}{BODY}")
            self.assertIn(name, finding(self.rule(), "likely-gone")["help"])
            self.assertEqual(self.mended(), rules)

    def test_a_bundled_header_or_file_that_left_is_not_gone(self):
        header = f"static int kh_grow{BODY} static int kh_put(int *p) {{ return kh_grow(p); }}"
        rules = "race:kelp_count_bump\nrace:kh_grow\n"
        self.commit("Bundle", kh_h=header, use_c="int use() { kh_put(0); }", rules_supp=rules)
        self.shell("git rm -q kh.h && mkdir vendor && git mv count.c vendor")
        self.commit("Set them apart")
        self.shell("git rm -qr vendor")
        self.commit("Take it from the system")
        self.assertEqual(self.mended(), rules)

    def test_a_method_is_renamed_in_its_mangled_form(self):
        code = f"namespace tide {{ struct Pool {{ Pool(); ~Pool(); int drain{BODY} }}; }}\n"
        frames = "fun:_ZN4tide4Pool5drainEPi", "fun:_ZN4tide4PoolC2Ev"
        rule = valgrind_rule(*frames, kind="Memcheck:Cond")
        self.commit("Add", pool_cc=code, rules_supp=rule)
        self.commit("Rename", pool_cc=code.replace("Pool", "Arena"))
        self.assertEqual(self.mended(), rule.replace("4Pool", "5Arena"))

    def test_a_namespace_is_followed_though_the_sources_have_its_members(self):
        pool = f"namespace %s {{ int Pool::drain{BODY}int Pool::fill() {{ return drain(0); }} }}\n"
        self.write("rules.supp", "race:tide::Pool::drain\nmutex:tide::\ndeadlock:boost::\n")
        self.commit("Add", pool_cc=pool % "tide", boost_cc="namespace boost { void fail() { } }")
        chosen = "#if OLD\n" + pool % "tide {\n#else\nnamespace reef"
        chosen = chosen.replace("{ int Pool::drain", "{\n#endif\nint Pool::drain")
        self.commit("Configure", Makefile_am="CXXFLAGS = -Dspace=tide\n")
        for macro in pool % "TIDE_NS", "#define ns tide\n" + pool % "ns", pool % "space", chosen:
            self.write("pool.cc", macro)
            self.assertNotIn("stale", self.run_tool("rules.supp", status=0).stdout)
        self.commit("Rename", pool_cc=pool % "reef" + functions("reef_init"), boost_cc="")
        self.assertEqual(self.mended(), "race:reef::Pool::drain\nmutex:reef::\ndeadlock:boost::\n")

    def test_a_copy_in_a_new_namespace_leaves_the_rule_to_the_library_that_is_still_called(self):
        pool = f"namespace %s {{ int Pool::drain{BODY}}}\n"
        self.commit("Add", pool_cc=pool % "tide", rules_supp="race:tide::Pool::drain\n")
        user = "int use(int *p) { return tide::Pool::drain(p); }\n"
        self.commit("Fork", pool_cc=pool % "reef", user_cc=user)
        self.assert_rule("unknown", "keep")

    def test_history_overrules_spelling(self):
        twin = functions("kelp_count_bump_v2")
        self.commit("Add another", rules_supp="race:^kelp_count_bump$\n", twin_c=twin)
        self.commit("Remove", count_c="")
        self.library("lib/libkelp.so", FAMILY + twin)
        self.assertIn("_v2", finding(self.rule("--libs=lib", "--no-source"), "gone")["suggestion"])
        self.assertEqual(self.mended("--libs=lib"), "")

    def test_a_stripped_librarys_static_function_is_renamed(self):
        rule = valgrind_rule("fun:malloc", "fun:strangers_hook", "fun:bump_up", "fun:kelp_tick")
        self.commit("Hide", count_c=counter("bump_up", "static"), rules_supp=rule)
        self.commit("Rename", count_c=counter("tally_all", "static"))
        self.library("lib/libkelp.so", FAMILY + counter("tally_all", "static"), "-s")
        self.assertEqual(self.mended("--libs=lib"), rule.replace("bump_up", "tally_all"))

    def test_code_that_only_left_the_tree_is_not_gone(self):
        self.commit("Use it", start_c="int kelp_start(int *p) { return kelp_tick(p); }\n")
        self.shell("git rm -q count.c")
        self.commit("Take it from the system")
        self.assert_rule("unknown", "review")
        self.library("lib/libkelp.so", FAMILY)
        self.assert_rule("dormant", "review", "--libs=lib")

    def test_a_folder_that_went_whole_may_live_on(self):
        self.shell("mkdir plugin && git mv count.c plugin")
        self.commit("Make it a plug-in")
        self.shell("git rm -qr plugin")
        self.commit("Split it off")
        self.assertEqual(checks(self.assert_rule("stale", "review")), ["likely-gone"])

    def test_a_function_that_a_macro_now_makes_is_not_gone(self):
        self.commit("Add a macro", make_h=f"#define COUNTER(what) int what##_bump{BODY}")
        self.commit("Use it", count_c='#include "make.h"\nCOUNTER(kelp_count)\n')
        self.assert_rule("unknown", "review")

    def test_the_commit_that_put_it_into_a_macro_did_not_remove_it(self):
        self.commit("Profile it", count_c="PROFILED(int, kelp_count_bump, (int *p)) { }\n")
        self.commit("Remove", count_c="")
        self.assertEqual(checks(self.rule()), [])

    def test_a_namesake_in_another_librarys_stack_is_not_the_projects(self):
        rule = valgrind_rule("fun:malloc", "fun:strangers_hook", "fun:call_init", "fun:_dl_init")
        self.commit("Add", init_c=functions("call_init", linkage="static"), rules_supp=rule)
        self.commit("Remove", init_c="")
        self.assert_rule("unknown", "review")

    def test_a_file_that_is_only_missing_has_removed_nothing(self):
        self.shell("git update-index --skip-worktree count.c && rm count.c")
        self.assert_rule("unknown", "review")

    def test_a_clone_cannot_tell_beyond_its_edge_and_fetches_nothing(self):
        self.commit("Remove", count_c="")
        self.shell("git config uploadpack.allowFilter true")
        for option, help in (("--depth=1", "--depth=1000"), ("--filter=blob:none", "--refetch")):
            self.shell(f"rm -rf clone && git clone -q {option} file://$PWD clone")
            before = self.shell("find clone/.git -type f | sort")
            ran = self.run_tool("rules.supp", cwd=self.dir / "clone", status=0)
            self.assertEqual(len(re.findall(f"git fetch {help}", ran.stderr)), 1, ran.stderr)
            self.assertEqual(self.shell("find clone/.git -type f | sort"), before)

    def test_nothing_that_the_checkouts_settings_name_is_run(self):
        self.commit("Filter", **{"_gitattributes": "*.c diff=x filter=x\n"})
        self.write("count.c", "")
        self.write("lib/program", f"#!/bin/sh\ntouch '{self.dir}/ran'\ncat\n").chmod(0o755)
        for key in "core.fsmonitor diff.external diff.x.textconv filter.x.clean".split():
            self.shell(f"git config {key} $PWD/lib/program")
        self.assert_rule("stale", "remove")
        self.assertFalse((self.dir / "ran").exists())
