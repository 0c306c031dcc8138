# shellcheck shell=bash
# Where an unpacked tarball has its parts. The caller sets home.

# A class archive needs the same order at every start, which neither lib/* nor a locale promises.
join_jars() {
  local LC_ALL=C IFS=:
  local jars=("${home:?}"/lib/*.jar)
  class_path=${jars[*]}
}

join_jars
archives=$home/cache

# shellcheck source-path=SCRIPTDIR source=launch.sh
source "$home/libexec/launch.sh"
