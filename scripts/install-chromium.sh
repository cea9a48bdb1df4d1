#!/bin/sh
# Makes sure that the browser tests have a Chromium. Installing one takes root, so others are told how.
set -eu

has() { command -v "$1" >/dev/null; }

if has "${QIANG_CHROMIUM:-chromium-headless-shell}"; then exit 0; fi

# The headless shell needs much less CPU than a whole browser, but not every distribution has it.
if [ "$(id -u)" = 0 ] && has apt-get; then
  echo 'Installing Chromium with apt-get.' >&2
  export DEBIAN_FRONTEND=noninteractive
  install() { apt-get -qq install --yes --no-install-recommends "$1" >/dev/null; }
  if apt-get -qq update && { install chromium-headless-shell || install chromium; }; then exit 0; fi
fi

if has chromium || has chromium-browser || has google-chrome; then exit 0; fi
echo 'No browser was found. Install one (sudo apt-get install chromium), or set QIANG_CHROMIUM to its path.' >&2
exit 1
