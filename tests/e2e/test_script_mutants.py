"""Generated mutants for JavaScript, TypeScript and Java, listed without running a test."""

import json
import subprocess

import pytest
from harness import need

NPM = {"package.json": '{"scripts": {"test": "node --test"}}'}
CLASSES = {
    "off-by-one",
    "missing-validation",
    "wrong-default",
    "negated-condition",
    "arithmetic",
    "logic",
    "constant",
    "removed-call",
    "return-value",
    "emptied-body",
}
# Without semicolons, where a mutant could join two statements.
SCRIPT = """
    function page(items, size = 10) {
      if (size < 1 || !items) throw new RangeError(`bad size ${size}`)
      let count = -0.5
      check(items)
      for (const item of items.filter((each) => each.shown)) {
        if (item.last) break
        count += item.size * 2
        count++
      }
      return { count, name: 'é'.trim(), rest: items.slice(size).length }
    }
"""
JAVA = """
    class Pages {
        void check(int size) { if (size < 1 || size > most()) throw new Error("bad"); log(size); }
        int count(Map<String, Integer> sizes) { return sizes.getOrDefault("a", 10) * 2; }
    }
"""


def listed(project):
    return project.json("mutants")["mutants"]


@pytest.mark.parametrize("name", ["a.js", "a.mjs", "a.ts", "a.tsx", "A.java"])
def test_every_defect_class_is_made(project, name):
    java = name.endswith(".java")
    project.write({name: JAVA if java else SCRIPT, **({"pom.xml": "<project/>"} if java else NPM)})
    assert {mutant["class"] for mutant in listed(project)} == CLASSES


def test_every_javascript_mutant_parses(project):
    need("node")
    source = (project.write({"a.js": SCRIPT, **NPM}).root / "a.js").read_bytes()
    edits = [mutant["edits"][0] for mutant in listed(project)]
    texts = [source[: e["start"]].decode() + e["text"] + source[e["end"] :].decode() for e in edits]
    check = "JSON.parse(require('fs').readFileSync(0, 'utf8')).forEach((text) => Function(text))"
    subprocess.run(["node", "-e", check], input=json.dumps(texts), text=True, check=True)


def test_types_tests_and_build_output_are_left_alone(project):
    code = "export const n = 1 + 2;\n"
    project.write(
        {
            **NPM,
            "src/types.ts": """
                import type { A } from "./a";
                export * from "./b";
                export type Mode = "fast" | 1;
                export interface Page { size: 10; kind: `a${string}` }
                declare const LIMIT = 5;
                export let mode: "a" | true, pages: Array<-1>;
            """,
            "src/view.tsx": "export const View = ({ n }: { n: 1 }) => <b>{n > 2}</b>;",
            "src/view.test.tsx": code,
            "src/__tests__/helper.js": code,
            "src/index.d.ts": code,
            "dist/index.js": code,
            "lib/index.js": code + "//# sourceMappingURL=index.js.map\n",
            "bundle.min.js": code,
            "vite.config.ts": code,
            "node_modules/other/index.js": code,
        }
    )
    edits = [mutant["edits"][0] for mutant in listed(project)]
    assert {edit["file"] for edit in edits} == {"src/view.tsx"}
    assert {edit["text"] for edit in edits} == {"null", ">=", "<=", "3"}


def test_java_annotations_tests_and_build_output_are_left_alone(project):
    project.write(
        {
            "pom.xml": "<project/>",
            "src/main/java/shop/target/A.java": "@Size(max = 3) class A { int n = 7; }",
            "src/test/java/Helper.java": "class Helper { int n = 1; }",
            "target/generated-sources/B.java": "class B { int n = 1; }",
        }
    )
    assert [mutant["edits"][0]["text"] for mutant in listed(project)] == ["8"]
