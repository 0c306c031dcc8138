# shellcheck shell=bash
# How Java is started, for both ./freshet and the tarball's bin/freshet. The caller sets class_path,
# and archives, the folder of the class archives.
: "${class_path=}" "${archives:?}"

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
  exit 1
}

resolve() {
  local path=$1 link
  while [[ -L $path ]]; do
    link=$(readlink "$path")
    [[ $link == /* ]] && path=$link || path=${path%/*}/$link
  done
  echo "$path"
}

# Asking Java costs a start of it, so that is left for a wrapper, which has no release file.
find_version() {
  local program release text pattern='(JAVA_VERSION=|version )"([0-9]+)([^"]*)"'
  program=$(command -v "$java") ||
    fail "$java was not found" "Install Java 17 or later, and put it on the PATH or in JAVA_HOME."
  program=$(resolve "$program")
  release=${program%/*}/../release
  if [[ -r $release ]]; then text=$(<"$release"); else text=$("$java" -version 2>&1 || true); fi
  [[ $text =~ $pattern ]] || fail "$java does not tell its version" "Set JAVA_HOME to Java 17 or later."
  feature=${BASH_REMATCH[2]}
  version=$feature${BASH_REMATCH[3]}
  ((feature >= 17)) || fail "$java is Java $version" "Set JAVA_HOME to Java 17 or later."
}

find_version
archive=$archives/classes-$version.jsa

# Java's own warnings would go to standard output, among the JSON. An unfit archive needs none.
options=(-Xmx1g -XX:+UseParallelGC -XX:+ExitOnOutOfMemoryError -Dfile.encoding=UTF-8
  -Xlog:disable '-Xlog:all=warning,cds*=off:stderr')
# RocksDB and the drivers load native code, and some libraries use sun.misc.Unsafe.
((feature < 24)) || options+=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
((feature < 25)) || options+=('-Xlog:aot*=off:stderr')

# Kafka has so much lukewarm code that optimizing all of it would take a core for minutes.
pipeline_options=(-XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=20000
  -XX:Tier4CompileThreshold=200000 -XX:Tier4BackEdgeThreshold=400000)

# A short command ends before the optimizing compiler pays.
command_options=(-XX:TieredStopAtLevel=1)

# A start loads some 16,000 classes, which is most of the time that a recovery takes. So a short
# demo leaves them in an archive, which appears whole or not at all. Java does without one that is
# missing or out of date. The demo gets none of the user's settings.
archive_classes() (
  echo "Running a demo once, so that later starts are quicker." >&2
  unset "${!FRESHET_@}"
  draft=$archive.$$
  trap 'rm -f "$draft"' EXIT
  "$java" "${options[@]}" "${command_options[@]}" -XX:ArchiveClassesAtExit="$draft" -cp "$class_path" \
    io.freshet.app.Main demo --seconds 1 --http 127.0.0.1:0 --config /dev/null >"$archive.log" 2>&1 </dev/null &&
    mv -f "$draft" "$archive"
)

# FRESHET_JAVA_OPTS comes last, and so wins.
launch() {
  local extra
  [[ ! -r $archive ]] || options+=(-XX:SharedArchiveFile="$archive")
  case ${1:-} in
    run | demo) options+=("${pipeline_options[@]}") ;;
    *) options+=("${command_options[@]}") ;;
  esac
  read -ra extra <<<"${FRESHET_JAVA_OPTS:-}"
  exec "$java" "${options[@]}" ${extra[@]+"${extra[@]}"} \
    -cp "$class_path${FRESHET_CLASSPATH:+:$FRESHET_CLASSPATH}" io.freshet.app.Main "$@"
}
