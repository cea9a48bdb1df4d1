#!/bin/sh
# Makes sure that the browser tests have a Chromium. Installing one takes root, so others are told how.
set -eu

for browser in "${QIANG_CHROMIUM:-chromium}" chromium-browser google-chrome; do
  if command -v "$browser" >/dev/null; then exit 0; fi
done

if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
  echo 'No browser was found. Install one (sudo apt-get install chromium), or set QIANG_CHROMIUM to its path.' >&2
  exit 1
fi

echo 'No browser was found. Installing Chromium with apt-get.' >&2
apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends chromium >/dev/null
