# `make portable`: the program with its libraries linked in, for any Linux whose glibc is as new as
# OLDEST_GLIBC. Included by the Makefile.
#
# The objects are those of the ordinary build, and the libraries are Debian's static ones. The C
# library stays dynamic, since --debuginfod needs dlopen; each call is bound to an old version of it.

OLDEST_GLIBC = 2.17
ARCH := $(shell uname -m)
PORTABLE = $(BUILD)/portable
PORTABLE_NAME = suppaudit-$(VERSION)-linux-$(ARCH)
PORTABLE_ARCHIVE = $(BUILD)/$(PORTABLE_NAME).tar.gz

# Before glibc 2.34 these held part of what is now in libc.
GLIBC_PARTS = libpthread.so.0 libdl.so.2 librt.so.1 libm.so.6
# The linker takes from each only what is called.
STATIC_LIBS = -liberty $(filter-out -lm -ldl -lrt -lpthread,$(sort \
	$(shell $(PKG_CONFIG) --static --libs-only-l $(PACKAGES))))

.PHONY: portable test-portable

portable: $(PORTABLE_ARCHIVE)

# All of our code as one object, which the archive holds so that the program can be linked anew.
$(PORTABLE)/suppaudit.o: $(OBJECTS)
	@mkdir -p $(@D)
	$(call brief,LD) $(CC) -r -Wl,--strip-debug $^ -o $@

# All but glibc. The map tells which libraries went in.
$(PORTABLE)/whole.o: $(PORTABLE)/suppaudit.o $(BUILD)/.packaging/old_glibc.o
	$(call brief,LD) $(CC) -r $^ -Wl,--start-group $(STATIC_LIBS) -Wl,--end-group,-Map=$@.map -o $@
	@CC='$(CC)' .packaging/bind-old-glibc $@ $(OLDEST_GLIBC)

$(PORTABLE)/suppaudit: $(PORTABLE)/whole.o
	$(call brief,LD) $(CC) $< -Wl,--wrap=__libc_start_main,-z,relro,--no-as-needed \
		$(GLIBC_PARTS:%=-l:%) -o $@
	@.packaging/check-glibc $@ $(OLDEST_GLIBC)

$(PORTABLE_ARCHIVE): STAGE = $(PORTABLE)/$(PORTABLE_NAME)
$(PORTABLE_ARCHIVE): $(PORTABLE)/suppaudit $(DOCS) $(wildcard man/*.[17] .packaging/*)
	@rm -rf $(STAGE)
	@$(MAKE) -s install-strip PROGRAM=$< DESTDIR=$(STAGE) prefix=
	@.packaging/notices $(PORTABLE)/whole.o.map $(STAGE)/share/doc/suppaudit/licences
	@$(INSTALL) -m 644 $<.o $(STAGE)/share/doc/suppaudit/licences
	$(call brief,TAR) tar --create --gzip --file $@ --sort=name --owner=0 --group=0 \
		--mode=u=rwX,go=rX --directory $(PORTABLE) $(PORTABLE_NAME)

# SYSROOT holds a lib64 with the oldest glibc.
test-portable: $(PORTABLE_ARCHIVE) $(BUILD)/suppaudit
	PYTHON=$(PYTHON) tests/portable/run $^ $(OLDEST_GLIBC) $(SYSROOT)
