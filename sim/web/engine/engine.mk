# The engine: the command line as a WebAssembly module, with the scripts that run it.

WASM := $(BUILD)/wasm
NPM := sim/web/node_modules
SQLITE := $(NPM)/better-sqlite3/deps/sqlite3
# Debian's emscripten finds its own modules only here.
EMCC ?= NODE_PATH=/usr/share/nodejs emcc

NATIVE_ONLY := traces/platform/% sim/cli/interrupt.c sim/cli/watch.c
WASM_SOURCES := $(wildcard sim/web/engine/*.c) traces/platform/in_place.c \
	$(filter-out $(NATIVE_ONLY) sim/program/% sim/plugin/% sim/cli/cc.c,$(SOURCES))
WASM_OBJECTS = $(WASM)/sqlite3.o $(WASM)/embedded.o $(patsubst %.c,$(WASM)/%.o,$(WASM_SOURCES))
WASM_COMPILE = sh $(WASM)/cc $(LANGUAGE) $(WARNINGS) -isystem $(SQLITE) -O2 -mbulk-memory -msign-ext \
	-mnontrapping-fptoint -MMD -MP \
	-DOUT_OF_MEMORY_ADVICE='"(a browser gives 2 GiB); try a smaller run, or the native build"'

WASM_EXPORTS := _main,_exit,_malloc,_free,_text_add_bytes,_web_interrupt
WASM_LINK_FLAGS := -O1 --profiling-funcs --js-library sim/web/engine/imports.js -sWASM_BIGINT \
	-sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sINVOKE_RUN=0 -sEXIT_RUNTIME -sDYNAMIC_EXECUTION=0 \
	-sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sEXPORTED_FUNCTIONS=$(WASM_EXPORTS) \
	-sEXPORTED_RUNTIME_METHODS=FS,ENV,UTF8ToString

ENGINE_SCRIPTS := $(patsubst sim/web/%,$(SITE)/%,$(filter-out %/imports.js,$(wildcard sim/web/engine/*.js)))
ENGINE_FILES := $(ENGINE_SCRIPTS) $(addprefix $(SITE)/engine/,pgasim.js pgasim.wasm graphviz.js package.json)

site-files: $(ENGINE_FILES) $(SITE)/licences/engine.txt

# What emcc would run. It takes longer to start than clang takes for most files.
$(WASM)/cc:
	@mkdir -p $(@D)
	@version=$$(em-config CLANG_ADD_VERSION 2>/dev/null || true) && flags=$$($(EMCC) --cflags) && \
		echo "exec $$(em-config LLVM_ROOT)/clang$${version:+-$$version} $$flags \"\$$@\"" >$@

$(WASM)/%.o: %.c | $(WASM)/cc $(WEB_PACKAGES)
	@mkdir -p $(@D)
	@echo "  EMCC $<"
	@$(WASM_COMPILE) -c -o $@ $<

$(WASM)/embedded.o: $(BUILD)/embedded.c | $(WASM)/cc
	@$(WASM_COMPILE) -c -o $@ $<

# The options that are on are those of Debian's SQLite that a query can notice.
$(WASM)/sqlite3.o: | $(WEB_PACKAGES)
	@mkdir -p $(@D)
	@echo "  EMCC sqlite3.c"
	@$(EMCC) -Os -mbulk-memory -w -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL \
		-DSQLITE_DEFAULT_MEMSTATUS=0 -DSQLITE_ENABLE_MATH_FUNCTIONS -c -o $@ $(SQLITE)/sqlite3.c

.SECONDEXPANSION:
$(WASM)/pgasim.js: $$(WASM_OBJECTS) sim/web/engine/imports.js sim/web/engine/engine.mk
	@echo "  LD $(WASM)/pgasim.wasm"
	@$(EMCC) $(WASM_LINK_FLAGS) -o $@ $(WASM_OBJECTS)

$(SITE)/engine/pgasim.wasm: $(WASM)/pgasim.js sim/web/engine/asyncify.sh
	@mkdir -p $(@D)
	@echo "  ASYNCIFY $@"
	@sh sim/web/engine/asyncify.sh $(WASM)/pgasim.wasm $@ $(WASM_OBJECTS)

$(SITE)/engine/pgasim.js: $(WASM)/pgasim.js
	@install -Dm644 $< $@

$(SITE)/engine/graphviz.js: $(WEB_PACKAGES)
	@install -Dm644 $(NPM)/@viz-js/viz/dist/viz.js $@

$(SITE)/licences/engine.txt: sim/web/engine/licences.txt
	@install -Dm644 "$$(em-config EMSCRIPTEN_ROOT)/system/lib/libc/musl/COPYRIGHT" $(@D)/musl.txt
	@install -Dm644 $< $@

# So that Node takes the scripts for modules.
$(SITE)/engine/package.json:
	@mkdir -p $(@D) && echo '{"type": "module"}' >$@

$(ENGINE_SCRIPTS): $(SITE)/%: sim/web/%
	@install -Dm644 $< $@

-include $(call find,$(WASM),-name '*.d')
