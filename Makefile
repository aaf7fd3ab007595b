BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := libcjson libxxhash lmdb

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_CPPFLAGS = -D_GNU_SOURCE -Ikforge $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(CFLAGS)
ALL_LDLIBS = $(shell pkg-config --libs $(PACKAGES)) -ldl -lm $(LDLIBS)

# Code one folder further down is compiled at run time or by users, so it is embedded as text.
SOURCES := $(filter-out kforge/cmd/main.c,$(wildcard kforge/*/*.c))
EMBEDDED := $(sort $(wildcard kforge/*/*/*) $(shell find rules -type f 2>/dev/null))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/embedded.o
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))

.PHONY: all unit clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/bin/kforge

$(BUILD)/bin/kforge: $(BUILD)/obj/kforge/cmd/main.o $(BUILD)/libkforge.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/libkforge.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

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

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/kforge/*/*.d $(BUILD)/obj/tests/unit/*.d)
