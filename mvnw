#!/bin/sh
# Runs the version of Maven that the build is tested with. The first run downloads it: from the repository at
# MVNW_REPOURL if that is set, and otherwise through any installed Maven, so that its mirrors and proxies apply.
set -eu

version=3.8.7
sha512=21c2be0a180a326353e8f6d12289f74bc7cd53080305f05358936f3a1b6dd4d91203f4cc799e81761cf5c53c5bbe9dcc13bdb27ec8f57ecf21b2f9ceec3c8d27

cache=$HOME/.m2/wrapper/skipcast
name=apache-maven-$version
archive=$name-bin.tar.gz

fail() {
  echo "mvnw: $1" >&2
  exit 1
}

download() {
  if [ -n "${MVNW_REPOURL:-}" ]; then
    curl -fsSL -o "$archive" "${MVNW_REPOURL%/}/org/apache/maven/apache-maven/$version/$archive" ||
      fail "cannot download $archive from MVNW_REPOURL"
  elif command -v mvn >/dev/null; then
    mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy -DoutputDirectory=. \
      -Dartifact="org.apache.maven:apache-maven:$version:tar.gz:bin" </dev/null >&2 ||
      fail "the installed Maven cannot download $archive; check its settings, or set MVNW_REPOURL"
  else
    fail "install any Maven from 3.6.3 on, or set MVNW_REPOURL to the URL of a Maven repository"
  fi
}

# macOS has no sha512sum.
checksum() {
  if command -v sha512sum >/dev/null; then sha512sum; else shasum -a 512; fi | cut -d ' ' -f 1
}

# The folder appears by one rename, so a run that is cut off, or two at once, leave it whole or absent.
unpack() (
  mkdir -p "$cache"
  work=$(mktemp -d "$cache/download.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  cd "$work"
  download
  [ "$(checksum <"$archive")" = "$sha512" ] || fail "$archive does not have the pinned checksum, so it is not used"
  tar -xzf "$archive"
  [ -d "../$name" ] || mv "$name" .. || [ -d "../$name" ]
)

if [ ! -x "$cache/$name/bin/mvn" ]; then
  unpack
fi
exec "$cache/$name/bin/mvn" "$@"
