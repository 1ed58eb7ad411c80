#   make              builds build/pgasim, and installs nothing
#   make demo         runs the first lesson and draws it
#   make test         runs the tests
#   make site         builds the playground, build/site; make serve also shows it
#   make bench        measures speed and memory
#   make fuzz         fuzzes for FUZZ_SECONDS, with clang
#   make docs         refreshes the pictures and output that the docs quote
#   make install      also uninstall, dist and deb; takes PREFIX and DESTDIR
#
# demo, test, site and serve first install any missing packages; NO_INSTALL=1 prevents that.
# Everything built lands in $(BUILD). Sources and tests are found by folder.

VERSION := 1.0.0
# With "no", the C front end is left out: scenarios, traces and pictures need none of it.
C_PROGRAMS ?= yes
BUILD ?= build$(if $(filter no,$(C_PROGRAMS)),/without-c)
# gcc on x86 clears a struct with `rep stos`, which is slow to start, and each event is such a struct.
TUNING := $(shell $(CC) -mstringop-strategy=libcall -E -xc /dev/null >/dev/null 2>&1 && \
	echo -mstringop-strategy=libcall)
CFLAGS ?= -O2 -g $(TUNING)
# A list for -fsanitize=, such as address,undefined. Give such a build its own BUILD folder.
SANITIZE ?=

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DPGASIM_VERSION='"$(VERSION)"' -I.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)
LIBS := $(if $(filter no,$(C_PROGRAMS)),,-ldw -lelf) -luv -lsqlite3 -lm -ldl -lpthread

find = $(sort $(shell find $(1) -type f $(2) 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SOURCES := $(call find,model sim viz traces,-name '*.c' ! -path 'sim/web/*')
MODEL_OBJECTS := $(call objects,$(filter model/%,$(SOURCES)))
MAIN_OBJECT := $(call objects,sim/cli/main.c)
LEFT_OUT := $(if $(filter no,$(C_PROGRAMS)),sim/program/% sim/plugin/% sim/cli/cc.c,sim/cli/without_c.c)
OBJECTS := $(BUILD)/obj/embedded.o $(call objects,$(filter-out sim/cli/main.c $(LEFT_OUT),$(SOURCES)))

# Files that the program carries inside itself; see traces/support/embedded.h.
EMBEDDED := traces/schema.sql $(call find,scenarios/machines,-name '*.machine') \
	$(call find,viz,\( -name '*.html' -o -name '*.css' -o -name '*.js' \)) \
	$(call find,sim/program/include $(addprefix scenarios/,lessons exercises assignments properties))

NEEDED := build $(if $(filter no,$(C_PROGRAMS)),,programs)
PACKAGES = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' sh sim/setup/packages.sh
# For going on once the packages are there. It uses every core, unless -j was given.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo clean language-flags
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/pgasim

include sim/setup/joint.mk

demo:
	@$(PACKAGES) install $(NEEDED) draw
	@$(SUBMAKE) all
	$(BUILD)/pgasim run scenarios/lessons/first-key.scn -o $(BUILD)/first-key.db
	$(BUILD)/pgasim viz $(BUILD)/first-key.db
	$(BUILD)/pgasim viz $(BUILD)/first-key.db -o $(BUILD)/first-key.svg
	$(BUILD)/pgasim viz $(BUILD)/first-key.db -o $(BUILD)/first-key.html
	@echo "Open $(BUILD)/first-key.svg to see the exchange, or $(BUILD)/first-key.html to step through it."

$(BUILD)/pgasim: $(MAIN_OBJECT) $(OBJECTS)
	@echo "  LD $@"
	@$(LINK) -rdynamic -o $@ $^ $(LIBS)

# Only says what is missing, before the compiler says it less clearly.
$(BUILD)/obj/.checked:
	@$(PACKAGES) check $(NEEDED)
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/obj/.checked
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/embedded.c: traces/support/embed.sh $(EMBEDDED)
	@mkdir -p $(@D)
	@sh $^ >$@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

# For tools that read the sources, such as clang-tidy.
language-flags:
	@echo $(LANGUAGE)

clean:
	rm -rf $(BUILD)

include tests/tests.mk tests/oracle.mk tests/without_c.mk
include tests/fuzz/fuzz.mk tests/determinism/determinism.mk sim/setup/install.mk docs/docs.mk
include sim/web/web.mk
-include $(call find,$(BUILD)/obj,-name '*.d')
