# shellcheck shell=bash
# A JDK and Maven, for tests/e2e/test_java.py. Maven fetches JUnit and its plugins as the tests run.

need_program javac default-jdk-headless
need_program mvn maven
