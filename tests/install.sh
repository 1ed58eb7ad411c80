#!/bin/sh
# Installs a clone of the last commit in both ways, deletes the clone, and then uses each copy as a
# user who is not root. The package is unpacked into a folder, so the system stays as it is.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
unset MAKEFLAGS BUILD SANITIZE

as_user() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
    else
        "$@"
    fi
}

git -c advice.detachedHead=false clone -q "file://$PWD" "$work/clone"
cd "$work/clone"
make -s -j"$(nproc)" CFLAGS=-O0 install deb dist PREFIX="$work/by make" >/dev/null
dpkg-deb --extract build/pgasim_*.deb "$work/by deb"

echo "the archive holds every file of the commit"
tar -tzf build/pgasim-*.tar.gz | cut -d/ -f2- | sort >"$work/archived"
git ls-files | sort | diff - "$work/archived"

echo "uninstall removes what install made"
make -s install DESTDIR="$work/staged" >/dev/null
test -x "$work/staged/usr/local/bin/pgasim"
make -s uninstall DESTDIR="$work/staged"
test -z "$(find "$work/staged" -type f)"

cd "$work"
rm -rf clone
for prefix in "$work/by make" "$work/by deb/usr"; do
    echo "the copy in '${prefix#"$work"/}' runs a lesson and a C program"
    ls "$prefix"/share/man/man1/pgasim.1* "$prefix/share/bash-completion/completions/pgasim" \
        "$prefix/include/pgasim/shmem.h" >/dev/null
    home=$(mktemp -d "$work/home.XXXXXX")
    chmod 777 "$home"
    cd "$home"
    cp "$prefix/share/pgasim/scenarios/programs/hello.c" .
    as_user env HOME="$home" PATH="$prefix/bin:/usr/bin:/bin" sh -eu >log 2>&1 <<'SESSION' ||
pgasim lessons 1
pgasim run ./*.scn -o lesson.db
pgasim viz lesson.db -o lesson.svg
grep -q '<svg' lesson.svg
pgasim run hello.c --pes 4 >hello.txt
test "$(wc -l <hello.txt)" -eq 4
pgasim lessons C8 work-queue
pgasim run hot-spots.c
pgasim test work-queue/check.scn --where pes=1
SESSION
        { cat log && exit 1; }
done
