# Installing and packaging. The program carries its headers and lessons inside itself, so it works
# from anywhere; the copies installed here are for editors and for reading.

PREFIX ?= /usr/local
DESTDIR ?=
DEB_MAINTAINER ?= The pgasim project <root@localhost>

ROOT = $(DESTDIR)$(PREFIX)
MAN_PAGE := share/man/man1/pgasim.1
BASH_COMPLETION := share/bash-completion/completions/pgasim
ZSH_COMPLETION := share/zsh/site-functions/_pgasim
DIST := $(BUILD)/pgasim-$(VERSION).tar.gz
DIST_FILES = $(wildcard Makefile README.md .clang-format .clang-tidy .gitattributes .gitignore) \
	$(call find,.ci .devcontainer docs model scenarios sim tests traces viz,! -path '*/node_modules/*')

# $(call install_help,TOPIC,PATH) and $(call install_tree,FOLDER,PATH), with PATH below the prefix
install_help = $(BUILD)/pgasim help $(1) >$(BUILD)/$(1) && install -Dm644 $(BUILD)/$(1) "$(ROOT)/$(2)"
install_tree = find $(1) -type f ! -name '*.mk' ! -name '*.sh' | while read -r file; do \
	install -Dm644 "$$file" "$(ROOT)/$(2)/$${file\#$(1)/}" || exit; done

.PHONY: install uninstall dist deb

install: $(BUILD)/pgasim
	install -Dm755 $< "$(ROOT)/bin/pgasim"
	@$(call install_help,man,$(MAN_PAGE))
	@$(call install_help,bash-completion,$(BASH_COMPLETION))
	@$(call install_help,zsh-completion,$(ZSH_COMPLETION))
	@$(call install_tree,sim/program/include,include/pgasim)
	@$(call install_tree,scenarios,share/pgasim/scenarios)
	@$(call install_tree,docs,share/doc/pgasim/docs)
	@install -Dm644 README.md "$(ROOT)/share/doc/pgasim/README.md"

uninstall:
	rm -f "$(ROOT)/bin/pgasim" "$(ROOT)/$(MAN_PAGE)" "$(ROOT)/$(BASH_COMPLETION)" "$(ROOT)/$(ZSH_COMPLETION)"
	rm -rf "$(ROOT)/include/pgasim" "$(ROOT)/share/pgasim" "$(ROOT)/share/doc/pgasim"

dist:
	@mkdir -p $(BUILD)
	@tar -czf $(DIST) --owner=0 --group=0 --numeric-owner --transform 's,^,pgasim-$(VERSION)/,' $(DIST_FILES)
	@echo "Made $(DIST)"

deb: $(BUILD)/pgasim
	@$(PACKAGES) check deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	@sh sim/setup/deb.sh $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)' $(BUILD)
