"""Test code is not traced, and a framework may run a part of it that nothing names. In each case,
an edit to such a part gives the test of `twice` another value, which `n + 2` does not survive."""

import pytest
from harness import Matrix, Project, need
from shop import QUICK, edit

PYTHON = {
    "it.py": "def twice(n):\n    return n * 2\n",
    "naming.py": """
        import sys
        def numbered(test):
            sys._getframe(1).f_locals[test.__name__ + "_0"] = test
        """,
    "test_it.py": """
        import it, naming
        @naming.numbered
        def test_twice():
            n = 1 + 1
            assert it.twice(n) == n + n
        """,
}
VIEW = {
    "it.py": PYTHON["it.py"],
    "test_it.py": """
        import it
        class View:
            def test_func(self):
                return 1 + 1
        def test_twice():
            n = getattr(View(), "TEST_FUNC".lower())()
            assert it.twice(n) == n + n
        """,
}
ODD_FILE = {
    "it.py": PYTHON["it.py"],
    "pytest.ini": "[pytest]\npython_files = verify.py\n",
    "verify.py": """
        import it
        def setup_function():
            it.N = 1 + 1
        def test_twice():
            assert it.twice(it.N) == it.N + it.N
        """,
}
TEST_OF_N = "import it\ndef test_twice():\n    assert it.twice(it.N) == it.N + it.N\n"


def set_up_by(files: dict[str, str]) -> dict[str, str]:
    """Here the edit is to the product, in a function that no test's own run enters."""
    start = "import it\ndef start():\n    it.N = 1 + 1\n"
    return {"it.py": PYTHON["it.py"], "test_it.py": TEST_OF_N, **files, "naming.py": start}


CONFIGURE = "import naming\ndef pytest_configure():\n    naming.start()\n"
THREAD = """
    import pytest, threading, naming
    @pytest.fixture(autouse=True, scope="session")
    def started():
        thread = threading.Thread(target=lambda: naming.start())
        thread.start(), thread.join()
    """
PLUGIN = {"pytest.ini": "[pytest]\naddopts = -p early\npythonpath = .\n", "early.py": CONFIGURE}
GO = {
    "go.mod": "module x\n\ngo 1.20\n",
    "it.go": "package x\n\nfunc Twice(n int) int {\n\treturn n * 2\n}\n",
}
GO_SUITE = """
    package x
    import ("reflect"; "testing")
    type suite struct{ t *testing.T }
    func (s suite) TestTwice() { if n := 1 + 1; Twice(n) != n+n { s.t.Fail() } }
    func TestAll(t *testing.T) { reflect.ValueOf(suite{t}).Method(0).Call(nil) }
    """
GO_FAKE = """
    package x
    import ("net/http"; "testing")
    type fake struct{}
    func (fake) RoundTrip(*http.Request) (*http.Response, error) {
        return &http.Response{StatusCode: 1 + 1}, nil
    }
    func TestTwice(t *testing.T) {
        answer, _ := (&http.Client{Transport: fake{}}).Get("fake://nowhere")
        if n := answer.StatusCode; Twice(n) != n+n { t.Fail() }
    }
    """
RUST = {
    "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn twice(n: usize) -> usize {\n    n * 2\n}\n",
    "tests/it.rs": """
        struct Fake;
        impl std::io::Read for Fake {
            fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> { Ok(1 + 1) }
        }
        #[test]
        fn doubles() {
            let n = std::io::BufRead::fill_buf(&mut std::io::BufReader::new(Fake)).unwrap().len();
            assert_eq!(x::twice(n), n + n);
        }
        """,
}
RUST_HARNESS = {
    "Cargo.toml": RUST["Cargo.toml"] + '[[test]]\nname = "it"\nharness = false\n',
    "src/lib.rs": RUST["src/lib.rs"],
    "tests/it.rs": """
        #[export_name = "step"]
        extern "C" fn given() -> usize { 1 + 1 }
        extern "C" { fn step() -> usize; }
        fn main() {
            let n = unsafe { step() };
            assert_eq!(x::twice(n), n + n);
        }
        """,
}
CASES = [
    pytest.param(None, PYTHON, id="generated-name"),
    pytest.param(None, VIEW, id="django-view"),
    pytest.param(None, ODD_FILE, id="odd-file"),
    pytest.param(None, set_up_by({"conftest.py": CONFIGURE}), id="hook"),
    pytest.param(None, set_up_by(PLUGIN), id="plugin"),
    pytest.param(None, set_up_by({"conftest.py": THREAD}), id="thread"),
    pytest.param("go", {**GO, "it_test.go": GO_SUITE}, id="go-suite", marks=pytest.mark.heavy),
    pytest.param("go", {**GO, "it_test.go": GO_FAKE}, id="go-fake", marks=pytest.mark.heavy),
    pytest.param("cargo", RUST, id="rust-fake", marks=pytest.mark.heavy),
    pytest.param("cargo", RUST_HARNESS, id="rust-harness", marks=pytest.mark.heavy),
]


def status(matrix: Matrix) -> str:
    (mutant,) = (m for m in matrix.mutants.values() if m["function"].lower() == "twice")
    return mutant["status"]


@pytest.mark.parametrize(("tool", "files"), CASES)
def test_an_edit_to_code_that_only_a_framework_calls_counts(project: Project, tool, files):
    if tool:
        need(tool)
    options = (*QUICK, "--operators", "binary", "--exclude", "naming.py")
    assert status(project.write(files).measure(*options)) == "survived"
    edit(project, list(files)[-1], "1 + 1", "1 + 2")
    assert status(project.measure(*options)) == "caught"
