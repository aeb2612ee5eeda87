#!/bin/sh
# Runs a command in a network namespace that has only loopback, as the same user.
# Exits 125 where no such namespace can be made. The caller chooses the environment.
set -eu

bring_loopback_up() {
  ip link set lo up 2>/dev/null && return
  # SIOCSIFFLAGS with IFF_UP, for a machine without iproute2: git depends on perl.
  perl -e 'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $request = pack("a16 s x22", "lo", 1)) or die "lo: $!\n"'
}

if [ "${1-}" = --inside ]; then
  shift
  bring_loopback_up || exit 125
  # An ordinary user held capabilities only for that step. With them, tests could ignore file permissions.
  if [ "$(id -u)" != 0 ] && command -v setpriv >/dev/null; then
    exec setpriv --inh-caps=-all --ambient-caps=-all "$@"
  fi
  exec "$@"
fi

# The first needs CAP_SYS_ADMIN; the second, unprivileged user namespaces.
for flags in '--net' '--net --map-current-user --keep-caps'; do
  # shellcheck disable=SC2086 # the flags are split on purpose
  if unshare $flags true 2>/dev/null; then
    exec unshare $flags sh "$0" --inside "$@"
  fi
done
echo 'unshare is missing, or may not make a network namespace here' >&2
exit 125
