# The libFuzzer targets; docs/testing.md describes them.

FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 60
FUZZ_OPTIONS ?= -max_total_time=$(FUZZ_SECONDS) -entropic_scale_per_exec_time=1
FUZZ_RUNS := $(addprefix fuzz-,$(FUZZ_TARGETS))
# The arguments of a make that builds for fuzzing.
FUZZ_BUILD := BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined,fuzzer-no-link \
	CFLAGS='-O1 -gline-tables-only'

.PHONY: fuzz test-fuzz $(FUZZ_RUNS)

fuzz:
	@$(SUBMAKE) $(FUZZ_BUILD) $(FUZZ_RUNS)

# The same inputs each time, from the seeds alone. A trace is a hundred times slower than the rest.
test-fuzz:
	@echo "== fuzz"
	@rm -rf $(BUILD)/fuzz/tests/fuzz/*.work/corpus
	@$(SUBMAKE) $(FUZZ_BUILD) $(FUZZ_RUNS) \
		FUZZ_OPTIONS='-seed=1 -reload=0 -runs=$$(if $$(filter trace,$$*),300,5000)'

$(FUZZ_RUNS): fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@bash tests/fuzz/run.sh $< $(FUZZ_OPTIONS)

$(BUILD)/tests/fuzz/fuzz_wire: $(call objects,tests/fuzz/fuzz_wire.c) $(MOCK_OBJECTS) $(MODEL_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ -lcmocka

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(call objects,tests/fuzz/subject.c) $(BUILD)/libpgasim.a
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)
