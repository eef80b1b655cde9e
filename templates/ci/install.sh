# shellcheck shell=bash
# The step of both CI files that installs the program in ~/exec-lead. `init` copies what follows.

(
  set -eu
  # Outside the checkout, so that none of its files has a say in a build.
  mkdir -p ~/exec-lead && cd ~/exec-lead
  version=@VERSION@
  release='@RELEASE@'
  release=${EXEC_LEAD_RELEASE:-$release}
  if test -n "${EXEC_LEAD_SOURCE-}"; then
    read -ra source <<<"$EXEC_LEAD_SOURCE"
    cargo install --locked --root . "${source[@]}" "git-exec-lead@$version"
  elif test -n "$release"; then
    archive=git-exec-lead-$(uname -m)-unknown-linux-gnu-v$version.tar.gz
    curl --fail --silent --show-error --location --remote-name-all "${release%/}/$archive"{,.sha256}
    sha256sum --check "$archive.sha256"
    tar --extract --gzip --strip-components=1 --file "$archive"
  else
    echo "Set the CI variable EXEC_LEAD_RELEASE or EXEC_LEAD_SOURCE to where git exec-lead $version is." >&2
    exit 1
  fi
)
