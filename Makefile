# `make deps` installs what is missing, `make` leaves build/suppaudit, `make test` tests it.
# CC, CPPFLAGS, CFLAGS and LDFLAGS are yours to set; BUILD moves the output, and V=1 shows the
# commands in full.

VERSION = 0.2.0
BUILD = build
CFLAGS = -O2 -g
PKG_CONFIG = pkg-config
PYTHON = python3
INSTALL = install

prefix = /usr/local
exec_prefix = $(prefix)
bindir = $(exec_prefix)/bin
datarootdir = $(prefix)/share
docdir = $(datarootdir)/doc/suppaudit
mandir = $(datarootdir)/man
completiondir = $(datarootdir)/bash-completion/completions

PACKAGES = capstone glib-2.0 jansson libarchive libdeflate libdw libelf liblzma libzstd yaml-0.1
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wvla \
	-Wmissing-prototypes -Wstrict-prototypes -Wwrite-strings -Wundef -Wno-missing-field-initializers
# These are expanded in recipes only, so that `make deps all` works before pkg-config is there.
OWN_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(VERSION)"' -Iinclude \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
OWN_CFLAGS = -std=gnu11 -pthread $(WARNINGS)
# The shared libarchive loads libxml2 and ICU, which doubles the start-up. Not all systems have a
# static one.
STATIC_ARCHIVE = $(wildcard $(shell $(CC) -print-file-name=libarchive.a))
ARCHIVE_LIBS = $(if $(STATIC_ARCHIVE),$(STATIC_ARCHIVE) \
	$(filter-out -larchive,$(shell $(PKG_CONFIG) --static --libs libarchive)),-larchive)
OWN_LIBS = -Wl,--as-needed \
	$(patsubst -larchive,$(ARCHIVE_LIBS),$(shell $(PKG_CONFIG) --libs $(PACKAGES))) -liberty -ldl

SOURCES := $(sort $(wildcard symtab/*.c audit/*.c audit/*/*.c audit/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/audit/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/test_*.c)))
LIBRARY := $(BUILD)/libaudit.a
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

# $(call brief,WORD) before a command shows that word and the target in its place.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
brief = $(if $(V),,@$(if $(SILENT),,printf '  %-4s %s\n' $(1) $@;))
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)
LINK = $(call brief,LD) $(CC) $(OWN_CFLAGS) $(CFLAGS) $(LDFLAGS) $^ $(OWN_LIBS) $(LDLIBS) -o $@

.PHONY: all deps demo test check test-unit test-cli man install install-strip uninstall dist deb \
	clean distclean
.DELETE_ON_ERROR:

all: $(BUILD)/suppaudit

# The test tools are large, and goals that only build have no use for them.
BUILD_GOALS = all demo install install-strip dist deb portable
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
deps:
	@.ci/deps $(if $(OTHER_GOALS),$(if $(filter-out $(BUILD_GOALS),$(OTHER_GOALS)),test,build),test)

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(call brief,CC) $(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/suppaudit: $(OBJECTS)
	$(LINK)

# A thin archive tells objects by their paths, and several share a name.
$(LIBRARY): $(LIBRARY_OBJECTS)
	$(call brief,AR) rm -f $@ && $(AR) rcsPT $@ $^

$(UNIT_TESTS): %: %.o $(LIBRARY)
	$(LINK) -lcmocka

demo: $(BUILD)/suppaudit
	@mkdir -p $(BUILD)/demo
	$(call brief,CC) $(CC) -g -O2 -fPIC -shared fixtures/demo/cache.c -o $(BUILD)/demo/libcache.so
	$(BUILD)/suppaudit --fail-on never --libs $(BUILD)/demo fixtures/demo

test check: test-unit test-cli

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-cli: $(BUILD)/suppaudit
	SUPPAUDIT=$(abspath $<) $(PYTHON) -B -m unittest discover -t tests -s tests/cli

include tests/develop.mk

# The page of checks is kept in git, so that installing runs nothing. A test holds it to this rule.
man: $(BUILD)/suppaudit
	$(PYTHON) -B man/write-checks $< > $(BUILD)/suppaudit-checks.7
	cp $(BUILD)/suppaudit-checks.7 man/

DOCS := README.md $(wildcard docs/*.md)

PROGRAM = $(BUILD)/suppaudit

install: $(PROGRAM)
	$(INSTALL) -D $(STRIP_FLAG) $< "$(DESTDIR)$(bindir)/suppaudit"
	$(INSTALL) -D -m 644 man/suppaudit.1 "$(DESTDIR)$(mandir)/man1/suppaudit.1"
	$(INSTALL) -D -m 644 man/suppaudit-checks.7 "$(DESTDIR)$(mandir)/man7/suppaudit-checks.7"
	$(INSTALL) -D -m 644 .packaging/completion.bash "$(DESTDIR)$(completiondir)/suppaudit"
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(docdir)" $(DOCS)

install-strip: STRIP_FLAG = -s
install-strip: install

uninstall:
	rm -f "$(DESTDIR)$(bindir)/suppaudit" "$(DESTDIR)$(completiondir)/suppaudit" \
		"$(DESTDIR)$(mandir)/man1/suppaudit.1" "$(DESTDIR)$(mandir)/man7/suppaudit-checks.7" \
		$(patsubst %,"$(DESTDIR)$(docdir)/%",$(notdir $(DOCS)))
	[ ! -d "$(DESTDIR)$(docdir)" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(docdir)"

DISTRIBUTED = Makefile README.md audit docs fixtures include man symtab tests .ci .packaging \
	.clang-format .clang-tidy .flake8 .gitattributes .gitignore

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/suppaudit-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--exclude=__pycache__ --transform='s,^,suppaudit-$(VERSION)/,' $(DISTRIBUTED)

deb: $(BUILD)/suppaudit
	rm -rf $(BUILD)/deb
	$(MAKE) install-strip prefix=/usr DESTDIR=$(BUILD)/deb/debian/suppaudit
	.packaging/deb $(BUILD) $(VERSION)

include .packaging/portable.mk

clean distclean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
