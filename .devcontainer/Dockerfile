# The native build, for a Mac or Windows. docs/install.md says how to use it.
FROM debian:12

COPY packages.sh /tmp/
RUN apt-get -qq update && \
    apt-get -qq install --no-install-recommends ca-certificates gdb git less make sudo && \
    sh /tmp/packages.sh install build programs draw test

# `make test` and `make site` install what else they need through sudo.
RUN useradd --create-home --shell /bin/bash student && \
    echo 'student ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/student
USER student
