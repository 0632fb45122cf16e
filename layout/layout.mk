# The layout engine, the typelayout command and their tests.
BUILD ?= build/layout
CFLAGS ?= -O2 -g
LLVM_PREFIX ?= $(or $(shell llvm-config --prefix 2>/dev/null),$(lastword $(shell ls -dv /usr/lib/llvm-*/ 2>/dev/null)))
LIBCLANG_CFLAGS ?= -isystem $(LLVM_PREFIX)/include
LIBCLANG_LIBS ?= -L$(LLVM_PREFIX)/lib -Wl,-rpath,$(LLVM_PREFIX)/lib -lclang

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
ENGINE := $(call objects,layout/arena.c layout/engine/*.c)
READERS := $(call objects,layout/reader.c layout/table.c layout/c/*.c layout/go/*.c)
COMMAND := $(call objects,layout/command/*.c)
COMMAND_LIBS = $(LIBCLANG_LIBS) -ljansson -lgmp -pthread
LAYOUT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/layout/*_test.c tests/layout/go/*_test.c))

layout: $(BUILD)/libtypelayout.a $(BUILD)/libtypelayout.so.0 $(BUILD)/typelayout

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -I. -Iinclude -fPIC -fvisibility=hidden -MMD -MP $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/layout/c/%.o: INCLUDES = $(LIBCLANG_CFLAGS)

$(BUILD)/libtypelayout.a: $(ENGINE)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/libtypelayout.so.0: $(ENGINE)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -o $@ $^

# An archive, so that a test links only the readers that it calls.
$(BUILD)/libreaders.a: $(READERS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/typelayout: $(COMMAND) $(BUILD)/libreaders.a $(BUILD)/libtypelayout.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(COMMAND_LIBS)

$(LAYOUT_TESTS): %: %.o $(BUILD)/libreaders.a $(BUILD)/libtypelayout.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed -lcmocka -ljansson -lgmp -pthread

# The generator of random structs, for ci/layout-c.
$(BUILD)/tests/layout/generate: $(BUILD)/tests/layout/generate.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

test-layout: $(LAYOUT_TESTS) $(BUILD)/typelayout
	set -e; for test in $(LAYOUT_TESTS); do TYPELAYOUT=$(BUILD)/typelayout $$test; done

.PHONY: layout test-layout
-include $(wildcard $(BUILD)/layout/*.d $(BUILD)/layout/*/*.d $(BUILD)/tests/layout/*.d $(BUILD)/tests/layout/*/*.d)
