/* Maven with JUnit. */
#include "runners/jvm/jvm.h"
#include "runners/jvm/maven.h"
#include "runners/jvm/surefire.h"

static const struct build_tool maven = {
    .kind = PROJECT_MAVEN,
    .files = "pom.xml|maven.config",
    .output = "target",
    .describe = maven_describe,
    .gate = surefire_gate,
};

const struct runner runner_maven = {
    .name = "maven", .tool = &maven, .precedence = 16, JVM_RUNNER
};
