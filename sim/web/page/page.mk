# The page, with the course as its content. The service worker lists all other files, so `site` makes it last.

PAGE_INPUTS := $(call find,sim/web/page docs scenarios) $(call find,model,-name '*.[ch]') sim/web/engine/engine.js

.PHONY: site-offline screenshot

$(SITE)/index.html: $(PAGE_INPUTS) $(ENGINE_FILES) $(WEB_PACKAGES)
	@echo "  PAGE $@"
	@node sim/web/page/build/build.js page $(SITE)

site-files: $(SITE)/index.html

site-offline: site-files
	@node sim/web/page/build/build.js offline $(SITE)

screenshot: site browser-tools
	@SITE=$(abspath $(SITE)) node tests/site/screenshot.mjs docs/pictures/playground.png
