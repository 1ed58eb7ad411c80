#!/bin/sh
# Sees to the system packages of some groups: build, programs, draw, test, bench, deb, site, browsers, ci, arm64.
#
#     packages.sh check GROUP...      only says what is missing, and how to get it
#     packages.sh install GROUP...    on Debian and Ubuntu, also gets it (unless NO_INSTALL is set)
set -eu

# group, how to tell that it is there, and its name on Debian, Fedora and Arch (arm64 needs Debian)
table() {
    cat <<TABLE
build command:${CC%% *} gcc gcc gcc
build header:stdio.h libc6-dev glibc-devel glibc
build header:uv.h libuv1-dev libuv-devel libuv
build header:sqlite3.h libsqlite3-dev sqlite-devel sqlite
programs header:elfutils/libdw.h libdw-dev elfutils-devel libelf
draw command:dot graphviz graphviz graphviz
draw font:Liberation fonts-liberation liberation-sans-fonts ttf-liberation
test header:cmocka.h libcmocka-dev libcmocka-devel cmocka
deb command:dpkg-shlibdeps dpkg-dev dpkg-dev dpkg
bench command:pkg-config pkg-config pkgconf pkgconf
bench file:/usr/bin/time time time time
bench command:smpicc libsimgrid-dev simgrid-devel simgrid
bench command:spin spin spin spin
bench command:oshrun openmpi-bin openmpi openmpi
bench module:ompi libopenmpi-dev openmpi-devel openmpi
site command:emcc emscripten emscripten emscripten
site command:wasm-opt binaryen binaryen binaryen
site command:node nodejs nodejs nodejs
site command:npm npm npm npm
browsers command:chromium chromium chromium chromium
browsers command:firefox-esr firefox-esr firefox firefox
ci command:git git git git
ci command:clang clang clang clang
ci runtime:fuzzer libclang-rt-dev compiler-rt compiler-rt
ci command:clang-format clang-format clang-tools-extra clang
ci command:clang-tidy clang-tidy clang-tools-extra clang
ci command:shellcheck shellcheck ShellCheck shellcheck
ci command:chromium chromium chromium chromium
ci command:chromium-headless-shell chromium-headless-shell
ci command:node nodejs nodejs nodejs
ci command:npm npm npm npm
arm64 command:aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
arm64 command:qemu-aarch64 qemu-user
arm64 file:/usr/aarch64-linux-gnu/include/stdio.h libc6-dev-arm64-cross
arm64 file:/usr/lib/aarch64-linux-gnu/libuv.so libuv1-dev:arm64
arm64 file:/usr/lib/aarch64-linux-gnu/libsqlite3.so libsqlite3-dev:arm64
arm64 file:/usr/lib/aarch64-linux-gnu/libdw.so libdw-dev:arm64
TABLE
}

has_command() {
    command -v "$1" >/dev/null 2>&1
}

# CC and CPPFLAGS are lists of words, as they are to make.
# shellcheck disable=SC2086
is_present() {
    case $1 in
    command:*) has_command "${1#*:}" ;;
    header:*) echo "#include <${1#*:}>" | $CC ${CPPFLAGS-} -E -x c - >/dev/null 2>&1 ;;
    module:*) pkg-config --exists "${1#*:}" 2>/dev/null ;;
    file:*) [ -e "${1#*:}" ] ;;
    font:*) find /usr/share/fonts -name "${1#*:}*" 2>/dev/null | grep -q . ;;
    runtime:*) has_command clang &&
        find "$(clang -print-resource-dir)/" -name "libclang_rt.${1#*:}*" | grep -q . ;;
    esac
}

# With "needed", leaves out fonts: without them a picture is only less pretty.
list_missing() {
    table | while read -r group probe debian fedora arch; do
        case " $groups " in *" $group "*) ;; *) continue ;; esac
        case $1:$probe in needed:font:*) continue ;; esac
        is_present "$probe" && continue
        case $manager in
        dnf) printf ' %s' "${fedora:-$debian}" ;;
        pacman) printf ' %s' "${arch:-$debian}" ;;
        *) printf ' %s' "$debian" ;;
        esac
    done
}

# shellcheck disable=SC2086
install_missing() {
    echo "Installing missing system packages:$1 (NO_INSTALL=1 prevents this)"
    sudo=
    if [ "$(id -u)" -ne 0 ]; then
        has_command sudo || return 1
        sudo=sudo
    fi
    case $1 in *:arm64*) $sudo dpkg --add-architecture arm64 ;; esac
    $sudo apt-get -qq update || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $1
}

mode=$1
shift
groups=$*
CC=${CC:-cc}
manager=unknown
for candidate in pacman dnf apt-get; do
    if has_command $candidate; then manager=$candidate; fi
done

missing=$(list_missing all)
[ -n "$missing" ] || exit 0
if [ "$mode" = install ] && [ $manager = apt-get ] && [ "${NO_INSTALL:-0}" = 0 ]; then
    install_missing "$missing" || true
fi

missing=$(list_missing needed)
[ -n "$missing" ] || exit 0
echo "Some system packages are missing. To install them:" >&2
case $missing in *:arm64*) echo "    sudo dpkg --add-architecture arm64 && sudo apt-get update" >&2 ;; esac
case $manager in
apt-get) echo "    sudo apt-get install$missing" ;;
dnf) echo "    sudo dnf install$missing" ;;
pacman) echo "    sudo pacman -S$missing" ;;
*) echo "    use your system's equivalent of: apt-get install$missing" ;;
esac >&2
exit 1
