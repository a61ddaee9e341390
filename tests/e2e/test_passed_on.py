"""A test that expects nothing, an error, the same object or a hash has a mutant to kill, even where
the code only passes that on. One that merely calls the same code has none."""

import pytest
from harness import REPOSITORY, need_build_tool

PYTHON = {
    "lib.py": """
        import json
        def find(d, k):
            return d.get(k)
        def item(d, k):
            return d[k]
        def load(text):
            return json.loads(text)
        def price(text):
            value = float(text)
            return value
        class Chain:
            def again(self):
                return self
        class Name:
            def __init__(self, text): self.text = text
            def __hash__(self):
                return hash(self.text)
    """,
    "test_lib.py": """
        from pytest import raises
        from lib import *
        def test_find(): assert find({}, "a") is None
        def test_item(): raises(KeyError, item, {}, "a")
        def test_load(): raises(ValueError, load, "{")
        def test_price(): raises(ValueError, price, "x")
        def test_chain(): assert (chain := Chain()).again() is chain
        def test_hash(): assert hash(a := Name("a")) == hash(Name(a.text))
        def test_other_hash(): assert hash(Name("a")) != hash(Name("b"))
        def test_all(): assert (item({0: 1}, 0), load("2"), price("3")) == (1, 2, 3)
        def test_hollow(): assert None not in (item({0: 1}, 0), load("2"), price("3"))
    """,
}
GO = {
    "go.mod": "module x\ngo 1.17\n",
    "a.go": """
        package a
        import "regexp"
        type U struct{ Name string }
        func Find(m map[string]*U, k string) *U { return m[k] }
        const Guest = "guest"
        func Visitor() U { return U{Name: Guest} }
        func Unknown() U { u := U{Name: Guest}; return u }
        func (u *U) Again() *U { return u }
        func Look(m map[string]int, k string) (int, bool) { v, ok := m[k]; return v, ok }
        func Match(r *regexp.Regexp, s string) []string { return r.FindStringSubmatch(s) }
        func Names(us []U) ([]string, error) {
            all := []string{}
            for _, u := range us { all = append(all, u.Name) }
            return all, nil
        }
    """,
    "a_test.go": """
        package a
        import ("regexp"; "testing")
        var b = regexp.MustCompile("b")
        func TestFind(t *testing.T) { if Find(nil, "a") != nil { t.Fail() } }
        func TestChain(t *testing.T) { if u := new(U); u.Again() != u { t.Fail() } }
        func TestLook(t *testing.T) { if _, ok := Look(nil, "a"); ok { t.Fail() } }
        func TestMatch(t *testing.T) { if Match(b, "a") != nil { t.Fail() } }
        func TestNames(t *testing.T) { if all, _ := Names(nil); len(all) != 0 { t.Fail() } }
        func TestVisitor(t *testing.T) { if Visitor().Name != Guest { t.Fail() } }
        func TestUnknown(t *testing.T) { if Unknown().Name != Guest { t.Fail() } }
        func TestAll(t *testing.T) {
            all, _ := Names([]U{{"a"}})
            if len(all) != 1 || len(Match(b, "b")) != 1 { t.Fail() }
        }
        func Test_hollow(t *testing.T) {
            if all, _ := Names([]U{{"a"}}); all == nil || Match(b, "b") == nil { t.Fail() }
        }
    """,
}
RUST = {
    "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """
        use std::num::ParseIntError as Error;
        pub fn initial(name: &str) -> Option<char> { let first = name.chars().next()?; Some(first) }
        pub fn domain(address: &str) -> Option<&str> { address.strip_prefix('@') }
        pub fn port(text: &str) -> Result<u16, Error> { let n = text.parse::<u16>()?; Ok(n) }
        pub fn age(text: &str) -> Result<u8, Error> { text.parse() }
        pub fn stem(path: &std::path::Path) -> std::ffi::OsString { path.with_extension("").into() }
        pub fn name(path: &std::path::Path) -> &std::ffi::OsStr { path.as_os_str() }
        pub fn kept(all: &[u8]) -> (Vec<u8>,) { let mut v = Vec::new(); v.extend(all); (v,) }
        pub type Seconds = f64;
        pub fn seconds(text: &str) -> Seconds { text.parse().unwrap() }
        pub fn last(all: &[f64]) -> f64 { *all.last().unwrap() }
        pub fn bare(text: &str) -> Option<String> { let bare = text.replace('v', ""); Some(bare) }
        #[test] fn wrapped() { assert_eq!(bare("1").unwrap(), "1"); }
        #[test] fn alias() { assert_eq!(seconds("0.5"), 0.5); }
        #[test] fn behind_reference() { assert_eq!(last(&[0.5]), 0.5); }
        #[test] fn no_initial() { assert!(initial("").is_none()); }
        #[test] fn no_domain() { assert!(domain("a").is_none()); }
        #[test] fn bad_port() { assert!(port("x").is_err()); }
        #[test] fn bad_age() { assert!(age("x").is_err()); }
        #[test] fn no_stem() { assert_eq!(stem("".as_ref()), ""); }
        #[test] fn whole_name() { assert_eq!(name("a".as_ref()), "a"); }
        #[test] fn none_kept() { assert_eq!(kept(&[]).0.len(), 0); }
        #[test] fn hollow() { let _ = (initial(""), domain("a"), port("x"), age("x")); }
    """,
}
JAVASCRIPT = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "lib.js": """
        exports.find = (m, k) => m.get(k);
        exports.match = function (r, s) { return s.match(r); };
        exports.first = function (a) { return a[0]; };
        exports.again = function () { return this; };
        exports.owner = function () { return null; };
        exports.load = function (s) { const value = JSON.parse(s); return value; };
    """,
    "test/a.test.js": """
        const { it } = require("node:test"), a = require("node:assert"), l = require("../lib.js");
        it("find", () => a.strictEqual(l.find(new Map(), 1), undefined));
        it("match", () => a.strictEqual(l.match(/b/, "a"), null));
        it("first", () => a.strictEqual(l.first([]), undefined));
        it("chain", () => a.strictEqual(l.again(), l));
        it("owner", () => a.strictEqual(l.owner(), null));
        it("load", () => a.throws(() => l.load("{")));
        it("all", () => a.deepStrictEqual([l.first([1]), l.load("2")], [1, 2]));
        it("hollow", () => a.ok(l.first([1]) && l.load("2")));
    """,
}
JAVA = {
    "pom.xml": (REPOSITORY / "tests/projects/cart_java/pom.xml").read_text(),
    "src/main/java/L.java": """
        import java.util.*;
        class L {
            static Optional<Date> first(List<Date> all) { return all.stream().findFirst(); }
            static List<Date> copy(List<Date> all) { return new ArrayList<>(all); }
            String name;
            L(String name) { this.name = name; }
            public int hashCode() { return Objects.hash(name); }
            static int port(String text) { return Integer.parseInt(text); }
            static UUID id(String text) { return UUID.fromString(text); }
        }
    """,
    "src/test/java/LTest.java": """
        import static org.junit.jupiter.api.Assertions.*;
        import java.util.*;
        import org.junit.jupiter.api.Test;
        class LTest {
            List<Date> none = List.of(), one = List.of(new Date());
            @Test void first() { assertFalse(L.first(none).isPresent()); }
            @Test void copy() { assertTrue(L.copy(none).isEmpty()); }
            @Test void hash() { assertEquals(new L("a").hashCode(), new L("a").hashCode()); }
            @Test void unlike() { assertNotEquals(new L("a").hashCode(), new L("b").hashCode()); }
            @Test void port() { assertThrows(RuntimeException.class, () -> L.port("x")); }
            @Test void id() { assertThrows(RuntimeException.class, () -> L.id("x")); }
            @Test void hollow() { assertTrue(L.first(one).isPresent() && L.copy(one) != null); }
        }
    """,
}


@pytest.mark.parametrize(
    ("program", "files", "sound"),
    [
        pytest.param("python3", PYTHON, 8, id="python"),
        pytest.param("go", GO, 8, id="go"),
        pytest.param("cargo", RUST, 10, id="rust"),
        pytest.param("node", JAVASCRIPT, 7, id="javascript"),
        pytest.param("mvn", JAVA, 6, id="java", marks=pytest.mark.heavy),
    ],
)
def test_only_the_hollow_test_is_a_tautology(project, request, program, files, sound):
    need_build_tool(request, program)
    project.write(files)
    matrix = project.measure("--repeats", 1)
    verdicts = matrix.verdicts()
    (hollow,) = (test for test in verdicts if "hollow" in test)
    assert verdicts.pop(hollow).startswith("TAUTOLOGY")
    assert list(verdicts.values()) == ["KEEP"] * sound
    assert not matrix.run["audit_disagreed"]
