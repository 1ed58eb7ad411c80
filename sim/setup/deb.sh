#!/bin/sh
# Makes a Debian package of what `make install` put into WORK/root.
#
#     deb.sh WORK VERSION MAINTAINER OUTPUT-FOLDER
set -eu
umask 022

output=$(realpath "$4")
cd "$1"
architecture=$(dpkg --print-architecture)

strip --strip-unneeded root/usr/bin/pgasim
gzip -9n root/usr/share/man/man1/pgasim.1
mv root/usr/share/zsh/site-functions root/usr/share/zsh/vendor-completions

# dpkg-shlibdeps insists on a source package around it.
mkdir -p debian root/DEBIAN
echo 'Source: pgasim' >debian/control
libraries=$(dpkg-shlibdeps -O root/usr/bin/pgasim)

cat >root/DEBIAN/control <<CONTROL
Package: pgasim
Version: $2
Architecture: $architecture
Maintainer: $3
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: ${libraries#shlibs:Depends=}
Recommends: gcc, libc6-dev, graphviz, fonts-liberation
Suggests: sqlite3
Section: education
Priority: optional
Description: simulator of an OpenSHMEM runtime and its key exchange
 pgasim runs a whole OpenSHMEM job in one process, on virtual time. It draws
 and explains what happened, finds races and deadlocks, and searches every
 order in which a protocol's messages can arrive.
CONTROL
chmod -R go=u-w root
dpkg-deb --root-owner-group --build root "$output/pgasim_$2_$architecture.deb"
