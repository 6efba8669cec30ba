# Sourced by the other scripts, and by the archive's launcher. Sets JAVA_HOME to a JDK 25 or later, or says how to get one.

is_jdk_25() {
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  local line
  while IFS= read -r line; do
    [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] && { [ "${BASH_REMATCH[1]}" -ge 25 ]; return; }
  done <"$1/release"
  return 1
}

find_jdk() {
  local home javac
  is_jdk_25 "${JAVA_HOME:-}" && return
  javac=$(command -v javac) && javac=$(readlink -f "$javac")
  for home in "${javac%/bin/javac}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home "${HOME:-}"/Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    is_jdk_25 "$home" && JAVA_HOME=$home && return
  done
  echo "kneecap: no JDK 25 or later was found. Install one (https://adoptium.net, or 'sdk install java 25-tem')," >&2
  echo "or set JAVA_HOME to the one you have." >&2
  return 1
}

find_jdk || exit 1
export JAVA_HOME

# launch JAR CLASS_DATA_PREFIX ARGUMENT...
# A class-data archive halves start-up. It holds what its first run loaded, so each command has its own.
# The JVM would log its notices about it to standard output.
launch() {
  local jar=$1 class_data=$2-help.jsa
  [[ ${3:-} =~ ^(run|analyze|benchmark|compare|calibrate|plan)$ && " $* " != *" --help "* ]] && class_data=$2-$3.jsa
  # A usual analysis is over before the optimising compiler pays for itself.
  local compiler=4
  [ "${3:-}" = analyze ] && compiler=1
  shift 2
  # shellcheck disable=SC2086
  exec "$JAVA_HOME/bin/java" -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile="$class_data" -Xlog:disable \
    -XX:TieredStopAtLevel=$compiler --sun-misc-unsafe-memory-access=allow ${KNEECAP_JAVA_OPTS:-} -jar "$jar" "$@"
}
