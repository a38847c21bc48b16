#!/bin/sh
# Installs a release of lodemap into LODEMAP_INSTALL_DIR, or else ~/.local/bin, and changes nothing else.
set -eu

fail() {
  echo "error: $1" >&2
  exit 2
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

target() {
  case "$(uname -s) $(uname -m)" in
    "Linux x86_64") echo x86_64-unknown-linux-gnu ;;
    "Linux aarch64" | "Linux arm64") echo aarch64-unknown-linux-gnu ;;
    "Darwin x86_64") echo x86_64-apple-darwin ;;
    "Darwin arm64") echo aarch64-apple-darwin ;;
    *) fail "there is no binary for $(uname -s) on $(uname -m); build lodemap from source" ;;
  esac
}

# Nothing runs until the last line, so a script that arrives cut short does no harm.
main() {
  release=${LODEMAP_DOWNLOAD_URL:-"@RELEASE_URL@"}
  folder=${LODEMAP_INSTALL_DIR:-$HOME/.local/bin}
  archive=lodemap-$(target).tar.gz
  mkdir -p "$folder"
  # Unpacking inside the folder lets a rename replace a lodemap that is running.
  scratch=$(mktemp -d "$folder/.lodemap-XXXXXX")
  trap 'rm -rf "$scratch"' EXIT

  for file in "$archive" "$archive.sha256"; do
    curl --fail --silent --show-error --location --retry 3 --output "$scratch/$file" "$release/$file" ||
      fail "cannot download $release/$file"
  done
  [ "$(sha256 <"$scratch/$archive")" = "$(cut -d ' ' -f 1 "$scratch/$archive.sha256")" ] ||
    fail "$archive does not match its checksum, so nothing was installed"
  tar -xzf "$scratch/$archive" -C "$scratch" lodemap
  version=$("$scratch/lodemap" --version) || fail "the binary does not run here; on Linux it needs glibc 2.35"
  mv -f "$scratch/lodemap" "$folder/lodemap"

  echo "Installed $version in $folder"
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add that folder to your PATH to run it." ;;
  esac
}

main
