"""A sound test of compiled code has a mutant to kill, even where the code only passes values on."""

import pytest
from harness import need


def test_tests_of_constructors_errors_and_passed_values_are_kept(project):
    need("go")
    project.write(
        {
            "go.mod": "module x\n\ngo 1.17\n",
            "a.go": """
                package a

                import ("errors"; "os")

                type Client struct{ host, user string }
                type Size struct{ bytes int }

                func New(host, user string) *Client { return &Client{host: host, user: user} }
                func Refuse() error { return errors.New("no") }
                func Count(n *uint) uint { return *n }
                func Name(v interface{}) (name string, err error) { return v.(string), nil }
                func Find(names []string) (found *Client, err error) { return nil, nil }
                func Errors() []error { return nil }
                func Enter(folder string) error { return os.Chdir(folder) }
                func Measure(text string) Size { return Size{bytes: len(text)} }
                func Keep(n int) *int { return &n }
                func Never() *Client { panic(New) }
                func Pick(v interface{}, key string) string {
                    switch v.(type) {
                    default:
                        return key
                    }
                }
            """,
            "a_test.go": """
                package a

                import "testing"

                func TestNew(t *testing.T) { if New("a", "b").user != "b" { t.Fail() } }
                func TestRefuse(t *testing.T) { if Refuse() == nil { t.Fail() } }
                func TestCount(t *testing.T) { if n := uint(2); Count(&n) != 2 { t.Fail() } }
                func TestName(t *testing.T) { if name, _ := Name("a"); name != "a" { t.Fail() } }
                func TestPick(t *testing.T) { if Pick(1, "a") != "a" { t.Fail() } }
                func TestFind(t *testing.T) { if found, _ := Find(nil); found != nil { t.Fail() } }
                func TestErrors(t *testing.T) { if len(Errors()) != 0 { t.Fail() } }
                func TestEnter(t *testing.T) { if Enter("") == nil { t.Fail() } }
                func TestMeasure(t *testing.T) { if Measure("a").bytes != 1 { t.Fail() } }
                func TestKeep(t *testing.T) { if *Keep(2) != 2 { t.Fail() } }
                func TestNever(t *testing.T) { defer func() { recover() }(); Never(); t.Fail() }
                func TestHollow(t *testing.T) { if New("a", "b") == nil { t.Fail() } }
            """,
        }
    )
    verdicts = project.measure("--repeats", 1).verdicts()
    assert verdicts.pop("x::TestHollow") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 11


def test_a_hollow_go_test_earns_no_kill_from_a_package_of_helpers(project):
    need("go")
    helper = """
        package {}

        import "testing"

        func Same(t testing.TB, a, b int) {{ if a != b {{ t.Fail() }} }}
    """
    test = 'package {}\n\nimport ("testing"; {})\n\n{}'
    project.write(
        {
            "go.mod": "module x\n\ngo 1.17\n",
            "a.go": "package a\n\nfunc Twice(n int) int { return n * 2 }\n",
            "check/same.go": helper.format("check"),
            "tested/same.go": helper.format("tested"),
            "tested/same_test.go": test.format(
                "tested", "", "func TestSame(t *testing.T) { Same(t, 1, 1) }\n"
            ),
            "a_test.go": test.format(
                "a",
                '"x/check"',
                "func TestTwice(t *testing.T) { check.Same(t, Twice(3), 6) }\n"
                "func TestHollow(t *testing.T) { check.Same(t, Twice(3), Twice(3)) }\n",
            ),
        }
    )
    assert project.measure("--repeats", 1).verdicts() == {
        "x::TestTwice": "KEEP",
        "x::TestHollow": "TAUTOLOGY",
        "x/tested::TestSame": "KEEP",
    }


@pytest.mark.heavy
def test_tests_of_formatted_text_are_kept(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                pub struct Byte(pub u8);
                impl std::fmt::Display for Byte {
                    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                        write!(f, "%")?;
                        write!(f, "{:02X}", self.0)
                    }
                }
                pub fn greet(name: &str) -> Option<String> { Some(format!("hi {name}")) }
                #[test] fn shows() { assert_eq!(Byte(10).to_string(), "%0A"); }
                #[test] fn greets() { assert_eq!(greet("a").unwrap(), "hi a"); }
                #[test] fn hollow() { assert!(greet("a").is_some()); }
            """,
        }
    )
    matrix = project.measure("--repeats", 1, "--operators", "string,empty-body")
    assert "unviable" not in matrix.statuses().values()
    verdicts = {test.split("::")[1]: verdict for test, verdict in matrix.verdicts().items()}
    assert (verdicts["shows"], verdicts["greets"]) == ("KEEP", "KEEP")
    assert matrix.tests["src/lib.rs::hollow"]["kills"] == 0


@pytest.mark.heavy
def test_tests_of_fields_tuples_and_match_arms_are_kept(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                pub struct Flags { pub dry: bool, pub name: String }
                pub struct Config { pub dry: bool, pub name: String, pub size: u8 }
                pub fn config(flags: Flags, size: u8) -> Config {
                    Config { dry: flags.dry, name: flags.name, size }
                }
                pub fn shell<'a>(given: Option<&'a str>, other: &'a str) -> (&'a str, Option<u8>) {
                    match given { Some(shell) => (shell, None), None => (other, None) }
                }
                pub fn present(all: &[Option<u8>]) -> Box<[u8]> {
                    let mut kept = Vec::new();
                    for one in all { match one { Some(n) => kept.push(*n), None => {} } }
                    kept.into()
                }
                pub struct Limits { pub most: Option<u8> }
                pub fn limits() -> Limits { Limits { most: None } }
                pub fn find(_: &str) -> Result<Option<u8>, ()> { Ok(None) }
                pub fn first(v: &[u8]) -> Option<&[u8]> { match v { [] => None, _ => Some(v) } }
                #[cfg(test)]
                #[macro_use]
                pub mod testing;
                #[cfg(test)]
                mod checks {
                    use super::{testing::*, *};
                    #[test] fn dry() { assert!(!config(flags(), 2).dry); }
                    #[test] fn name() { assert_eq!(config(flags(), 2).name, "a"); }
                    #[test] fn size() { same::check(config(flags(), 2).size, 2); }
                    #[test] fn tuple() { assert_eq!(shell(Some("sh"), "x").0, "sh"); }
                    #[test] fn arm() { assert_eq!(present(&[Some(1), None]).len(), 1); }
                    #[test] fn missing() { assert!(find("a").unwrap().is_none()); }
                    #[test] fn unset() { assert!(limits().most.is_none()); }
                    #[test] fn empty() { assert!(first(&[]).is_none()); }
                    #[test] fn helper() { assert_eq!(flags().name, "a"); }
                }
            """,
            "src/testing.rs": """
                pub mod same;
                pub fn flags() -> crate::Flags { crate::Flags { dry: false, name: "a".into() } }
            """,
            "src/testing/same.rs": 'pub fn check(a: u8, b: u8) { if a != b { panic!("no") } }\n',
        }
    )
    assert "src/testing" not in project.killrate("mutants").stdout
    matrix = project.measure("--repeats", 1, "--audit", 3)
    verdicts = {test.split("::")[2]: verdict for test, verdict in matrix.verdicts().items()}
    assert verdicts.pop("helper") != "KEEP"
    assert list(verdicts.values()) == ["KEEP"] * 8
    assert matrix.tests["src/lib.rs::checks::size"]["kills"] == 1
    assert list(matrix.statuses().values()).count("unviable") == 1  # `!` of a text


@pytest.mark.heavy
def test_tests_of_what_a_library_finds_or_refuses_are_kept(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                #[derive(PartialEq)]
                pub enum Place { Anchor(String) }
                pub fn size(s: &str) -> Result<u8, String> { s.parse().map_err(|_| s.into()) }
                pub fn check(s: &str) -> Result<(), ()> { s.chars().next().ok_or(())?; Ok(()) }
                pub fn place(name: &str) -> Place { Place::Anchor(String::from(name)) }
                pub fn all(text: &str) -> Box<[char]> { text.chars().collect() }
                pub fn joined(parts: [&str; 1]) -> String { parts[..].concat().parse().unwrap() }
                #[test] fn finds() { assert_eq!(size("7").unwrap(), 7); }
                #[test] fn refuses() { assert!(size("x").is_err()); }
                #[test] fn refuses_early() { assert!(check("").is_err()); }
                #[test] fn anchors() { assert!(place("a") == Place::Anchor("a".into())); }
                #[test] fn collects() { assert_eq!(all("ab").len(), 2); }
                #[test] fn joins() { assert_eq!(joined(["a"]), "a"); }
                #[test] fn hollow() { assert!(size("7").is_ok()); }
            """,
        }
    )
    matrix = project.measure("--repeats", 1, "--audit", 0)
    verdicts = matrix.verdicts()
    assert verdicts.pop("src/lib.rs::hollow") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 6
    assert "unviable" not in matrix.statuses().values()


@pytest.mark.heavy
def test_tests_of_code_in_macros_and_of_any_panic_are_kept(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                macro_rules! twice { ($n:expr) => {{ $n * 2 }}; ($($n:expr),*) => { 0 $(+ $n)* } }
                macro_rules! sum { ($($n:expr),*) => {{ let all = 0 $(+ $n)*; all }} }
                macro_rules! steps {
                    ($($name:ident: $t:ty),*) => { $(pub fn $name(n: $t) -> $t { n + 3 })* };
                }
                macro_rules! items { ($($item:item)*) => { $($item)* } }
                #[macro_export]
                macro_rules! half { ($n:expr) => {{ $n / 2 }} }
                steps!(small: u8, large: u64);
                items! {
                    pub fn is_even(n: u8) -> bool { n % 2 == 0 }
                    #[test] fn within() { assert!(is_even(4)); }
                    #[test] fn hollow_within() { let _ = is_even(1 + 1); }
                }
                pub fn at(all: &[u8], i: usize) -> u8 { assert!(i < all.len(), "no"); all[i] }
                pub fn some(n: Option<u8>) -> u8 { match n { Some(n) => n, None => panic!() } }
                #[test] fn block() { assert_eq!((twice!(3), sum!(1, 2)), (6, 3)); }
                #[test] fn repeated() { assert_eq!(large(1), 4); }
                #[test] fn exported() { assert_eq!(half!(4), 2); }
                #[test] #[should_panic] fn asserts() { at(&[], 1); }
                #[test] #[should_panic] fn panics() { some(None); }
            """,
        }
    )
    run = project.killrate("run", "--repeats", 1, "--audit", 9)
    matrix = project.export()
    verdicts = {test.split("::")[1]: word for test, word in matrix.verdicts().items()}
    assert verdicts.pop("hollow_within") == "TAUTOLOGY"
    assert verdicts.pop("exported") == "UNMEASURED/unreached"
    assert list(verdicts.values()) == ["KEEP"] * 5
    assert ", 0 with a build of their own" in run.stderr and not matrix.run["audit_disagreed"]


def test_a_test_that_expects_any_exception_is_kept(project):
    need("cmake", "c++")
    check = "int main() {{ try {{ {}; }} catch (...) {{ return 0; }} return 1; }}\n".format
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(a CXX)
                enable_testing()
                foreach(name test_stop test_find)
                  add_executable(${name} ${name}.cpp a.cpp)
                  add_test(NAME ${name} COMMAND ${name})
                endforeach()
            """,
            "a.cpp": "void stop(int n) { throw n; }\nint find(int n) { throw n; }\n",
            "test_stop.cpp": "void stop(int);\n" + check("stop(1)"),
            "test_find.cpp": "int find(int);\n" + check("find(1)"),
        }
    )
    assert list(project.measure("--repeats", 1, "--audit", 0).verdicts().values()) == ["KEEP"] * 2


def test_go_tests_of_errors_that_a_library_makes_are_kept(project):
    need("go")
    project.write(
        {
            "go.mod": "module x\n\ngo 1.17\n",
            "status/status.go": """
                package status

                type Status struct{ error; Code int }

                func Errorf(code int, cause error) error { return &Status{cause, code} }
            """,
            "a.go": """
                package a

                import ("os"; "x/status")

                const invalid = 3

                func Open(name string) (*os.File, error) {
                    switch file, err := os.Open(name); err {
                    case nil:
                        return file, nil
                    default:
                        return nil, status.Errorf(invalid, err)
                    }
                }
                func Text(err error) string { return err.Error() }
            """,
            "a_test.go": """
                package a

                import ("testing"; "x/status")

                func TestFails(t *testing.T) { if _, err := Open(""); err == nil { t.Fail() } }
                func TestKind(t *testing.T) {
                    _, err := Open("")
                    if _, ok := err.(*status.Status); !ok { t.Fail() }
                }
                func TestHollow(t *testing.T) { Open("") }
            """,
        }
    )
    operators = "--operators", "swallow,wrong-exception", "--exclude", "status/*"
    matrix = project.measure("--repeats", 1, "--audit", 0, *operators)
    assert list(matrix.statuses().values()) == ["caught"] * 2
    kills = {test: matrix.tests[test]["kills"] for test in matrix.tests}
    assert kills == {"x::TestFails": 1, "x::TestKind": 2, "x::TestHollow": 0}


def test_go_tests_of_an_enum_are_kept(project):
    need("go")
    project.write(
        {
            "go.mod": "module x\n\ngo 1.17\n",
            "a.go": """
                package a

                type Side int

                const (Left Side = iota; Right)

                func Other(side Side) Side {
                    switch side {
                    case Right:
                        return Left
                    default:
                        return Right
                    }
                }
            """,
            "a_test.go": """
                package a

                import "testing"

                func TestCase(t *testing.T) { if Other(Right) != Left { t.Fail() } }
                func TestDefault(t *testing.T) { if Other(Left) != Right { t.Fail() } }
                func TestHollow(t *testing.T) { if Other(Left) != Other(Left) { t.Fail() } }
            """,
        }
    )
    matrix = project.measure("--repeats", 1, "--audit", 0, "--operators", "other-constant")
    assert list(matrix.statuses().values()) == ["caught"] * 2
    kills = {test: matrix.tests[test]["kills"] for test in matrix.tests}
    assert kills == {"x::TestCase": 1, "x::TestDefault": 1, "x::TestHollow": 0}


@pytest.mark.heavy
def test_rust_tests_of_an_enum_an_option_and_a_bail_are_kept(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": """
                #[derive(PartialEq, Clone, Copy)]
                pub enum Side { Left, Right }
                pub struct Page { pub side: Option<Side> }
                #[macro_export]
                macro_rules! bail { () => { return Err(()) } }
                pub fn other(side: Side) -> Side {
                    match side { Side::Left => Side::Right, Side::Right => Side::Left }
                }
                pub fn side(page: &Page, usual: Side) -> Side {
                    if let Some(side) = page.side { side } else { usual }
                }
                pub fn borrowed<'a>(page: &'a Page, usual: &'a Side) -> &'a Side {
                    if let Some(side) = &page.side { side } else { usual }
                }
                pub fn refuse(side: Side) -> Result<(), ()> {
                    match side { Side::Left => bail!(), Side::Right => Ok(()) }
                }
                #[cfg(test)]
                mod checks {
                    use super::{Side::*, *};
                    const PAGE: Page = Page { side: Some(Left) };
                    #[test] fn turns() { assert!(other(Left) == Right); }
                    #[test] fn given() { assert!(side(&PAGE, Right) == Left); }
                    #[test] fn lent() { assert!(*borrowed(&PAGE, &Right) == Left); }
                    #[test] fn refuses() { assert!(refuse(Left).is_err()); }
                    #[test] fn hollow() { assert!(other(Left) == other(Left)); }
                }
            """,
        }
    )
    matrix = project.measure("--repeats", 1, "--audit", 3)
    verdicts = {test.split("::")[2]: verdict for test, verdict in matrix.verdicts().items()}
    assert verdicts.pop("hollow") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 4
    assert "unviable" not in matrix.statuses().values()


@pytest.mark.parametrize(
    ("name", "code", "edits"),
    [
        (
            "a.c",
            "enum side other(int n) { switch (n) { case 1: return LEFT; case 2: return n; }\n"
            " return RIGHT; }\nenum side only(void) { return UP; }\n",
            ["RIGHT", "LEFT"],
        ),
        (
            "a.cpp",
            "Side other(int n) { if (n) return Side::Left; if (m) return Way::Up;\n"
            " return Side::Right; }\n",
            ["Side::Right", "Side::Left"],
        ),
        (
            "A.java",
            "class A { Side other(Side s) { return switch (s) {\n"
            " case UP -> Side.LEFT; case DOWN -> Side.LEFT; default -> Side.RIGHT; }; } }\n",
            ["Side.RIGHT", "Side.RIGHT", "Side.LEFT"],
        ),
    ],
    ids=["c", "cpp", "java"],
)
def test_a_named_result_gives_way_to_another_of_its_function_and_type(project, name, code, edits):
    build = "pom.xml" if name.endswith(".java") else "CMakeLists.txt"
    project.write({name: code, build: ""})
    mutants = project.json("mutants", "--operators", "other-constant")["mutants"]
    assert [mutant["edits"][0]["text"] for mutant in mutants] == edits
