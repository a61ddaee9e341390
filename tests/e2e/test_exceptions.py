"""A test that expects an exception kills the mutant that changes it. A hollow test does not."""

import re

import pytest
from harness import need
from test_java import JUNIT_4
from test_javascript import SCRIPTS, install

CHANGED = "--operators", "wrong-exception", "--repeats", "1"
heavy = pytest.mark.heavy

CHECK = """
    def check(n):
        if n < 0:
            raise ValueError("negative")
        return n

    def lenient(n):
        try:
            return check(n)
        except ValueError:
            return 0
"""


def red_cells(project, *options):
    """For each mutant, in the order of the source, the outcomes by the last word of the test id."""
    rows = project.measure(*CHANGED, *options).cells().values()
    return [{re.findall(r"\w+", test)[-1]: cell for test, cell in row.items()} for row in rows]


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_pytest_and_unittest(project, engine):
    tests = """
        import unittest
        import pytest
        from pytest import raises
        from calc import check, lenient

        def test_bare():
            with raises(ValueError):
                check(-1)

        @pytest.mark.parametrize("n", [-1], ids=["direct"])
        def test_function(n):
            pytest.raises(ValueError, check, n)

        def test_protocol(tmp_path):
            with pytest.raises((KeyError, ValueError), match="negative"):
                check(-1)

        def test_after():
            with pytest.raises(KeyError):
                {}[0]
            assert lenient(-1) is not None

        def test_hollow():
            assert isinstance(lenient(-1), int)

        class Cases(unittest.TestCase):
            def test_method(self):
                self.assertRaises(ValueError, check, -1)

            def test_subtest(self):
                with self.subTest(), self.assertRaisesRegex(ValueError, "negative"):
                    check(-1)
    """
    project.write({"calc.py": CHECK, "test_calc.py": tests})
    sound = ["test_bare", "direct", "test_protocol", "test_method", "test_subtest"]
    assert red_cells(project, "--engine", engine) == [
        {**dict.fromkeys(sound, "fail"), "test_after": "error", "test_hollow": "error"}
    ]


def test_checks_that_no_raise_statement_or_result_shows_earn_a_kill(project):
    source = """
        class Store:
            __slots__ = ("api", "size")
            FIELDS = __slots__

            def __init__(self, api, size):
                self.api = api
                self.size = int(size)

            def get(self, key):
                return self.api.get(key)

            def find(self, key):
                return self.api(name=key)
    """
    tests = """
        from unittest.mock import Mock
        from pytest import raises
        from store import Store

        def test_slots():
            with raises(AttributeError):
                Store(None, 1).other = 1

        def test_conversion():
            with raises(ValueError):
                Store(None, "a")

        def test_argument():
            Store(api := Mock(), 1).get("a")
            api.get.assert_called_once_with("a")

        def test_keyword():
            Store(api := Mock(), 1).find("a")
            api.assert_called_once_with(name="a")

        def test_hollow():
            store = Store(Mock(), "1")
            assert isinstance(store.size, int)
            assert store.get("a") is not None and store.find("a") is not None
    """
    project.write({"store.py": source, "test_store.py": tests})
    verdicts = project.measure("--repeats", "2").verdicts()
    assert verdicts.pop("test_store.py::test_hollow") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 4


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_a_bench(project, engine):
    properties = """
        def p_pytest(tree):
            import calc
            import pytest
            with pytest.raises(ValueError):
                calc.check(-1)

        def p_unittest(tree):
            import calc
            from unittest import TestCase
            TestCase().assertRaises(ValueError, calc.check, -1)

        def p_hollow(tree):
            import calc
            calc.lenient(-1)
    """
    project.write(
        {
            "bench/properties.py": properties,
            "bench/trees/clean/calc.py": CHECK,
            "bench/trees/other/calc.py": CHECK.replace("raise ValueError", "raise KeyError"),
        }
    )
    assert project.measure("--engine", engine, "--repeats", "1").cells() == {
        "other": {"p_pytest": "fail", "p_unittest": "fail", "p_hollow": "error"}
    }


@heavy
@pytest.mark.parametrize("runner", SCRIPTS)
def test_javascript(project, runner):
    if runner in ("jest", "vitest"):
        tests = """
            it("type", () => { expect(cart.check).toThrow(RangeError) });
            it("text", () => { expect(cart.check).toThrow("bad") });
            it("rejects", () => expect(cart.later()).rejects.toThrow(RangeError));
            it("shape", () => expect(cart.later()).rejects.toMatchObject({ message: "bad" }));
        """
    else:
        tests = """
            const { rejects, throws } = require("node:assert");
            it("type", () => throws(cart.check, RangeError));
            it("text", () => throws(cart.check, /bad/));
            it("rejects", () => rejects(cart.later, RangeError));
            it("shape", () => rejects(cart.later, { message: "bad" }));
        """
    install(project, runner, tests + 'it("hollow", () => equal(typeof cart.lenient(), "number"));')
    source = """
        function check() { throw new RangeError("bad") }
        const later = () => Promise.reject(new RangeError("bad"));
        function lenient() {
          try { check() } catch (error) { return error instanceof RangeError ? 0 : check() }
        }
        module.exports = { check, later, lenient };
    """
    assert red_cells(project.write({"src/cart.js": source})) == [
        {"type": "fail", "text": "fail", "hollow": "error"},
        {"rejects": "fail", "shape": "fail"},
    ]


@heavy
@pytest.mark.usefixtures("maven")
def test_junit_4(project):
    """The traps of Java have the same for JUnit 5."""
    project.copy("tests/projects/cart_java")
    (project.root / "src/test/java/shop/ShopTest.java").unlink()
    pom = project.root / "pom.xml"
    pom.write_text(re.sub("(?s)<groupId>org.junit.*?</version>", JUNIT_4, pom.read_text()))
    source = """
        package shop;
        class Cart {
            static void check() { throw new SecurityException("bad"); }
            static Integer lenient() {
                try { check(); } catch (SecurityException refused) {}
                return 0;
            }
        }
    """
    tests = """
        package shop; import org.junit.*; import static org.junit.Assert.*;
        public class CartTest {
            @Test public void thrown() { assertThrows(SecurityException.class, Cart::check); }
            @Test public void hollow() { assertNotNull(Cart.lenient()); }
            @Test(expected = SecurityException.class) public void mark() { Cart.check(); }
        }
    """
    project.write(
        {"src/main/java/shop/Cart.java": source, "src/test/java/shop/CartTest.java": tests}
    )
    assert red_cells(project) == [{"thrown": "fail", "hollow": "error", "mark": "fail"}]


@heavy
def test_googletest(project):
    need("cmake", "c++")
    source = """
        #include <new>
        void check() { throw std::bad_alloc(); }
        void lenient() { try { check(); } catch (const std::exception &) {} }
    """
    tests = """
        #include <gtest/gtest.h>
        void check(), lenient();
        TEST(Calc, Thrown) { EXPECT_THROW(check(), std::bad_alloc); }
        TEST(Calc, Hollow) { lenient(); }
    """
    project.copy("tests/projects/ctest_frameworks")
    project.write({"src/calc.cpp": source, "tests/google.cpp": tests})
    assert red_cells(project) == [{"Thrown": "fail", "Hollow": "error"}]


@heavy
def test_go(project):
    need("go")
    source = """
        package calc

        import "errors"

        var ErrEmpty = errors.New("empty")

        func Named() (int, error) { return 0, ErrEmpty }
        func Worded() error       { return errors.New("bad") }
        func Must()               { panic("bad") }
    """
    tests = """
        package calc

        import ("errors"; "strings"; "testing")

        func TestIs(t *testing.T) { if _, err := Named(); !errors.Is(err, ErrEmpty) { t.Fail() } }
        func TestText(t *testing.T) { if !strings.Contains(Worded().Error(), "bad") { t.Fail() } }
        func TestPanic(t *testing.T) {
            defer func() { if recover() != "bad" { t.Fail() } }()
            Must()
        }
        func TestHollow(t *testing.T) {
            defer func() { recover() }()
            if _, err := Named(); err == nil || Worded() == nil { t.Fail() }
            Must()
        }
    """
    module = "module example.test/calc\n\ngo 1.18\n"
    project.write({"go.mod": module, "calc.go": source, "calc_test.go": tests})
    assert red_cells(project) == [{"TestIs": "fail"}, {"TestText": "fail"}, {"TestPanic": "fail"}]


@heavy
def test_rust(project):
    need("cargo")
    source = """
        pub fn must(n: u8) -> u8 {
            match n { 0 => panic!("bad {}", n), _ => n }
        }
        pub fn parse(n: u8) -> Result<u8, ()> {
            match n { 0 => Err(()), _ => Ok(n) }
        }
        #[cfg(test)]
        mod tests {
            #[test] #[should_panic(expected = "bad")] fn text() { super::must(0); }
            #[test] fn refused() { assert_eq!(super::parse(0), Err(())); }
            #[test] fn hollow() {
                let _ = (std::panic::catch_unwind(|| super::must(0)), super::parse(0));
            }
        }
    """
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write({"Cargo.toml": manifest, "src/lib.rs": source})
    expected = [{"text": "fail"}, {"text": "fail"}, {"refused": "fail"}]
    assert red_cells(project, "--operators", "swallow") == expected
