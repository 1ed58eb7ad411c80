# Keeps the pages true; docs/refresh.sh says how. PAGES=docs/trace.md limits it to some of them.

PAGES ?= $(wildcard README.md) $(call find,docs,-name '*.md')

.PHONY: docs docs-check

docs: $(BUILD)/pgasim
	@bash docs/refresh.sh update $< $(PAGES)

docs-check: $(BUILD)/pgasim
	@bash docs/refresh.sh check $< $(PAGES)
