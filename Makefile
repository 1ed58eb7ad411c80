# Everything built lands in $(BUILD). Sources and tests are found by folder.

VERSION := 1.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
# A list for -fsanitize=, such as address,undefined. Give such a build its own BUILD folder.
SANITIZE ?=

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DPGASIM_VERSION='"$(VERSION)"' -I.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)
LIBS := -luv -lsqlite3 -lm -ldl -lpthread

find = $(sort $(shell find $(1) -type f $(2) 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

MODEL_OBJECTS := $(call objects,$(call find,model,-name '*.c'))
MAIN_OBJECT := $(call objects,sim/cli/main.c)
OBJECTS := $(MODEL_OBJECTS) $(BUILD)/obj/embedded.o \
	$(filter-out $(MAIN_OBJECT),$(call objects,$(call find,sim viz traces,-name '*.c')))

# Files that the program carries inside itself; see traces/support/embedded.h.
EMBEDDED := traces/schema.sql \
	$(call find,viz,\( -name '*.html' -o -name '*.css' -o -name '*.js' \)) \
	$(call find,sim/program/include scenarios/lessons scenarios/exercises)

# tests/model/ runs the model alone, on a mock host. tests/unit/ gets the whole simulator.
MODEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/model/test_*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
MOCK_OBJECTS := $(call objects,$(wildcard tests/model/mock_*.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/pgasim

$(BUILD)/pgasim: $(MAIN_OBJECT) $(OBJECTS)
	$(LINK) -rdynamic -o $@ $^ $(LIBS)

$(BUILD)/libpgasim.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/embedded.c: traces/support/embed.sh $(EMBEDDED)
	@mkdir -p $(@D)
	@sh $^ >$@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c
	@mkdir -p $(@D)
	@$(COMPILE) -c -o $@ $<

$(BUILD)/tests/model/%: $(BUILD)/obj/tests/model/%.o $(MOCK_OBJECTS) $(MODEL_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ -lcmocka

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT_OBJECTS) $(BUILD)/libpgasim.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ -lcmocka $(LIBS)

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/obj,-name '*.d')
