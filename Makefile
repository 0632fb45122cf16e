# make                 the libraries, and the typelayout command where libclang is installed
# make install         under PREFIX (and DESTDIR); make uninstall undoes it
# make amalgamation    the drop-in: build/amalgamation/waitgroup.{c,h}
# make dist            build/waitgroup-VERSION.tar.gz
# make test            the wait group's cmocka suites; make test-layout for typelayout's
# make stress          DURATION=, THREADS=, SCENARIO= and SEED= adjust it
# make model           the exhaustive checker; ONLY=PREFIX picks scenarios, DEEPER=N adds preemptions
# make alignment-demo  why a group is three words
# make bench           beside its peers; ONLY=PATTERN picks workloads, RUNS=N repeats
#
# CROSS=TRIPLE works with every goal and runs programs under qemu; add QEMU=no to run i686 ones
# natively. PARK=pthread picks the portable parking back end. Nothing here installs a package.

VERSION := 1.0.0
ABI     := 0

PREFIX     ?= /usr/local
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR     ?= $(PREFIX)/share/man
CFLAGS     ?= -O2 -g
CXXFLAGS   ?= -O2 -g

# ---- The target -----------------------------------------------------------------------------

ifdef CROSS
ifneq ($(origin CC),command line)
CC := $(CROSS)-gcc
endif
CXX := $(CROSS)-g++
AR  := $(CROSS)-ar
cmocka        := $(CURDIR)/build/cmocka/$(CROSS)
CMOCKA_CFLAGS := -isystem $(cmocka)/include
CMOCKA_LIBS   := -L$(cmocka)/lib -lcmocka
RUN           ?= $(shell ci/targets runner $(CROSS) $(QEMU))
else
CMOCKA_LIBS := -lcmocka
endif

PARK  ?= $(if $(findstring linux,$(shell $(CC) -dumpmachine)),futex,pthread)
PARK  := $(PARK)
BUILD ?= build/$(or $(CROSS),native)$(if $(filter-out futex,$(PARK)),-$(PARK))

# Where 64-bit atomics take a lock, libatomic holds it.
LIBATOMIC := $(shell $(CC) $(CFLAGS) -dM -E - </dev/null | grep -q SYNC_COMPARE_AND_SWAP_8 || echo -latomic)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
COMPILE  := $(CC) -std=c11 -D_GNU_SOURCE -I. -Iinclude $(CPPFLAGS) $(WARNINGS) -pthread -fPIC \
            -fvisibility=hidden $(CFLAGS)
LINK     := $(CC) -pthread $(CFLAGS) $(LDFLAGS)
LIBS     := $(LIBATOMIC) $(LDLIBS)

.PHONY: all install uninstall amalgamation dist test test-layout embedding stress alignment-demo \
        model bench clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(foreach name,waitgroup typelayout,$(BUILD)/lib$(name).a $(BUILD)/lib$(name).so)

clean:
	rm -rf build

objects = $(patsubst %.c,$(BUILD)/%.o,$1)
quoted  = '$(subst ','\'',$1)'

# A change of compiler or flags rebuilds everything.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo $(call quoted,$(COMPILE) $(LINK) $(LIBS) $(PARK)) | cmp -s - $@ || \
	 echo $(call quoted,$(COMPILE) $(LINK) $(LIBS) $(PARK)) >$@

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) $(EXTRA_CFLAGS) -MMD -MP -c $< -o $@

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

$(BUILD)/lib%.a:
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/lib%.so: $(BUILD)/lib%.so.$(VERSION)
	ln -sf $(<F) $@.$(ABI)
	ln -sf $(<F) $@

# ---- libwaitgroup ---------------------------------------------------------------------------

SYNC_SOURCES := $(filter-out sync/park_%,$(wildcard sync/*.c sync/*/*.c))
SYNC_OBJECTS := $(call objects,$(SYNC_SOURCES) sync/park_$(PARK).c)

$(BUILD)/libwaitgroup.a: $(SYNC_OBJECTS)

$(BUILD)/libwaitgroup.so.$(VERSION): $(SYNC_OBJECTS)
	$(LINK) -shared -Wl,-soname,libwaitgroup.so.$(ABI) -Wl,-z,nodelete -Wl,-z,now \
	    -Wl,-Bsymbolic-functions $^ $(LIBS) -o $@

DROP_IN := build/amalgamation/waitgroup

amalgamation: $(DROP_IN).c $(DROP_IN).h

$(DROP_IN).c: ci/amalgamate $(wildcard sync/*.[ch] sync/*/*.[ch]) layout/align.h
	@mkdir -p $(@D)
	ci/amalgamate $(VERSION) $(SYNC_SOURCES) >$@

$(DROP_IN).h: include/waitgroup.h
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/drop-in.o: $(DROP_IN).c $(DROP_IN).h $(BUILD)/flags
	$(CC) -pthread $(WARNINGS) $(CFLAGS) -c $< -o $@

# What tests, stress runs and examples link. LINKAGE=drop-in runs them on the drop-in instead.
WAITGROUP := $(BUILD)/$(if $(filter drop-in,$(LINKAGE)),drop-in.o,libwaitgroup.a)

# ---- libtypelayout and the typelayout command -----------------------------------------------

ENGINE_OBJECTS := $(call objects,layout/arena.c $(wildcard layout/engine/*.c))

$(BUILD)/libtypelayout.a: $(ENGINE_OBJECTS)

$(BUILD)/libtypelayout.so.$(VERSION): $(ENGINE_OBJECTS)
	$(LINK) -shared -Wl,-soname,libtypelayout.so.$(ABI) $^ -o $@

LLVM_PREFIX ?= $(patsubst %/include/clang-c,%,$(lastword /usr \
                   $(shell ls -dv /usr/lib/llvm-*/include/clang-c 2>/dev/null)))
LLVM_PREFIX := $(LLVM_PREFIX)
LIBCLANG_CFLAGS := $(if $(filter-out /usr,$(LLVM_PREFIX)),-isystem $(LLVM_PREFIX)/include)
READER_LIBS     := -Wl,--as-needed -L$(LLVM_PREFIX)/lib -Wl,-rpath,$(LLVM_PREFIX)/lib -lclang \
                   -ljansson -lgmp
HAS_COMMAND     := $(if $(CROSS),,$(shell $(CC) $(CPPFLAGS) $(LIBCLANG_CFLAGS) -E -x c /dev/null \
                       $(addprefix -include ,clang-c/Index.h jansson.h gmp.h) >/dev/null 2>&1 && echo yes))

$(BUILD)/layout/c/%.o: EXTRA_CFLAGS += $(LIBCLANG_CFLAGS)

$(BUILD)/libreaders.a: $(call objects,$(filter-out layout/arena.c, \
    $(wildcard layout/*.c layout/c/*.c layout/go/*.c)))

$(BUILD)/typelayout: $(call objects,$(wildcard layout/command/*.c)) $(BUILD)/libreaders.a \
    $(BUILD)/libtypelayout.a
	$(LINK) $^ $(READER_LIBS) $(LIBS) -o $@

all: $(if $(HAS_COMMAND),$(BUILD)/typelayout)
	$(if $(HAS_COMMAND)$(CROSS),,@echo "The libraries are built. The typelayout command also" \
	    "needs: apt-get install libclang-dev libjansson-dev libgmp-dev")

# ---- Examples and tests ---------------------------------------------------------------------

$(BUILD)/examples/event_loop: EXTRA_LIBS := -luv
$(BUILD)/examples/hash_tree: EXTRA_LIBS := -lmd

$(BUILD)/examples/%: $(BUILD)/examples/%.o $(WAITGROUP)
	$(LINK) $^ $(EXTRA_LIBS) $(LIBS) -o $@

TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*_test.c))
ifeq ($(LINKAGE),drop-in)
TESTS := $(filter-out %/schedule_test,$(TESTS)) # it compiles the protocol itself
endif

# The other process of the shared-group tests: of the other word size where that can be built.
SET_PARTNER = PARTNER=$$(ci/targets partner $(or $(CROSS),native)) || exit; \
              export PARTNER="$${PARTNER:-$(RUN) $(BUILD)/tests/programs/partner}"
NAME_RUNNER = echo "runner: $(or $(filter qemu-%,$(firstword $(RUN))),native)"

FAILING_CALLS := pthread_create malloc calloc realloc aligned_alloc

$(BUILD)/tests/%.o: EXTRA_CFLAGS += $(CMOCKA_CFLAGS)
$(BUILD)/tests/waitgroup_test.o: EXTRA_CFLAGS += \
    -DEXPECT_SHARING=$(if $(LIBATOMIC)$(filter-out futex,$(PARK)),0,1)

$(BUILD)/tests/programs/%: $(BUILD)/tests/programs/%.o $(WAITGROUP)
	$(LINK) $^ $(EXTRA_LIBS) $(LIBS) -o $@

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(call objects,tests/support.c tests/failures.c) \
    $(WAITGROUP)
	$(LINK) $^ $(foreach call,$(FAILING_CALLS),-Wl,--wrap=$(call)) \
	    $(CMOCKA_LIBS) $(LIBS) -o $@

test: $(TESTS) $(BUILD)/tests/programs/partner
	@$(NAME_RUNNER)
	@$(SET_PARTNER); for test in $(TESTS); do echo "== $$test"; $(RUN) $$test || exit; done

# The engine's own suites run on any target; the readers' and the command's need libclang.
ENGINE_TESTS := $(addprefix $(BUILD)/tests/layout/,$(addsuffix _test,target type record audit order))
READER_TESTS := $(filter-out $(ENGINE_TESTS), \
                    $(patsubst %.c,$(BUILD)/%,$(wildcard tests/layout/*_test.c tests/layout/*/*_test.c)))

$(ENGINE_TESTS): %: %.o $(BUILD)/libtypelayout.a
	$(LINK) $^ $(CMOCKA_LIBS) $(LIBS) -o $@

$(READER_TESTS): %: %.o $(BUILD)/libreaders.a $(BUILD)/libtypelayout.a
	$(LINK) $^ $(CMOCKA_LIBS) $(READER_LIBS) $(LIBS) -o $@

$(BUILD)/tests/layout/generate: $(BUILD)/tests/layout/generate.o
	$(LINK) $^ -o $@

test-layout: $(ENGINE_TESTS) $(if $(CROSS),,$(READER_TESTS) $(BUILD)/typelayout)
	@for test in $(filter %_test,$^); do \
	    echo "== $$test"; TYPELAYOUT=$(BUILD)/typelayout $(RUN) $$test || exit; \
	done

# ---- Stress and the alignment demonstration -------------------------------------------------

$(BUILD)/stress/stress: $(call objects,$(wildcard stress/*.c)) $(WAITGROUP)
	$(LINK) $^ $(LIBS) -o $@

stress: $(BUILD)/stress/stress $(BUILD)/tests/programs/partner
	@$(NAME_RUNNER)
	@$(SET_PARTNER); $(RUN) $< $(if $(DURATION),--duration $(DURATION)) \
	    $(if $(THREADS),--threads $(THREADS)) $(if $(SCENARIO),--scenario $(SCENARIO)) \
	    $(if $(SEED),--seed $(SEED))

$(BUILD)/stress/alignment/probe: $(call objects,$(wildcard stress/alignment/*.c)) $(WAITGROUP) \
    $(BUILD)/libtypelayout.a
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/stress/alignment/pictures.o: EXTRA_CFLAGS += -Wno-psabi

alignment-demo:
	@stress/alignment/run

$(BUILD)/tests/programs/embedding: $(BUILD)/libtypelayout.a

embedding: $(BUILD)/tests/programs/embedding
	@$(RUN) $<

# ---- The exhaustive checker -----------------------------------------------------------------
# tests/model/model.h says how it works. Each schedule starts from a copy of the variables, so they
# are gathered in one section. It always runs on the host.

MODEL         := build/model
MODEL_SOURCES := $(filter-out $(addprefix %/,clock.c fatal.c spin.c thread.c barrier.c),$(SYNC_SOURCES)) \
                 $(wildcard tests/model/*.c)
MODEL_CALLS   := malloc calloc realloc aligned_alloc free pthread_mutex_lock pthread_mutex_unlock \
                 pthread_key_create pthread_setspecific
MODEL_CFLAGS  := -std=c11 -D_GNU_SOURCE -I. -Iinclude -O1 -g -fno-pic -fsanitize=thread \
                 --param=tsan-instrument-func-entry-exit=0 -fno-zero-initialized-in-bss \
                 '-D__thread=__attribute__((section("model_locals")))' -Wno-attributes \
                 -DSEARCH_BUDGET=0 -DNOTIFIER_BUCKET_BITS=5 -DQUEUES_PER_CPU=2 -DMOST_QUEUES=4 \
                 $(foreach call,$(MODEL_CALLS),-D$(call)=model_$(call))

$(MODEL)/%.o: %.c $(wildcard include/*.h sync/*.h sync/*/*.h tests/model/*.h)
	@mkdir -p $(@D)
	gcc $(MODEL_CFLAGS) -c $< -o $@
	objcopy --rename-section .data=model_data --rename-section .bss=model_data,alloc,load,contents $@

$(MODEL)/checker.o: $(wildcard tests/model/*.?pp tests/model/*.h)
	@mkdir -p $(@D)
	g++ -std=c++17 -I. -O2 -g -U_FORTIFY_SOURCE -c tests/model/checker.cpp -o $@

$(MODEL)/checker: $(MODEL)/checker.o $(MODEL_SOURCES:%.c=$(MODEL)/%.o)
	g++ -no-pie $^ -o $@

model: $(MODEL)/checker
	$< $(call quoted,$(ONLY)) $(DEEPER)

# ---- Benchmarks -----------------------------------------------------------------------------
# bench/SUITE.c is built once for each program of the suite, around bench/SUITE/PROGRAM.h(pp).

BENCH := $(BUILD)/bench

BENCH_OURS  := $(foreach suite,groups tasks wide calls,$(addprefix $(suite)/,waitgroup static drop-in)) \
               groups/call tasks/errgroup tasks/limit-2 tasks/limit-64 wide/core wide/call
BENCH_PEERS := $(addprefix groups/,floor mutex nsync latch absl go) wide/floor wide/go \
               $(addprefix tasks/,serial threads openmp tbb go)

BENCH_LIBS         := -L$(BUILD) -Wl,-rpath,$(abspath $(BUILD)),--as-needed -lwaitgroup
BENCH_LIBS_static  := $(BUILD)/libwaitgroup.a
BENCH_LIBS_drop-in := $(BUILD)/drop-in.o
BENCH_LIBS_call    := $(abspath $(BENCH))/call.so
BENCH_LIBS_nsync   := -lnsync
BENCH_LIBS_absl     = $(shell pkg-config --libs absl_synchronization)
BENCH_LIBS_openmp  := -fopenmp
BENCH_LIBS_tbb     := -ltbb

bench_header   = $(or $(wildcard bench/$*.h bench/$*.hpp),bench/$(*D)/waitgroup.h)
bench_compiler = $(if $(wildcard bench/$*.hpp),$(CXX) -x c++ -std=c++20 $(CXXFLAGS),$(CC) $(CFLAGS))

$(addprefix $(BENCH)/,$(BENCH_OURS)): $(BUILD)/libwaitgroup.a $(BUILD)/libwaitgroup.so \
    $(BUILD)/drop-in.o $(BENCH)/call.so

$(BENCH)/call.so: $(BENCH)/call.o
	$(LINK) -shared $< $(LIBS) -o $@

$(BENCH)/%/go: bench/peer.go
	@mkdir -p $(@D)
	$(if $(CROSS),GOARCH=$(subst i386,386,$(shell ci/targets arch $(CROSS)))) go build -o $@ $<

$(addprefix $(BENCH)/,$(filter-out %/go,$(BENCH_OURS) $(BENCH_PEERS))): $(BENCH)/%: \
    $(wildcard bench/*.[ch] bench/*/*.h*) $(BUILD)/flags
	@mkdir -p $(@D)
	$(bench_compiler) -D_GNU_SOURCE -I. -Iinclude -pthread -DPEER='"$(bench_header)"' \
	    bench/$(*D).c -x none $(LDFLAGS) $(or $(BENCH_LIBS_$(*F)),$(BENCH_LIBS)) $(LIBS) -o $@

bench: $(addprefix $(BENCH)/,$(BENCH_OURS))
	@for peer in $(BENCH_PEERS); do \
	    log=$(BENCH)/$$(basename $$peer).log; \
	    $(MAKE) $(BENCH)/$$peer >$$log 2>&1 || echo "skipping $$peer, which does not build: see $$log"; \
	done
	@RUN=$(call quoted,$(RUN)) bench/run $(BENCH) $(call quoted,$(ONLY))

# ---- Installing -----------------------------------------------------------------------------


sed_text = $(subst |,\|,$(subst &,\&,$1))
fill_in  = sed -e 's|@NAME@|$1|g' -e 's|@DESCRIPTION@|$2|' -e 's|@STATIC_FLAGS@|$3|' \
               -e 's|@VERSION@|$(VERSION)|g' \
               $(foreach dir,PREFIX LIBDIR INCLUDEDIR,-e $(call quoted,s|@$(dir)@|$(call sed_text,$($(dir)))|))

bin     = $(call quoted,$(DESTDIR)$(BINDIR))
lib     = $(call quoted,$(DESTDIR)$(LIBDIR))
headers = $(call quoted,$(DESTDIR)$(INCLUDEDIR))
man     = $(call quoted,$(DESTDIR)$(MANDIR))

# $(call install_library,NAME,DESCRIPTION,FLAGS FOR STATIC LINKING)
define install_library
install -d $(headers) $(lib)/pkgconfig $(lib)/cmake/$1
install -m 644 include/$1.h $(headers)
install -m 644 $(BUILD)/lib$1.a $(BUILD)/lib$1.so.$(VERSION) $(lib)
ln -sf lib$1.so.$(VERSION) $(lib)/lib$1.so.$(ABI)
ln -sf lib$1.so.$(VERSION) $(lib)/lib$1.so
$(fill_in) ci/templates/library.pc.in >$(lib)/pkgconfig/$1.pc
$(fill_in) ci/templates/config.cmake.in >$(lib)/cmake/$1/$1-config.cmake
$(fill_in) ci/templates/version.cmake.in >$(lib)/cmake/$1/$1-config-version.cmake
chmod 644 $(lib)/pkgconfig/$1.pc $(lib)/cmake/$1/*
endef

define uninstall_library
rm -f $(headers)/$1.h $(addprefix $(lib)/lib$1.,a so so.$(ABI) so.$(VERSION)) $(lib)/pkgconfig/$1.pc
rm -rf $(lib)/cmake/$1
endef

# A plug-in that holds the static library must stay mapped too, since pool threads run its code.
WAITGROUP_STATIC_FLAGS := -pthread -Wl,-z,nodelete $(LIBATOMIC)
WAITGROUP_FUNCTIONS     = ${shell grep -o 'waitgroup_[a-z_]*(' include/waitgroup.h | tr -d '(' | sort -u}
REFRESH_LOADER          = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || PATH="$$PATH:/sbin" ldconfig || true)

install: all
	$(call install_library,waitgroup,Wait groups and tasks for C,$(WAITGROUP_STATIC_FLAGS))
	$(call install_library,typelayout,Struct layouts of C and Go on any target,)
	install -d $(man)/man3
	install -m 644 docs/waitgroup.3 $(man)/man3
	for name in $(WAITGROUP_FUNCTIONS); do ln -sf waitgroup.3 $(man)/man3/$$name.3; done
ifneq ($(HAS_COMMAND),)
	install -d $(bin) $(man)/man1
	install $(BUILD)/typelayout $(bin)
	install -m 644 docs/typelayout.1 $(man)/man1
endif
	$(REFRESH_LOADER)

uninstall:
	$(call uninstall_library,waitgroup)
	$(call uninstall_library,typelayout)
	for name in waitgroup $(WAITGROUP_FUNCTIONS); do rm -f $(man)/man3/$$name.3; done
	rm -f $(bin)/typelayout $(man)/man1/typelayout.1
	$(REFRESH_LOADER)

dist:
	@mkdir -p build
	tar -czf build/waitgroup-$(VERSION).tar.gz --transform 's|^|waitgroup-$(VERSION)/|S' \
	    --sort=name --owner=0 --group=0 Makefile README.md LICENSE .clang-format .clang-tidy \
	    include sync layout tests stress ci bench examples docs
