#!/bin/bash
# Runs the commands printed in Markdown pages, and updates or checks what the pages quote.
#
#     refresh.sh update|check PGASIM PAGE...      (from the top of the tree)
#
# Each page gets a fresh folder that looks like the checkout, with pgasim on the PATH.
#
#   ```console            Each "$ command" is run, and its output replaces the lines below it.
#                         A backslash continues a command. Exit statuses 0 and 1 are accepted.
#   ```console max=N      Quotes only the first N lines of each output.
#   ```console quiet      Quotes nothing, for output that depends on the machine.
#   ```console error      Accepts exit statuses 2 and 3 as well.
#   ```console fails      Each command must give status 1. In docs/course/, any other must give 0.
#   ```LANG file=PATH     The block's text is that file's.
#     ... until=WORD      It stops before the first paragraph with a line that starts with WORD.
#   ```LANG save=NAME     The block's text is saved as NAME, for later commands.
#   ![...](DIR/NAME.svg)  Is what a command of the page drew with "-o NAME.svg", if one did.
#   [`name()`](FILE)      FILE must define that function. Every other relative link must exist.
#
# A picture records the checksum of its DOT source, and only that is compared. So neither the
# version of Graphviz nor the installed fonts can make it stale.
set -uo pipefail
export LC_ALL=C

if [[ $# -lt 2 || ($1 != update && $1 != check) ]]; then
    echo "usage: $0 update|check PGASIM PAGE..." >&2
    exit 2
fi
mode=$1
program=$(realpath "$2")
shift 2

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
sandbox=$work/pgasim
failed=0

complain() {
    echo "$page: $1" >&2
    failed=1
}

make_sandbox() {
    rm -rf "$sandbox"
    mkdir -p "$sandbox/build"
    ln -s "$program" "$sandbox/build/pgasim"
    for folder in scenarios model traces tests docs/examples; do
        if [[ -d $folder ]]; then cp -R --parents "$folder" "$sandbox/"; fi
    done
}

in_sandbox() {
    (cd "$sandbox" && PATH=$sandbox/build:$PATH NO_COLOR=1 sh -c "$1") </dev/null
}

# A student who follows a lesson must meet no failure but those that it is about.
is_accepted() {
    case "$page:$2" in
    *" error "*) [[ $1 -le 3 ]] ;;
    *" fails "*) [[ $1 -eq 1 ]] ;;
    *docs/course/*) [[ $1 -eq 0 ]] ;;
    *) [[ $1 -le 1 ]] ;;
    esac
}

# Prints a command and its output, as the block's options ask.
run_command() {
    local command=$1 options=" $2 " status=0 limit=1000
    in_sandbox "$command" >"$work/output" 2>&1 || status=$?
    if ! is_accepted "$status" "$options"; then
        complain "exit status $status from: $command"$'\n'"$(head -n 5 "$work/output")"
    fi
    if [[ $command =~ -o\ ([[:alnum:]_-]+)\.svg ]]; then
        local name=${BASH_REMATCH[1]}
        in_sandbox "${command/-o $name.svg/-o $name.dot}" >/dev/null 2>&1
    fi

    printf '$ %s\n' "$command"
    if [[ $options == *" quiet "* ]]; then return; fi
    if [[ $options =~ \ max=([0-9]+) ]]; then limit=${BASH_REMATCH[1]}; fi
    awk -v limit="$limit" 'NR > limit { print "..."; exit } { sub(/[ \t]+$/, ""); print }' \
        "$work/output"
}

run_console_block() {
    local line command=
    while IFS= read -r line; do
        if [[ -n $command ]]; then
            command+=$'\n'$line
        elif [[ $line == '$ '* ]]; then
            command=${line#'$ '}
        fi
        if [[ -n $command && $command != *\\ ]]; then
            run_command "$command" "$1"
            command=
        fi
    done <"$work/block"
}

quote_file() {
    if [[ ! -f $sandbox/$1 ]]; then
        complain "cannot quote $1"
    elif [[ $2 =~ \ until=([^ ]+) ]]; then
        awk -v RS= -v word="${BASH_REMATCH[1]}" \
            'index("\n" $0, "\n" word) { exit } { print (NR > 1 ? "\n" : "") $0 }' "$sandbox/$1"
    else
        cat "$sandbox/$1"
    fi
}

print_block() {
    local options=$1
    if [[ $options == console* ]]; then
        run_console_block "$options"
    elif [[ $options =~ \ file=([^ ]+) ]]; then
        quote_file "${BASH_REMATCH[1]}" "$options"
    else
        if [[ $options =~ \ save=([^ ]+) ]]; then cp "$work/block" "$sandbox/${BASH_REMATCH[1]}"; fi
        cat "$work/block"
    fi
}

# Prints the page as it should be, and leaves what is outside its blocks in $work/prose.
print_page() {
    local line options
    : >"$work/prose"
    while IFS= read -r line || [[ -n $line ]]; do
        printf '%s\n' "$line"
        if [[ $line != '```'* ]]; then
            printf '%s\n' "$line" >>"$work/prose"
            continue
        fi
        options=${line#'```'}
        while IFS= read -r line && [[ $line != '```' ]]; do printf '%s\n' "$line"; done >"$work/block"
        print_block "$options"
        echo '```'
    done <"$page"
}

refresh_text() {
    print_page >"$work/page"
    if cmp -s "$work/page" "$page"; then return; fi
    if [[ $mode == update ]]; then
        cp "$work/page" "$page" && echo "  updated $page"
    else
        diff -u "$page" "$work/page" | tail -n +3 >&2
        complain "the quoted text is stale; run 'make docs'"
    fi
}

refresh_picture() {
    local picture=$1 drawn stamp
    drawn=$sandbox/$(basename "$picture" .svg)
    if [[ ! -f $drawn.svg || ! -f $drawn.dot ]]; then return; fi
    stamp="<!-- DOT source: $(cksum <"$drawn.dot") -->"
    if [[ -f $picture ]] && grep -qF -- "$stamp" "$picture"; then return; fi
    if [[ $mode == update ]]; then
        mkdir -p "$(dirname "$picture")"
        { sed -n '/^<svg/,$p' "$drawn.svg" | grep -v -e '^<!--.*-->$' -e '^<title>.*</title>$'; echo "$stamp"; } >"$picture"
        echo "  updated $picture"
    else
        complain "$picture is stale; run 'make docs'"
    fi
}

refresh_links() {
    local link text target
    while IFS= read -r link; do
        text=${link%%']('*}
        target=${link#*']('}
        target=${target%%[#)]*}
        if [[ -z $target || $target == *:* ]]; then continue; fi
        target=$(dirname "$page")/$target
        if [[ $target == *.svg ]]; then refresh_picture "$target"; fi
        if [[ ! -e $target ]]; then
            complain "$link leads nowhere"
        elif [[ $text =~ ^\[\`([[:alnum:]_]+)\(\)\`$ ]]; then
            grep -qE "^([[:alpha:]_].*[ *])?${BASH_REMATCH[1]}\(" "$target" ||
                complain "$target does not define ${BASH_REMATCH[1]}"
        fi
    done < <(grep -oE '\[[^][]+\]\([^() ]+\)' "$work/prose")
}

for page in "$@"; do
    make_sandbox
    refresh_text
    refresh_links
done
exit "$failed"
