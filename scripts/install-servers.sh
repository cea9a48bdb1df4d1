#!/bin/sh
# Installs the programs that Qiang's private servers need, if they are missing.
#
#   install-servers.sh [database] [mysql] [mysql-client] [mariadb] [redis] [redis-7.2.4] [wrk] [nginx] [docker-compose] [promtool] [etcd] [vitess] [stripe-mock]
#                      [helm] [kube-apiserver]
#   The default is: database redis
#
# "database" is content with either MySQL or MariaDB. micromamba and apt unpack into ./.servers, so
# they need no root and start no service. Homebrew installs into its own prefix and starts none either.
set -eu

servers=$PWD/.servers
PATH=$PATH:/usr/sbin:/usr/local/go/bin:$servers/bin

has() { command -v "$1" >/dev/null 2>&1; }
say() { echo "$*" >&2; }

# MariaDB may answer to the name mysqld too.
is_mysql() { "$1" --version 2>/dev/null | grep -qv MariaDB; }

is_present() {
  case $1 in
    database) [ -n "${QIANG_MYSQLD:-}" ] || has mysqld || has mariadbd ;;
    mysql) is_mysql mysqld || is_mysql "$servers/bin/mysqld" ;;
    mysql-client) is_mysql mysql && has mysqldump && has mysqlbinlog || [ -x "$servers/bin/mysqlbinlog" ] ;;
    mariadb) has mariadbd ;;
    redis) [ -n "${QIANG_REDIS_SERVER:-}" ] || has redis-server || has valkey-server ;;
    redis-7.2.4 | wrk | nginx | docker-compose | promtool | etcd | stripe-mock | helm | kube-apiserver) has "$1" ;;
    vitess) has vtgate && has vttablet && has vtctld && has vtctldclient && has vtorc ;;
    *) say "Unknown program \"$1\". Choose from: database, mysql, mysql-client, mariadb, redis, redis-7.2.4, wrk, nginx, docker-compose, promtool, etcd, vitess, stripe-mock, helm, kube-apiserver." && exit 2 ;;
  esac
}

# Puts a launcher for the program $1 into .servers/bin; $2 is a line of shell to run before it.
expose() {
  [ -x "$1" ] || { say "The package did not bring $1." && exit 1; }
  mkdir -p "$servers/bin"
  launcher=$servers/bin/$(basename "$1")
  printf '#!/bin/sh\nservers=$(cd "$(dirname "$0")/.." && pwd)\n%s\nexec "%s" "$@"\n' \
    "${2:-}" "$(relocatable "$1")" >"$launcher"
  chmod +x "$launcher"
}

relocatable() {
  case $1 in
    "$servers"/*) echo "\$servers${1#"$servers"}" ;;
    *) echo "$1" ;;
  esac
}

# from_conda PACKAGE PROGRAM
from_conda() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$servers/$2" "$1" >&2
  expose "$servers/$2/bin/$2"
}

# from_brew FORMULA PROGRAM...
from_brew() {
  brew install "$1" >&2
  prefix=$(brew --prefix "$1")
  shift
  for program; do expose "$prefix/bin/$program"; done
}

private_apt() {
  apt-get -qq -o Dir::State::Lists="$servers/apt/lists" -o Dir::Cache="$servers/apt" \
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@" >&2
}

# Unpacks the packages, and the libraries that this machine lacks for them, without running their scripts.
unpack_debs() {
  mkdir -p "$servers/apt/lists/partial" "$servers/apt/archives/partial"
  private_apt update
  private_apt install --yes --download-only --reinstall --no-install-recommends "$@"
  for deb in "$servers"/apt/archives/*.deb; do dpkg -x "$deb" "$servers/debian"; done
  rm -rf "$servers/apt"
}

expose_deb() {
  triplet=$(uname -m)-linux-gnu
  expose "$servers/debian/usr/$1" \
    "export LD_LIBRARY_PATH=\"\$servers/debian/usr/lib/$triplet:\$servers/debian/lib/$triplet\"; ${2:-}"
}

install_with_micromamba() {
  case $1 in
    database | mysql) from_conda mysql-server=8.4 mysqld ;;
    mysql-client) from_conda mysql-client=8.4 mysql && expose "$servers/mysql/bin/mysqldump" && expose "$servers/mysql/bin/mysqlbinlog" ;;
    redis) from_conda redis-server redis-server ;;
    redis-7.2.4)
      micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$servers/$1" redis-server=7.2.4 >&2
      mkdir -p "$servers/bin" && ln -sf "../$1/bin/redis-server" "$servers/bin/$1"
      ;;
    docker-compose | etcd) from_conda "$1" "$1" ;;
    helm) from_conda kubernetes-helm helm ;;
    kube-apiserver) from_conda kubernetes-server kube-apiserver ;;
    stripe-mock)
      micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$servers/go" go-nocgo >&2
      (PATH=$servers/go/bin:$PATH && install_with_go "$1")
      ;;
  esac
}

install_with_apt() {
  case $1 in
    database | mariadb)
      unpack_debs mariadb-server-core mariadb-client-core
      expose_deb sbin/mariadbd 'set -- "$@" --basedir="$servers/debian/usr"'
      # This script cannot take a base directory with a space in its path, so it gets a relative one.
      expose_deb bin/mariadb-install-db 'cd "$servers/debian/usr"; set -- "$@" --basedir=.'
      ;;
    redis)
      unpack_debs redis-server redis-tools
      expose_deb bin/redis-server
      ;;
    promtool)
      unpack_debs prometheus
      expose_deb bin/promtool
      ;;
    nginx)
      unpack_debs nginx
      expose_deb sbin/nginx
      ;;
    wrk)
      unpack_debs wrk
      expose_deb bin/wrk 'export LUA_PATH="$(echo "$servers"/debian/usr/share/luajit*)/?.lua;;"'
      ;;
  esac
}

install_with_brew() {
  case $1 in
    database | mysql) from_brew mysql@8.4 mysqld ;;
    mysql-client) from_brew mysql@8.4 mysql mysqldump mysqlbinlog ;;
    mariadb) from_brew mariadb@10.11 mariadbd mariadb-install-db ;;
    redis) from_brew redis redis-server ;;
    wrk | nginx | docker-compose | etcd) from_brew "$1" "$1" ;;
    promtool) from_brew prometheus promtool ;;
  esac
}

# `go install` refuses a version after a command's name, since Vitess's go.mod has an exclude. So a module of our own names it.
install_vitess() (
  mkdir -p "$servers/vitess" && cd "$servers/vitess"
  [ -f go.mod ] || go mod init servers
  go get vitess.io/vitess@v0.24.4
  for command in vtgate vttablet vtctld vtctldclient vtorc; do
    GOBIN=$servers/bin CGO_ENABLED=0 go install -mod=mod -ldflags='-s -w' "vitess.io/vitess/go/cmd/$command"
  done
) >&2

install_with_go() {
  case $1 in
    vitess) install_vitess ;;
    stripe-mock) GOBIN=$servers/bin CGO_ENABLED=0 go install github.com/stripe/stripe-mock@v0.203.0 >&2 ;;
  esac
}

# conda-forge has no MariaDB server or wrk, and Debian has no MySQL.
managers_for() {
  case $1 in
    mysql | mysql-client | docker-compose | etcd) echo micromamba brew ;;
    vitess) echo go ;;
    stripe-mock) echo go micromamba ;;
    redis-7.2.4 | helm | kube-apiserver) echo micromamba ;;
    mariadb | nginx | promtool | wrk) echo apt-get brew ;;
    *) echo micromamba apt-get brew ;;
  esac
}

install() {
  for manager in $(managers_for "$1"); do
    has "$manager" || continue
    say "No $1 program was found. Installing one with $manager, for $servers."
    "install_with_${manager%-get}" "$1"
    return
  done
  say "No $1 program was found, and nothing to install it with ($(managers_for "$1"))."
  say "Install it yourself and put it on the PATH."
  exit 1
}

[ $# -gt 0 ] || set -- database redis
for wanted; do is_present "$wanted" || install "$wanted"; done
