# all          build/bin/kforge
# demo         tune examples/quickstart, link it and run it
# check        every test that this machine can run; `unit` and `e2e` are its halves
# check-gpu    the tests that need a GPU
# check-archs  compile every GPU recipe for the architectures that it claims
# check-heavy  the tests that run long or start real servers, which .ci/run installs
# bench-cache  time lookups in remotes and in a large cache
# bench-idle   time builds that have nothing to do, beside find
# bench-call   time what a dispatcher adds to a call
# bench        time examples/headline beside PyTorch, and write $(BENCH_PAGE) and its chart
# sanitize     `unit` and `e2e` under ASan and UBSan, in a build folder of their own
# fuzz         run each of $(FUZZ_TARGETS) for $(FUZZ_SECONDS), under the same sanitizers
# lint         formatters and analysers
# install      into $(DESTDIR)$(PREFIX); `uninstall` removes it
# deb          a Debian package, in $(BUILD)/deb
# dist         a folder and a tarball that carry their libraries
#
# KFORGE=PATH tests a program that is already built. PYTEST_FLAGS go to pytest.
# BENCH_FLAGS, such as names of kernels, go to the kforge that `bench` runs.

BUILD ?= build
CFLAGS ?= -O2 -g
BENCH_PAGE ?= docs/benchmarks.md
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
PREFIX ?= /usr/local
KFORGE := $(BUILD)/bin/kforge
# libcurl is loaded when it is first needed, since linking it would slow every idle run.
PACKAGES := libcjson libsodium libxxhash lmdb

VERSION = $(shell sed -n 's/.*KFORGE_VERSION "\(.*\)"/\1/p' kforge/cmd/version.h)
DIST = $(BUILD)/dist/kforge-$(VERSION)-$(shell uname -m)
CMAKE_PACKAGE := $(addprefix $(BUILD)/share/cmake/kforge/kforge,Config.cmake ConfigVersion.cmake)
INSTALL_ALL = tools/install.sh $(BUILD)/bin/kforge $(BUILD)/share/cmake/kforge
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
PYTEST = $(shell tools/packages.sh python) -m pytest --kforge='$(KFORGE)' $(PYTEST_FLAGS)

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CPPFLAGS = -D_GNU_SOURCE -Ikforge $(shell pkg-config --cflags $(PACKAGES) libcurl) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(CFLAGS)
ALL_LDLIBS = $(shell pkg-config --libs $(PACKAGES)) -ldl -lm $(LDLIBS)

# Code one folder further down is compiled at run time or by users, so it is embedded as text.
SOURCES := $(filter-out kforge/cmd/main.c,$(wildcard kforge/*/*.c))
EMBEDDED := $(sort $(wildcard kforge/*/*/*) $(shell find rules -type f 2>/dev/null))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/embedded.o
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
DRIVERS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))

.PHONY: all demo check unit e2e check-gpu check-archs sanitize lint install dist clean FORCE
.PHONY: check-heavy fuzz bench bench-cache bench-idle bench-call uninstall deb
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/bin/kforge $(CMAKE_PACKAGE)

# Laid out as after installing, so that CMake finds it from $(BUILD)/bin on the PATH.
$(BUILD)/share/cmake/kforge/%: cmake/%
	@install -D -m 644 $< $@

$(BUILD)/share/cmake/kforge/%: cmake/%.in kforge/cmd/version.h
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

# From the objects, since an archive would hide two functions of one name.
$(BUILD)/bin/kforge $(BUILD)/dist/kforge: $(BUILD)/obj/kforge/cmd/main.o $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(RPATH) -o $@ $^ $(ALL_LDLIBS)

# DT_RPATH, unlike the newer DT_RUNPATH, also serves the libraries that our libraries need.
$(BUILD)/dist/kforge: RPATH := -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/kforge'

$(BUILD)/libkforge.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# These walk lists up to `items + count`, which for an empty one adds 0 to NULL. GCC and clang both
# define that, but clang's UBSan reports it.
$(BUILD)/obj/kforge/rewrite/%.o: ALL_CFLAGS += $(if $(filter clang%,$(CC)),-fno-sanitize=pointer-overflow)

# Rewritten only when the list changes, so that removing an embedded file is noticed.
$(BUILD)/embedded.list: FORCE
	@mkdir -p $(@D)
	@echo $(EMBEDDED) | cmp -s - $@ || echo $(EMBEDDED) >$@

$(BUILD)/obj/embedded.o: tools/embed.sh $(EMBEDDED) $(BUILD)/embedded.list
	@mkdir -p $(@D)
	@tools/embed.sh $(EMBEDDED) >$(BUILD)/embedded.c
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $(BUILD)/embedded.c

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libkforge.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) $(shell pkg-config --libs cmocka)

# Small programs through which pytest reaches one part alone.
$(BUILD)/drivers/%: $(BUILD)/obj/tests/drivers/%.o $(BUILD)/libkforge.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/libkforge.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

demo:
	@tools/packages.sh build
	@$(MAKE) $(PARALLEL) -s all
	@$(MAKE) --no-print-directory -C examples/quickstart run KFORGE='$(abspath $(KFORGE))'

check:
	@tools/packages.sh build test
	@$(MAKE) $(PARALLEL) all $(UNIT_TESTS) $(DRIVERS)
	@$(MAKE) --no-print-directory -j1 unit e2e

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

e2e: $(KFORGE) $(CMAKE_PACKAGE) $(DRIVERS)
	$(PYTEST) -n auto --dist loadfile

check-heavy: $(KFORGE) $(CMAKE_PACKAGE) $(DRIVERS)
	PATH='$(CURDIR)/build/seaweedfs/bin':"$$PATH" $(PYTEST) -m heavy

bench-cache: $(KFORGE) $(DRIVERS)
	$(shell tools/packages.sh python) examples/bench/sharing.py $(KFORGE)

bench-idle: $(KFORGE) $(BUILD)/drivers/plant
	$(shell tools/packages.sh python) examples/bench/idle.py $(KFORGE)

bench-call: $(KFORGE) $(BUILD)/drivers/plant
	$(shell tools/packages.sh python) examples/bench/dispatch.py $(KFORGE)

check-gpu: $(KFORGE)
	$(PYTEST) -m gpu

check-archs: $(KFORGE) $(DRIVERS)
	$(PYTEST) -n auto -m architectures

bench: $(KFORGE)
	python3 examples/bench/versus_torch.py --page '$(BENCH_PAGE)' '$(KFORGE)' examples/headline \
		$(BENCH_FLAGS)

sanitize: SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)'
sanitize:
	@$(MAKE) $(PARALLEL) $(SANITIZED) all $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/sanitize/%)
	@$(MAKE) --no-print-directory -j1 $(SANITIZED) unit e2e

# Arenas let ASan see overruns when they find the macro, which clang does not define itself.
fuzz: INSTRUMENTED = $(SANITIZERS) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__
fuzz:
	@tools/packages.sh build fuzz
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g1 $(INSTRUMENTED)' \
		$(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzzers/%)
	@for target in $(FUZZ_TARGETS); do \
		tools/fuzz.sh $(BUILD)/fuzz/fuzzers $(FUZZ_SECONDS) $$target $(FUZZ_FLAGS) || exit; done

lint:
	tools/lint.sh -std=c11 $(ALL_CPPFLAGS)

install: all
	$(INSTALL_ALL) '$(DESTDIR)$(PREFIX)'

uninstall:
	tools/install.sh --remove '$(DESTDIR)$(PREFIX)'

deb: all
	rm -rf $(BUILD)/deb
	$(INSTALL_ALL) $(BUILD)/deb/root/usr
	tools/deb.sh $(BUILD)/deb $(VERSION)

dist: all $(BUILD)/dist/kforge
	rm -rf $(DIST)
	$(INSTALL_ALL) $(DIST)
	tools/dist.sh $(BUILD)/dist/kforge $(DIST) $(shell pkg-config --variable=libdir libcurl)/libcurl.so.4

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/kforge/*/*.d $(BUILD)/obj/tests/*/*.d)
