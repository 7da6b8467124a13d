# The slower checks; docs/testing.md describes them. Included by the Makefile.

CLANG = clang-19
CLANG_FORMAT = clang-format-14
CLANG_TIDY = clang-tidy-14
FUZZ_SECONDS = 30
# How far the analyzer follows each function. With its default, 225000, it takes half of CI's time.
TIDY_NODES = 50000

.PHONY: oracle test-conformance lint lint-format lint-scripts lint-layers lint-warnings lint-tidy \
	compile fuzz fuzzers bench harvest test-shared test-sanitized test-asan test-tsan test-newer \
	test-thresholds

test check: test-conformance

test-conformance: $(BUILD)/suppaudit
	$(PYTHON) -B tests/conformance/run --auditor $< fixtures/conformance

test-thresholds: $(UNIT_TESTS)
	@tests/lint/thresholds $(BUILD) '$(subst ','\'',$(COMPILE)) -O0 -g0' \
		'$(LDFLAGS) $(OWN_LIBS) $(LDLIBS) -lcmocka'

# ---- The real runtimes as the judge ----

PROBE := $(BUILD)/tests/oracle/probe

$(PROBE): %: %.o $(LIBRARY)
	$(LINK)

oracle: $(BUILD)/suppaudit $(PROBE)
	$(PYTHON) -B tests/conformance/run --runtime fixtures/conformance
	SUPPAUDIT=$(abspath $<) $(PYTHON) -B -m unittest discover -t tests -s tests/oracle

harvest: $(BUILD)/suppaudit
	$(PYTHON) -B tests/harvest/run --auditor $< $(HARVEST_FLAGS)

# ---- Public rule files and two real trees, which are kept outside the project ----

SHARED = ../shared

# Debian's own Python is the one that has jsonschema.
test-shared: $(BUILD)/suppaudit
	SUPPAUDIT=$(abspath $<) SUPPAUDIT_SHARED=$(SHARED) /usr/bin/python3 -B -m unittest discover \
		-t tests -s tests/shared

# ---- The same tests, on other builds ----

# Exit status 86 is none of the program's own, so that no test can take a report for a finding.
SANITIZED = SUPPAUDIT_SANITIZED=1 G_SLICE=always-malloc ASAN_OPTIONS=exitcode=86 \
	UBSAN_OPTIONS=exitcode=86 TSAN_OPTIONS=exitcode=86 setarch -R

test-sanitized: test-asan test-tsan

test-asan:
	$(SANITIZED) $(MAKE) -s test BUILD=$(BUILD)/asan CC=$(CLANG) \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

test-tsan:
	$(SANITIZED) $(MAKE) -s test BUILD=$(BUILD)/tsan CC=$(CLANG) CFLAGS='-O1 -g -fsanitize=thread'

# NEWER is a prefix that holds a recent elfutils and Valgrind.
test-newer:
	$(MAKE) -s test BUILD=$(BUILD)/newer CPPFLAGS=-I$(NEWER)/include \
		LDFLAGS='-L$(NEWER)/lib -Wl,-rpath,$(abspath $(NEWER))/lib'
	VALGRIND=$(NEWER)/bin/valgrind $(MAKE) -s harvest BUILD=$(BUILD)/newer
	cd tests && VALGRIND=$(abspath $(NEWER))/bin/valgrind SUPPAUDIT=$(abspath $(BUILD))/newer/suppaudit \
		$(PYTHON) -B -m unittest -k valgrind oracle.test_refusals

# ---- Linters ----

LINTED := $(SOURCES) $(wildcard tests/*/*.c)
HEADERS := $(wildcard include/*/*.h symtab/*.h audit/*.h audit/*/*.h audit/*/*/*.h tests/*/*.h)
scripts_for = $(shell grep -rlIE '^.!.*[/ ]$(1)$$' .ci .packaging man tests)

lint: lint-format lint-scripts lint-layers lint-warnings lint-tidy

lint-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(LINTED) $(HEADERS)

lint-scripts:
	shellcheck .packaging/completion.bash $(call scripts_for,(ba)?sh)
	flake8 tests $(filter-out %.py,$(call scripts_for,python3))

lint-layers:
	tests/lint/layers
	tests/lint/structure

compile: $(LINTED:%.c=$(BUILD)/%.o)

lint-warnings:
	@$(MAKE) -s compile BUILD=$(BUILD)/lint-gcc CC=gcc CFLAGS='-O2 -Werror'
	@$(MAKE) -s compile BUILD=$(BUILD)/lint-clang CC=$(CLANG) CFLAGS='-O0 -Werror'

lint-tidy: $(LINTED:%.c=$(BUILD)/lint-tidy/%.ok)

$(BUILD)/lint-tidy/%.ok: %.c $(HEADERS) .clang-tidy
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- $(OWN_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
	@touch $@

# ---- Fuzzing: FUZZERS picks the targets, FUZZ_FLAGS goes to libFuzzer ----

FUZZERS = $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS)
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

fuzzers:
	@$(MAKE) -s $(FUZZERS:%=$(BUILD)/fuzz/fuzz_%) BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)'

fuzz: fuzzers
	@set -e; for name in $(FUZZERS); do tests/fuzz/run $(BUILD)/fuzz $$name $(FUZZ_FLAGS); done

# ---- Speed ----

bench: $(BUILD)/suppaudit
	$(PYTHON) -B tests/bench/run --auditor $< $(addprefix --tree ,$(TREE)) $(BENCH_FLAGS) $(RULES)

.PRECIOUS: $(BUILD)/%.o
-include $(wildcard $(BUILD)/tests/fuzz/*.d $(BUILD)/tests/oracle/*.d)
