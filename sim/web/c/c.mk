# C programs in the playground: the shared part of sim/program/, the emulator, and the compiler.

CLANG := $(NPM)/@yowasp/clang/gen
C_HEADERS := $(call find,sim/web/c/include,-name '*.h')
SHMEM_HEADERS := $(call find,sim/program/include,-name '*.h')

# These need POSIX threads, real files or glibc.
C_NATIVE_ONLY := sim/program/linux/% sim/program/openmp/% sim/program/watch/sanitizers.c \
	$(addprefix sim/program/libc/,threads.c locks.c files.c random.c)
C_SOURCES := $(wildcard sim/web/c/*.c) $(filter-out $(C_NATIVE_ONLY),$(call find,sim/program,-name '*.c'))
C_OBJECTS := $(patsubst %.c,$(WASM)/%.o,$(C_SOURCES)) $(WASM)/sim/web/c/prototypes.o
WASM_OBJECTS += $(C_OBJECTS)
# The tables of watch/merge.c are large, but cost nothing until they are used.
WASM_LINK_FLAGS += -sINITIAL_MEMORY=48MB
$(C_OBJECTS) $(WASM)/sim/cli/without_c.o: WASM_COMPILE += -include sim/web/c/wide.h

$(WASM)/sim/web/c/prototypes.c: sim/web/c/tools/adapters.js sim/web/c/tools/hooks.h $(C_HEADERS) $(SHMEM_HEADERS)
	@mkdir -p $(@D)
	@$(CC) -E -nostdinc -Isim/web/c/include -o $@.i \
		$(addprefix -include ,sim/web/c/wide.h $(C_HEADERS) sim/program/include/shmem.h) sim/web/c/tools/hooks.h
	@node $< <$@.i >$@

$(WASM)/sim/web/c/prototypes.o: $(WASM)/sim/web/c/prototypes.c | $(WASM)/cc
	@$(WASM_COMPILE) -c -o $@ $<

C_SCRIPTS := $(patsubst sim/web/%,$(SITE)/%,$(wildcard sim/web/c/*.js))
C_FILES := $(C_SCRIPTS) $(SITE)/c/package.json $(SITE)/licences/clang.txt $(addprefix $(SITE)/c/clang/,clang.js headers.json \
	$(addsuffix .packed,llvm.core.wasm llvm.core2.wasm llvm.core3.wasm llvm.core4.wasm))

site-files: $(C_FILES)

$(C_SCRIPTS): $(SITE)/%: sim/web/%
	@install -Dm644 $< $@

$(SITE)/c/package.json: $(SITE)/engine/package.json
	@install -Dm644 $< $@

# Two lines are changed, so that compiler.js can say how the parts are fetched, and what ".." means.
$(SITE)/c/clang/clang.js: $(WEB_PACKAGES) sim/web/c/c.mk
	@mkdir -p $(@D)
	@sed -e 's/^var fetch_default = fetch2;$$/export const pgasim = {}; var fetch_default = (url) => pgasim.fetch(url);/' \
		-e 's/^  traverse(path, .* {$$/& path = pgasim.resolve(path);/' $(CLANG)/bundle.js >$@
	@[ "$$(grep -c pgasim $@)" = 2 ]

$(SITE)/c/clang/%.wasm.packed: $(WEB_PACKAGES)
	@mkdir -p $(@D)
	@gzip -nc $(CLANG)/$*.wasm >$@

# The package has 30 MB of headers and libraries, for another target. Only these few are of use.
CLANG_HEADERS := $(addprefix include/,float.h iso646.h limits.h stdalign.h stdatomic.h stdbool.h stdnoreturn.h)
$(SITE)/c/clang/headers.json: sim/web/c/tools/headers.js $(WEB_PACKAGES) $(C_HEADERS) $(SHMEM_HEADERS)
	@rm -rf $(WASM)/usr && mkdir -p $(WASM)/usr $(@D)
	@tar -xf $(CLANG)/llvm-resources.tar -C $(WASM)/usr $(CLANG_HEADERS)
	@cp -R sim/web/c/include sim/program/include $(WASM)/usr && rm $(WASM)/usr/include/omp.h
	@node $< $(WASM)/usr/include >$@

$(SITE)/licences/clang.txt: sim/web/c/clang-notice.txt
	@mkdir -p $(@D)
	@cat $< /usr/share/common-licenses/Apache-2.0 >$@
