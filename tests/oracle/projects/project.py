"""A generated project on disk: its checkout, its dependency, its builds and their runs."""

import hashlib
import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import rules, tools
from .sources import Sources


@dataclass(frozen=True)
class Build:
    name: str
    flags: str
    has_feature: bool = False
    dependency: str = "current"


DEBUG = Build("O0", "-O0")
AUDITED_BUILDS = [
    DEBUG,
    Build("NDEBUG", "-O2 -DNDEBUG"),
    Build("O2", "-O2"),
    Build("LTO", "-O2 -flto"),
    Build("feature", "-O0", has_feature=True),
]
# This job runs the programs of the first build on another release of the library.
BUILDS = [*AUDITED_BUILDS, Build("older-dependency", DEBUG.flags, dependency="older")]
RELEASES = {"current": ("2.4.0", ""), "older": ("2.1.3", "-DOLDER")}
KNOWN_TESTS, ALL_TESTS = "ab", "abAB"


def shell(folder: Path, script: str) -> None:
    # A hook or a signing key of the user's has no place in a generated checkout.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    ran = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    if ran.returncode:
        raise RuntimeError(f"in {folder}: {script}\n{ran.stderr}")


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class Project:
    def __init__(self, seed: int, folder: Path):
        self.seed, self.folder, self.checkout = seed, folder, folder / "checkout"
        self.sources = Sources(seed)
        self.rules: dict[str, str] = {}  # by tool
        self.runs: dict[tuple[str, Build, str, str], tools.Run] = {}
        self.rule_files_lock = threading.Lock()
        chance = random.Random(f"rules {seed}")
        self.build_dependency(is_stripped=chance.random() < 0.5)

        self.build(is_first_commit=True)
        for tool in tools.PROGRAM_OF:
            self.run_every_build(tool, "", KNOWN_TESTS)
            runs = [self.sound_run(tool, build, "", KNOWN_TESTS) for build in BUILDS]
            self.rules[tool] = rules.rule_file(self.sources, tool, runs, chance)
            write_files(self.checkout, {f"{tool}.supp": self.rules[tool]})
        shell(self.checkout, "git init -q")
        self.commit("Start")

        self.runs.clear()
        self.build(is_first_commit=False)
        self.commit("Go on")

    def commit(self, subject: str) -> None:
        author = "-c user.name=Test -c user.email=test@example.org"
        shell(self.checkout, f"git add -A; git {author} commit -qm '{subject}'")

    def build_dependency(self, is_stripped: bool) -> None:
        folder, name = self.folder / "dependency", self.sources.dependency
        write_files(folder, self.sources.dependency_files())
        for release, (version, flags) in RELEASES.items():
            shell(
                folder,
                f"""mkdir {release}; cd {release}
                gcc {'-s' if is_stripped else '-g'} {flags} -fPIC -shared ../{name}.c \\
                    -Wl,-soname,lib{name}.so.2 -o lib{name}.so.{version}
                ln -s lib{name}.so.{version} lib{name}.so.2
                # Finding no debug file for libc halves the time of each run.
                objcopy -R .note.gnu.build-id -R .gnu_debuglink \\
                    "$(gcc -print-file-name=libc.so.6)" libc.so.6""",
            )

    def build(self, is_first_commit: bool) -> None:
        sources, libraries = self.sources, self.folder / "dependency" / "current"
        write_files(self.checkout, sources.checkout(is_first_commit))
        for build in AUDITED_BUILDS:
            folder = self.folder / "builds" / build.name
            compiler = f"{'g++' if sources.is_cxx else 'gcc'} -w -g -pthread {build.flags}"
            compiler += f" -I{self.checkout}/include -I{libraries.parent}"
            compiler += f" -D{sources.feature}" if build.has_feature else ""
            link = f"-Wl,--as-needed,--enable-new-dtags,-rpath,{libraries}"
            link += f" {libraries}/lib{sources.dependency}.so.2"
            units = ("core", "other", "optional") if build.has_feature else ("core", "default")

            def files(program: str) -> str:
                stems = [f"tests/{program}", *(f"src/{program}/{unit}" for unit in units)]
                return " ".join(f"{self.checkout}/{stem}.{sources.ending}" for stem in stems)

            folder.mkdir(parents=True, exist_ok=True)
            shell(
                folder,
                f"""{compiler} -c {files('memory')}
                {compiler} *.o {link} -o memory
                {compiler} *.o -fsanitize=leak {link} -o memory-lsan
                {compiler} {files('threads')} -fsanitize=thread {link} -o threads
                rm *.o""",
            )

    def program(self, tool: str, build: Build) -> Path:
        compiled = build if build in AUDITED_BUILDS else DEBUG
        return self.folder / "builds" / compiled.name / tools.PROGRAM_OF[tool]

    def rule_file(self, tool: str, text: str) -> Path:
        # A log names the file of each rule that was used, so the project's own is at its path.
        if text == self.rules.get(tool):
            return self.checkout / f"{tool}.supp"
        path = self.folder / "rules" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.supp"
        with self.rule_files_lock:
            if not path.exists():
                write_files(path.parent, {path.name: text})
        return path

    def run_every_build(self, tool: str, rule_text: str, tests: str) -> None:
        """Fills the cache, on all cores."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda build: self.run(tool, build, rule_text, tests), BUILDS))

    def run(self, tool: str, build: Build, rule_text: str, tests: str = ALL_TESTS) -> tools.Run:
        """Many audits give the same patch, so no run is made twice."""
        if tool == "tsan" and build not in AUDITED_BUILDS:
            build = DEBUG  # no race is in the dependency
        key = (tool, build, rule_text, tests)
        if key not in self.runs:
            path = self.rule_file(tool, rule_text)
            libraries = self.folder / "dependency" / build.dependency
            self.runs[key] = tools.run(tool, self.program(tool, build), tests, path, libraries)
        return self.runs[key]

    def sound_run(self, tool: str, build: Build, rule_text: str, tests: str) -> tools.Run:
        """A run that owes nothing to the program under test, so that a failure is the test's."""
        run = self.run(tool, build, rule_text, tests)
        if run.failure:
            raise RuntimeError(f"{tool} failed on {self.program(tool, build)}:\n{run.failure}")
        return run
