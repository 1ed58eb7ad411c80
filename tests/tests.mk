# Building and running the tests; docs/testing.md describes them.

# tests/model/ runs the model alone, on a mock host. tests/unit/ gets the whole simulator.
MODEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/model/test_*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
ifeq ($(C_PROGRAMS),no)
UNIT_TESTS := $(filter-out $(BUILD)/tests/unit/test_program_%,$(UNIT_TESTS))
endif
MOCK_OBJECTS := $(call objects,$(wildcard tests/model/mock_*.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
CMOCKA_RUNS := $(patsubst $(BUILD)/tests/%,test-%,$(MODEL_TESTS) $(UNIT_TESTS))

# The exercises and assignments are left out, as they start out failing.
SUITE := $(filter-out scenarios/exercises/ scenarios/assignments/,$(wildcard scenarios/*/))

.PHONY: test test-all test-cmocka $(CMOCKA_RUNS) test-scenarios test-flaws test-browser test-install \
	test-oshrun test-real test-release
.PHONY: transcripts bench

test:
	@$(PACKAGES) install $(NEEDED) draw test
	@$(SUBMAKE) --output-sync test-all
	@echo "All tests passed."

test-all: test-scenarios test-cmocka test-flaws test-browser

test-cmocka: $(CMOCKA_RUNS)

$(CMOCKA_RUNS): test-%: $(BUILD)/tests/% $(BUILD)/pgasim
	@echo "== tests/$*.c"
	@$<

test-scenarios: $(BUILD)/pgasim
	@echo "== scenarios"
	@$< test --quiet --require-coverage $(SUITE)

test-flaws: $(BUILD)/pgasim
	@echo "== flaws"
	@sh tests/flaws.sh $<

test-browser: $(BUILD)/pgasim
	@echo "== browser"
	@sh tests/browser.sh $<

test-oshrun: $(BUILD)/pgasim
	@echo "== the sample programs under Open MPI"
	@sh tests/oshrun.sh $<

test-real: $(BUILD)/pgasim
	@echo "== key exchanges and hazards under Open MPI"
	@sh tests/real/conformance.sh $<

# CASES=PATTERN limits it to some cases.
test-release: $(BUILD)/pgasim
	@echo "== what was released"
	@bash tests/release/check.sh $< '$(CASES)'

test-install:
	@echo "== installed copies"
	@sh tests/install.sh

# BENCH="ring scale" limits it to some groups; see docs/performance.md.
bench:
	@$(PACKAGES) install $(NEEDED) draw bench
	@$(SUBMAKE) all
	@$(if $(filter site,$(or $(BENCH),site)),$(SUBMAKE) site browser-tools)
	@bash tests/bench/bench.sh $(BUILD)/pgasim $(BENCH)

# Refreshes the golden transcripts, after a change of behaviour that was meant.
transcripts: $(BUILD)/pgasim
	@$< test --quiet --update $(patsubst %.golden,%.scn,$(call find,scenarios,-name '*.golden'))

$(BUILD)/libpgasim.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/model/%: $(BUILD)/obj/tests/model/%.o $(MOCK_OBJECTS) $(MODEL_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ -lcmocka

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT_OBJECTS) $(BUILD)/libpgasim.a
	@mkdir -p $(@D)
	@$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(LIBS)
