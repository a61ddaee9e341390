# shellcheck shell=bash
# A JDK, Maven and Gradle, for the tests of Java. The last two fetch JUnit as the tests run.

need_program javac default-jdk-headless
need_program mvn maven

# Debian's Gradle is too old for JUnit 5. This one runs on the JDK above.
if [ ! -x build/gradle/bin/gradle ] && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --no-deps --prefix "$PWD/build/gradle" --channel conda-forge \
        gradle=9.3.1 >&2
elif [ ! -x build/gradle/bin/gradle ] && ! command -v gradle >/dev/null; then
    echo "error: the tests of Java need Gradle 8 or later on PATH, or micromamba to fetch it" >&2
    exit 2
fi
