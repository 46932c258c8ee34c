#!/usr/bin/env bash
# Build static binaries for Linux and macOS, with their checksums, in dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p dist
for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64; do
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -ldflags='-s -w' -o "dist/idio-${target/\//-}" .
done
(cd dist && shasum -a 256 idio-* | tee SHA256SUMS)
