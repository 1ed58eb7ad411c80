# The oracle (tests/support/oracle.h). `make test` judges a few programs, and this judges many.

# One test leaves calls of host_touch out, so it takes objects in which they are not inlined.
$(BUILD)/tests/unit/test_oracle: $(call objects,$(JOINT_SOURCES))
$(BUILD)/tests/unit/test_oracle: private LIBS += -Wl,--wrap=host_touch
# The other loads C programs, which need the library.
$(BUILD)/tests/unit/test_program_oracle: private LIBS += -rdynamic
$(BUILD)/tests/unit/test_program_oracle: $(filter $(BUILD)/obj/sim/program/api/%,$(OBJECTS))

ORACLE_PROGRAMS ?= 2000

.PHONY: test-oracle
test-oracle:
	+@PGASIM_PROGRAMS=$(ORACLE_PROGRAMS) $(SUBMAKE) test-unit/test_oracle test-unit/test_program_oracle
