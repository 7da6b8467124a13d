"""Meson, Python, workflows and Bazel's rc files: what is right and must pass, and each trap."""

from .checkout import VALGRIND, Checkout

WORKFLOW = ".github/workflows/ci.yml"
JOB = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n"


class MesonAndPython(Checkout):
    def test_meson(self):
        setup = "add_test_setup('v', exe_wrapper: [find_program('valgrind'), '--leak-check=full',\n"
        self.hold(
            "meson.build",
            [
                (
                    (
                        f"f = files('ci/v.supp')[0]\n{setup} '--error-exitcode=1',"
                        " '--suppressions=' + f.full_path()])"
                    ),
                    "v",
                ),
                (
                    (
                        "d = meson.project_source_root()\ne.set('LSAN_OPTIONS',"
                        " f'suppressions=@d@/ci/lsan.supp')"
                    ),
                    "lsan",
                ),
                (
                    (
                        "test('t', t, env: {'TSAN_OPTIONS':"
                        " 'suppressions=@0@'.format(join_paths(meson.source_root(), 'ci',"
                        " 'tsan.supp'))})"
                    ),
                    "tsan",
                ),
                (
                    "test('t', t, env: ['LSAN_OPTIONS=suppressions=' + root / 'ci/lsan.supp'])",
                    "lsan",
                    "note: worked out",
                ),
                (
                    "test('t', t, env: ['LSAN_OPTIONS=suppressions=ci/lsan.supp'])",
                    "lsan",
                    "warning: build folder",
                ),
                (
                    f"{setup} '--suppressions=' + meson.current_source_dir() / 'ci/v.supp'])",
                    "v",
                    "warning: cannot fail",
                ),
                (
                    (
                        "e.set('LSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() /"
                        " 'lsan.supp')"
                    ),
                    "",
                    "error: is not there",
                ),
            ],
        )

    def test_a_field_that_is_made_a_string(self):
        text = 'P = Path("ci/lsan.supp")\nenv["LSAN_OPTIONS"] = f"suppressions={P!s}"'
        self.hold("t.py", [(text, "lsan")])

    def test_python(self):
        root = "from pathlib import Path\nROOT = Path(__file__).resolve().parents[1]\n"
        self.hold(
            "ci/run.py",
            [
                (root + text, *rest)
                for text, *rest in [
                    (
                        (
                            "def f():\n    env['LSAN_OPTIONS'] = f\"suppressions={ROOT / 'ci' /"
                            " 'lsan.supp'}\""
                        ),
                        "lsan",
                    ),
                    (
                        (
                            "env = dict(os.environ, TSAN_OPTIONS='suppressions=%s/ci/%s' % (ROOT,"
                            " 'tsan.supp'))"
                        ),
                        "tsan",
                    ),
                    (
                        (
                            "os.environ.setdefault('LSAN_OPTIONS', ':'.join(['a=1',"
                            " 'suppressions={}/ci/lsan.supp'.format(ROOT)]))"
                        ),
                        "lsan",
                    ),
                    (
                        (
                            f"c = '{VALGRIND}'.split()\n"
                            "c.append('--suppressions=v.supp')\nsubprocess.run(c"
                            " + ['./app'], cwd=ROOT / 'ci')"
                        ),
                        "v",
                    ),
                    (
                        (
                            '"""Use'
                            ' LSAN_OPTIONS=suppressions=my.supp."""\n'
                            "print(\"--suppressions=my.supp\")\nos.environ['LSAN_OPTIONS']"
                            " = 'suppressions=ci/lsan.supp'"
                        ),
                        "lsan",
                    ),
                    (
                        "def f(ROOT):\n    env['LSAN_OPTIONS'] = f'suppressions={ROOT}/lsan.supp'",
                        "lsan",
                        "note: worked out",
                    ),
                    (
                        (
                            "p = ROOT / 'my.supp'\nif p.exists():\n    env['LSAN_OPTIONS'] ="
                            " 'suppressions=' + str(p)"
                        ),
                        "",
                        "note: worked out",
                    ),
                    (
                        "env['LSAN_OPTIONS'] = f'suppressions={ROOT}/lsan.supp'",
                        "",
                        "error: is not there",
                    ),
                    (
                        "for f in ('v', 'gone'):\n"
                        "    os.system(f'valgrind $X --suppressions={ROOT}/ci/{f}.supp a')",
                        "v",
                        "error: ci/gone.supp is not there",
                    ),
                    (
                        "env.update({'ASAN_OPTIONS': f'suppressions={ROOT}/ci/lsan.supp'})",
                        "lsan",
                        "error: given to ASan",
                    ),
                    (
                        (
                            "subprocess.check_call(['valgrind', f'--suppressions={ROOT}/ci/v.supp',"
                            " 'app'])"
                        ),
                        "v",
                        "warning: cannot fail",
                    ),
                ]
            ],
        )


class Services(Checkout):
    def test_github(self):
        matrix = "    strategy:\n      matrix:\n        san: [lsan, tsan, none]\n"
        steps = "    steps:\n    - uses: actions/checkout@v4\n"
        run = f"{steps}    - run: ./app\n      env:\n        LSAN_OPTIONS: "
        self.hold(
            WORKFLOW,
            [
                (JOB + text, *rest)
                for text, *rest in [
                    (f"{matrix}{run}suppressions=ci/${{{{ matrix.san }}}}.supp", "lsan tsan"),
                    (
                        (
                            f"{matrix.replace('lsan, tsan', 'v, tsan')}{steps}    - if: matrix.san"
                            f" == 'v'\n      run: {VALGRIND} --suppressions=ci/${{{{ matrix.san"
                            " }}.supp ./app"
                        ),
                        "v",
                        "note: may never use that path",
                    ),
                    (f'{run}"a=1\n          suppressions=ci/lsan.supp" # why', "lsan"),
                    (
                        (
                            f"{steps}    - run: echo D=ci >>$GITHUB_ENV\n    - run: |\n        cd"
                            " $D\n        LSAN_OPTIONS=suppressions=lsan.supp ./app"
                        ),
                        "lsan",
                    ),
                    (
                        (
                            f"{steps}    - {{working-directory: ci, run:"
                            " 'LSAN_OPTIONS=suppressions=lsan.supp ./app'}"
                        ),
                        "lsan",
                    ),
                    (
                        (
                            f"{steps}      with: {{path: src}}\n    - run:"
                            " LSAN_OPTIONS=suppressions=$GITHUB_WORKSPACE/src/ci/lsan.supp ./app"
                        ),
                        "lsan",
                        "note: worked out",
                    ),
                    (
                        f"{matrix}{run}suppressions=${{{{ matrix.sam }}}}",
                        "",
                        "warning: matrix.sam is empty",
                        "note: worked out",
                    ),
                    (f"{run}suppressions=/usr/share/x.supp", "", "note: not on this machine"),
                    (f"{run}suppressions=lsan.supp", "lsan", "error: is not there"),
                    (
                        f"{run}suppressions=$GITHUB_WORKSPACE/ci/lsan.supp",
                        "lsan",
                        "error: nothing expands",
                    ),
                    (
                        f"{run}suppressions=ci/lsan.supp\n      working-directory: ci",
                        "lsan",
                        "error: runs in ci",
                    ),
                    (
                        (
                            f"{steps}    - run: echo 'LSAN_OPTIONS=\"suppressions=ci/lsan.supp\"'"
                            " >>$GITHUB_ENV"
                        ),
                        "lsan",
                        "error: has no option",
                    ),
                    (
                        (
                            f"{matrix}        include:\n        - dir: ${{{{ github.workspace"
                            f" }}}}/ci\n{run}suppressions=${{{{ matrix.dir }}}}/lsan.supp"
                        ),
                        "lsan",
                        "error: becomes /ci/lsan.supp",
                    ),
                ]
            ],
        )

    def test_gitlab(self):
        variables = "variables:\n  D: $CI_PROJECT_DIR/ci\n"
        self.hold(
            ".gitlab-ci.yml",
            [
                (variables + text, *rest)
                for text, *rest in [
                    (
                        (
                            "t:\n  variables:\n    LSAN_OPTIONS: suppressions=${D}/lsan.supp\n "
                            " script: ./app"
                        ),
                        "lsan",
                    ),
                    (
                        f"t:\n  script:\n    - cd ci\n    - {VALGRIND} --suppressions=v.supp ./app",
                        "v",
                    ),
                    (
                        (
                            "t:\n  parallel:\n    matrix:\n      - F: lsan.supp\n  script:"
                            " [LSAN_OPTIONS=suppressions=$D/$F ./app]"
                        ),
                        "lsan",
                    ),
                    (
                        "t:\n  script:\n    - TSAN_OPTIONS=suppressions=$D/gone.supp ./app",
                        "",
                        "error: ci/gone.supp is not there",
                    ),
                ]
            ],
        )

    def test_bazel(self):
        option = "test:asan --test_env=LSAN_OPTIONS=suppressions="
        self.hold(
            ".bazelrc",
            [
                (f"{option}ci/lsan.supp", "lsan", {"ci/BUILD": 'filegroup(srcs = ["lsan.supp"])'}),
                (
                    f"test --run_under='{VALGRIND} --suppressions=ci/v.supp'",
                    "v",
                    {"ci/BUILD.bazel": 'glob(["*.supp"])'},
                ),
                (f"{option}ci/lsan.supp", "lsan", "warning: runfiles"),
                (f"{option}%workspace%/ci/lsan.supp", "lsan", "error: nothing expands"),
                (f"{option}gone.supp", "", "error: is not there"),
                (
                    "build \\\n --copt -fsanitize-ignorelist=ci/tsan.supp",
                    "tsan",
                    "error: run-time rules",
                ),
            ],
        )
