# A simulated message passes through some fifty small functions in four folders. With gcc and the
# usual CFLAGS, those folders are optimized as one piece, once for the program and all tests.
# The functions that are marked `inline` are then inlined across files, however long they are.
# That takes half a minute, so `make CFLAGS=-O1` is the quicker way to try a change.

JOINT_FOLDERS := model/% sim/core/% sim/check/% sim/scenario/%
JOINT_FLAGS := -flto=$(shell nproc) -fPIE -fno-semantic-interposition -fno-inline-functions-called-once \
	-fno-tree-vectorize --param max-inline-insns-auto=30 --param max-inline-insns-single=2000 \
	--param inline-unit-growth=400 --param large-function-insns=10000 --param large-stack-frame=1024
JOIN = $(CC) $(CFLAGS) $(JOINT_FLAGS) -r -flinker-output=nolto-rel

ifeq ($(origin CFLAGS)$(SANITIZE),file)
ifeq ($(shell $(JOIN) -xc /dev/null -o /dev/null 2>/dev/null && echo works),works)
JOINT_SOURCES := $(filter $(JOINT_FOLDERS),$(SOURCES))
OBJECTS := $(filter-out $(call objects,$(JOINT_SOURCES)),$(OBJECTS)) $(BUILD)/obj/joint.o
endif
endif

$(BUILD)/obj/joint.o: $(JOINT_SOURCES:%.c=$(BUILD)/obj/joint/%.o)
	@echo "  LD $@"
	@$(JOIN) -o $@ $^

$(BUILD)/obj/joint/%.o: %.c | $(BUILD)/obj/.checked
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $(JOINT_FLAGS) -c -o $@ $<
