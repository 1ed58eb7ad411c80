# The playground. Each folder here has its own rules, and adds what it makes to `site-files`.

SITE := $(BUILD)/site
PORT ?= 8000
WEB_PACKAGES := sim/web/node_modules/.installed

.PHONY: site site-files serve browser-tools test-site

site:
	@$(PACKAGES) install $(NEEDED) draw site
	+@$(SUBMAKE) site-offline
	@echo "The playground is in $(SITE). Any web host can serve it, and so can \`make serve\`."

serve: site
	@node sim/web/serve.js $(SITE) $(PORT)

$(WEB_PACKAGES): sim/web/package-lock.json
	@sh sim/setup/node-modules.sh sim/web
	@touch $@

browser-tools:
	@$(PACKAGES) install browsers
	@sh .ci/node-modules.sh

test-site: site
	+@$(SUBMAKE) all browser-tools
	@echo "== the playground"
	@SITE=$(abspath $(SITE)) PGASIM=$(abspath $(BUILD)/pgasim) \
		node --test --test-concurrency=1 --test-reporter=spec tests/site/*.test.mjs

include sim/web/engine/engine.mk
include $(filter-out sim/web/engine/%,$(wildcard sim/web/*/*.mk))
