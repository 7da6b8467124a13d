# `make deps` installs what is missing, `make` leaves build/suppaudit, `make test` tests it.
# CC, CPPFLAGS, CFLAGS and LDFLAGS are yours to set; BUILD moves the output.

VERSION = 0.1.0
BUILD = build
CFLAGS = -O2 -g
PKG_CONFIG = pkg-config
PYTHON = python3

PACKAGES = capstone glib-2.0 jansson libdw libelf liblzma
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wvla \
	-Wmissing-prototypes -Wstrict-prototypes -Wwrite-strings -Wundef -Wno-missing-field-initializers
# These are expanded in recipes only, so that `make deps all` works before pkg-config is there.
OWN_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' -Iinclude \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
OWN_CFLAGS = -std=gnu11 -pthread $(WARNINGS)
OWN_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -ldl

SOURCES := $(sort $(wildcard symtab/*.c audit/*.c audit/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/audit/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/test_*.c)))
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: all deps demo test check test-unit test-cli clean
.DELETE_ON_ERROR:

all: $(BUILD)/suppaudit

# The test tools are large, and goals that only build have no use for them.
BUILD_GOALS = all demo install dist deb
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
deps:
	@.ci/deps $(if $(OTHER_GOALS),$(if $(filter-out $(BUILD_GOALS),$(OTHER_GOALS)),test,build),test)

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/suppaudit: $(OBJECTS)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) $(LDFLAGS) $^ $(OWN_LIBS) $(LDLIBS) -o $@

$(UNIT_TESTS): %: %.o $(LIBRARY_OBJECTS)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) $(LDFLAGS) $^ $(OWN_LIBS) -lcmocka $(LDLIBS) -o $@

demo: $(BUILD)/suppaudit
	@mkdir -p $(BUILD)/demo
	$(CC) -g -O2 -fPIC -shared fixtures/demo/cache.c -o $(BUILD)/demo/libcache.so
	$(BUILD)/suppaudit --fail-on never --libs $(BUILD)/demo fixtures/demo

test check: test-unit test-cli

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-cli: $(BUILD)/suppaudit
	SUPPAUDIT=$(abspath $<) $(PYTHON) -B -m unittest discover -t tests -s tests/cli

include tests/develop.mk

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
