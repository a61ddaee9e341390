"""The maven and gradle runners, on the real tools and JUnit."""

import json
import re

import jvm_traps
import pytest
from harness import REPOSITORY

CART = "src/main/java/shop/Cart.java"
QUICK = "--repeats", "2"
JUNIT_4 = "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>"


def edit(path, *changes):
    text = path.read_text()
    for old, new in changes:
        text = re.sub(old, new, text, flags=re.S)
    path.write_text(text)


def move_to_junit_4(project):
    """JUnit 4 has no overloaded tests, so the second twin moves to the other class."""
    edit(project.root / "pom.xml", ("<groupId>org.junit.*?</version>", JUNIT_4))
    twin = "@Test public void twin() { assertEquals(4, Cart.total(4) - Cart.total()); }"
    tests = project.root / "src/test/java/shop"
    edit(tests / "CartTest.java", (r"@ParameterizedTest.*", "}"))
    project.write(
        {
            "src/test/java/shop/OtherTest.java": "package shop; import org.junit.Test; "
            f"import static org.junit.Assert.*; public class OtherTest {{ {twin} }}"
        }
    )
    for path in tests.iterdir():
        edit(
            path,
            (r"[^\n]*(DisplayName|jupiter\.params)[^\n]*\n", ""),
            (r"jupiter\.api\.", ""),
            ("Assertions", "Assert"),
            ("BeforeAll", "BeforeClass"),
        )


def short(by_test):
    return {name.removeprefix("shop."): value for name, value in by_test.items()}


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
@pytest.mark.parametrize("junit", [4, 5])
def test_cells_and_verdicts(project, junit):
    project.copy("tests/projects/cart_java")
    if junit == 4:
        move_to_junit_4(project)
    twin = "OtherTest#twin" if junit == 4 else "CartTest#twin(int)"
    mutants = project.mutations(
        CART,
        minus=("sum += price", "sum -= price"),
        start=("sum = 0", "sum = 1"),
        hook=("new int[] {9, 17}", "null"),
        late=("{9,", "{10,"),
        hang=("from -= 1", "from -= 2"),
    )
    matrix = project.measure(*mutants, *QUICK, "--audit", "0")
    assert {name: short(cells) for name, cells in matrix.cells().items()} == {
        "minus": {"CartTest#strong": "fail", twin: "fail"},
        "start": {"CartTest#strong": "fail", "CartTest#twin": "fail"},
        "hook": {"ShopTest#opensAtNine": "error"},
        "late": {"ShopTest#opensAtNine": "fail"},
        "hang": {"CartTest#hangs": "timeout"},
    }
    verdicts = short(matrix.verdicts())
    assert verdicts.pop("CartTest#tautology") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 5
    assert not (project.root / "target").exists()

    project.killrate("select", "--lossless", "-o", "keep.txt")
    project.killrate("apply", "--keep-list", "keep.txt", "--owner", "tester")
    edit(project.root / "src/test/java/shop/CartTest.java", (r"\(1, 1\)", "(1, 2)"))
    if junit == 4:
        missed = project.json("gate", "--nightly", code=1)["failed_demoted"]
        assert missed == ["shop.CartTest#tautology"]
    else:
        kept = (project.root / "keep.txt").read_text().splitlines()
        twins = {"shop.CartTest#twin", "shop.CartTest#twin(int)"}  # an exclude would hit both
        expected = {*kept, *(twins if twins & set(kept) else ())}
        assert set(project.json("gate")["tests"]) == expected


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
def test_the_traps_give_the_matrix_of_the_reference(project):
    """benchmarks/java_traps.py makes that matrix."""
    project.copy("tests/projects/java_traps")
    said = project.killrate("run", *QUICK, "--audit", "0", "--jobs", "1").stderr
    assert "warning" not in said
    exported = project.json("export")
    assert jvm_traps.rows(exported) == json.loads(jvm_traps.EXPECTED.read_text())
    reached = {test["id"]: test["reached"] for test in exported["tests"]}
    assert (reached["traps.StateTest#thread"], reached["traps.SyntaxTest#constant"]) == (2, 0)


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
def test_a_spring_context_is_kept_and_hides_no_mutant(project):
    project.copy("tests/projects/java_spring")
    arguments = (
        "--operators",
        "arithmetic,constant",
        "--audit",
        "0",
        "--repeats",
        "1",
        "--jobs",
        "1",
    )
    catchers = {}
    for name, tests in project.measure(*arguments).catches().items():
        catchers.setdefault(name.split(".")[1], []).append(sorted(short(dict.fromkeys(tests))))
    expected = {
        "Tax": ["TillTest#total"],
        "on": ["TillTest#total"],
        "total": ["MockedTaxTest#total", "TillTest#total"],
        "fee": ["TillTest#fee"],
        "deposit": ["TillTest#deposit"],
    }
    assert catchers.keys() == expected.keys()
    for function, rows in catchers.items():
        assert rows == [expected[function]] * len(rows), function


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
def test_modules_and_constants_that_javac_copies(project):
    pom = (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text()
    pom = re.sub("<groupId>org.junit.*?</version>", JUNIT_4, pom, flags=re.S)
    modules = (
        "<packaging>pom</packaging><modules><module>lib</module><module>app</module></modules>"
    )
    name = "<groupId>example</groupId><artifactId>%s</artifactId><version>1</version>"
    module = (
        f"<project><modelVersion>4.0.0</modelVersion><parent>{name % 'cart'}</parent>"
        "<artifactId>%s</artifactId><dependencies>%s</dependencies></project>"
    )
    project.write(
        {
            "pom.xml": pom.replace("<properties>", modules + "<properties>"),
            "lib/pom.xml": module % ("lib", ""),
            "lib/src/main/java/Limits.java": "public interface Limits { int MOST = 3; }",
            "lib/src/main/java/Tax.java": "public interface Tax { static int of() { return 5; } }",
            "app/pom.xml": module % ("app", f"<dependency>{name % 'lib'}</dependency>"),
            "app/src/main/java/App.java": """
                public class App {
                    static int most() { return Limits.MOST; }
                    static String join(String a, String b) { return a + b; }
                }
            """,
            "app/src/test/java/AppTest.java": """
                public class AppTest {
                    @org.junit.Test
                    public void most() { org.junit.Assert.assertEquals(8, App.most() + Tax.of()); }
                }
            """,
        }
    )
    matrix = project.measure("--operators", "constant,arithmetic", "--audit", "0", *QUICK)
    statuses = {name.split(".")[0]: status for name, status in matrix.statuses().items()}
    assert statuses == {"Limits": "caught", "Tax": "caught", "App": "unviable"}


PRICES = "lib/src/main/java/shop/Prices.java"
TILL = "app/src/main/java/shop/Till.java"


@pytest.mark.heavy
@pytest.mark.parametrize("tool", ["maven", "gradle"])
def test_measuring_and_the_gate_see_what_the_build_tool_runs(project, request, tool):
    request.getfixturevalue(tool)
    project.copy("tests/projects/java_builds")
    for path in project.root.rglob("*.gradle*" if tool == "maven" else "pom.xml"):
        path.unlink()
    changes = {
        "small": (PRICES, "11", "12"),
        "large": (PRICES, "22", "23"),
        "constructor": (PRICES, "33", "34"),
        "second-execution": (PRICES, "44", "45"),
        "resource": ("lib/src/main/resources/greeting.txt", "hello", "hullo"),
        "thrice": (TILL, "2 *", "3 *"),
    }
    entries = [
        {"name": name, "why": "planted", "file": file, "from": old, "to": new}
        for name, (file, old, new) in changes.items()
    ]
    project.write(
        {"bugs.json": json.dumps(entries), ".gitignore": "target\nbuild\n.gradle\n.killrate-cache"}
    )
    project.commit()
    said = project.killrate("run", "--mutations", "bugs.json", "--repeats", "1", "--audit", "0")
    assert "own command" not in said.stderr
    matrix = project.export()
    till = ["TillTest#doubles(int)", "TillTest#made", "TillTest#mocked", "TillTest$Free#stays"]
    assert {name: short(cells) for name, cells in matrix.cells().items()} == {
        "small": {"SmallTest$Listed#agrees": "fail"},
        "large": {"LargeTest$Listed#agrees": "fail"},
        "constructor": {"ThreeTest#testOpens": "fail"},
        "second-execution": {"SettingsTest#seesTheBuild": "fail"},
        "resource": {"FourTest#greets": "fail"},
        "thrice": dict.fromkeys(till, "fail"),
    }
    assert len(matrix.tests) == 10

    demoted = ["FourTest#greets", "SettingsTest#seesTheBuild", "ThreeTest#testOpens", *till[1:]]
    demoted = {f"shop.{name}" for name in demoted}
    project.write({"keep.txt": "\n".join(set(matrix.tests) - demoted)})
    project.killrate("apply", "--keep-list", "keep.txt", "--owner", "tester")
    project.commit()
    edit(project.root / PRICES, ("55", "56"))
    result = project.json("gate", "--since", "HEAD", code=1)
    assert result["failed"] == ["shop.SettingsTest#seesTheBuild"]
    # ThreeTest runs another function of that file.
    assert set(result["tests"]) == set(matrix.tests) - demoted | {"shop.SettingsTest#seesTheBuild"}


def test_the_wrapper_is_preferred_even_if_it_lost_its_mode(project):
    project.write(
        {"build.gradle": "", "gradlew": 'shift $(($# - 4)); echo "the wrapper got $*" >&2; exit 1'}
    )
    said = project.killrate("gate", "--list", "--", "-Pfast", code=2).stderr
    assert "the wrapper got test -Pfast" in said


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (["src/main/kotlin/A.kt"], "Kotlin"),
        (["app/src/main/AndroidManifest.xml", "app/src/main/java/A.java"], "Android"),
    ],
)
def test_what_is_not_supported_is_named(project, files, name):
    project.write({"build.gradle.kts": "", **dict.fromkeys(files, "class A { int n = 1; }")})
    said = project.killrate("run", code=2).stderr
    assert re.search(f"{name} .*not supported.*\n.*--test-command", said)


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
def test_what_an_earlier_run_left_in_a_static_field_makes_no_test_pass(project):
    mockito = "<groupId>org.mockito</groupId><artifactId>mockito-core</artifactId>"
    pom = (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text()
    more = f"<dependency>{mockito}<version>5.24.0</version></dependency></dependencies>"
    code = "public class Bell { static void ring(Runnable listener) { listener.run(); } }"
    tests = """
        import static org.junit.jupiter.api.Assertions.*;
        import static org.mockito.Mockito.*;
        import java.io.*;
        import java.util.concurrent.*;
        import org.junit.jupiter.api.Test;
        class BellTest {
            static final Runnable SPY = mock(Runnable.class);
            static final ByteArrayOutputStream OUT = new ByteArrayOutputStream();
            static final CountDownLatch LATCH = new CountDownLatch(1);
            static final CompletableFuture<Integer> DONE = new CompletableFuture<>();
            @Test void spy() { Bell.ring(SPY); verify(SPY, atLeastOnce()).run(); }
            @Test void out() { Bell.ring(() -> OUT.write(7)); assertTrue(OUT.size() > 0); }
            @Test void latch() { Bell.ring(LATCH::countDown); assertEquals(0, LATCH.getCount()); }
            @Test void done() { Bell.ring(() -> DONE.complete(1)); assertTrue(DONE.isDone()); }
        }
    """
    project.write(
        {
            "pom.xml": pom.replace("</dependencies>", more),
            "src/main/java/Bell.java": code,
            "src/test/java/BellTest.java": tests,
        }
    )
    [row] = project.measure(*QUICK, "--operators", "remove-call").cells().values()
    assert row == {f"BellTest#{name}": "fail" for name in ("spy", "out", "latch", "done")}


@pytest.mark.heavy
@pytest.mark.usefixtures("maven")
def test_what_maven_does_after_it_compiles_the_tests_is_done(project):
    pom = (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text()
    plugin = """<plugins><plugin><artifactId>maven-resources-plugin</artifactId>
        <executions><execution><phase>process-test-classes</phase>
          <goals><goal>copy-resources</goal></goals>
          <configuration><outputDirectory>${project.build.testOutputDirectory}</outputDirectory>
            <resources><resource><directory>late</directory></resource></resources>
          </configuration></execution></executions></plugin>"""
    test = """
        import static org.junit.jupiter.api.Assertions.*;
        class LateTest { @org.junit.jupiter.api.Test void finds() {
            assertNotNull(getClass().getResource("/" + Late.name()));
        } }
    """
    project.write(
        {
            "pom.xml": pom.replace("<plugins>", plugin),
            "late/word": "",
            "src/main/java/Late.java": 'class Late { static String name() { return "word"; } }',
            "src/test/java/LateTest.java": test,
        }
    )
    assert project.measure(*QUICK).verdicts() == {"LateTest#finds": "KEEP"}
