# With gcc and the usual CFLAGS, the folders that a message passes through are optimized as one
# piece; see docs/performance.md. They become one ordinary object, so that this is done once for the
# program and all tests.

JOINT_FOLDERS := model/% sim/core/% sim/check/% sim/scenario/%
# What is marked `inline` is inlined however long it is, and little else. Vector loads would stall
# on the fields that have just been stored.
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
