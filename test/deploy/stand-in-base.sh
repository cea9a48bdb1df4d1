#!/bin/sh
# For a machine that reaches no image registry: makes an image like node:24-bookworm-slim, under that name, from Debian's
# packages and conda-forge's Node. It needs root, mmdebstrap, micromamba and Buildah.
set -eu

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

mmdebstrap --quiet --variant=apt bookworm "$root"
micromamba create --yes --quiet --override-channels --channel conda-forge --always-copy \
  --prefix "$root/opt/node" --relocate-prefix /opt/node nodejs=24
chroot "$root" useradd --uid 1000 --create-home node

container=$(buildah from scratch)
buildah add --quiet "$container" "$root" /
buildah config --env PATH=/opt/node/bin:/usr/sbin:/usr/bin "$container"
# npm must trust whichever mirror this machine trusts.
if [ -n "${NODE_EXTRA_CA_CERTS:-}" ]; then
  buildah copy --quiet "$container" "$NODE_EXTRA_CA_CERTS" /opt/node/extra-ca.crt
  buildah config --env NODE_EXTRA_CA_CERTS=/opt/node/extra-ca.crt "$container"
fi
buildah commit --quiet --rm "$container" docker.io/library/node:24-bookworm-slim
