# That a trace depends on neither the machine's load, the engine, the compiler nor the processor.

REPEATS ?= 1000

.PHONY: test-repeats test-clang test-tsan test-arm64

test-repeats: $(BUILD)/pgasim
	@echo "== repeats"
	@sh tests/determinism/repeats.sh $< $(REPEATS)

# This build also takes the fibers that machines other than x86-64 get.
test-clang: $(BUILD)/pgasim
	@echo "== clang, with portable fibers"
	@$(SUBMAKE) test-scenarios BUILD=$(BUILD)/clang CC=clang CFLAGS=-O1 \
		CPPFLAGS=-DPGASIM_PORTABLE_FIBERS
	@sh tests/determinism/builds.sh $< $(BUILD)/clang/pgasim fibers

# A report of the sanitizer is a difference in the output. The assignments are left out: the
# sanitizer's qsort makes further comparisons, and those count as the program's work.
test-tsan: $(BUILD)/pgasim
	@echo "== ThreadSanitizer"
	@$(SUBMAKE) all BUILD=$(BUILD)/tsan SANITIZE=thread CFLAGS='-O1 -g1'
	@TSAN_OPTIONS=atexit_sleep_ms=0 sh tests/determinism/builds.sh $< $(BUILD)/tsan/pgasim threads tests/determinism \
		$(filter-out scenarios/assignments/ scenarios/solutions/,$(wildcard scenarios/*/))

# With ARM64=short, only some of the scenarios.
test-arm64: $(BUILD)/pgasim
	@echo "== arm64, under qemu-user"
	@$(PACKAGES) install arm64
	@$(SUBMAKE) all BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc CFLAGS=-O1
	@sh tests/determinism/arm64.sh $< $(BUILD)/arm64/pgasim $(ARM64)
