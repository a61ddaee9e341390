#include "draft/python_names.h"

#include <fnmatch.h>

/* Exceptions and warnings are known by the end of their names. */
static const char builtins[] =
    "BaseException|BaseExceptionGroup|Ellipsis|Exception|ExceptionGroup|GeneratorExit|"
    "KeyboardInterrupt|NotImplemented|StopAsyncIteration|StopIteration|SystemExit|abs|aiter|all|"
    "anext|any|ascii|bin|bool|breakpoint|bytearray|bytes|callable|chr|classmethod|compile|"
    "complex|delattr|dict|dir|divmod|enumerate|eval|exec|exit|filter|float|format|frozenset|"
    "getattr|globals|hasattr|hash|hex|id|input|int|isinstance|issubclass|iter|len|list|locals|"
    "map|max|memoryview|min|next|object|oct|open|ord|pow|print|property|quit|range|repr|reversed|"
    "round|set|setattr|slice|sorted|staticmethod|str|sum|super|tuple|type|vars|zip";

static const char libraries[] =
    "__future__|abc|argparse|array|ast|asyncio|base64|binascii|bisect|builtins|bz2|calendar|"
    "cmath|codecs|collections|concurrent|configparser|contextlib|contextvars|copy|csv|"
    "dataclasses|datetime|decimal|difflib|doctest|email|enum|errno|fnmatch|fractions|functools|"
    "gc|glob|graphlib|gzip|hashlib|heapq|hmac|html|http|importlib|inspect|io|ipaddress|itertools|"
    "json|keyword|locale|logging|lzma|math|mimetypes|numbers|operator|os|pathlib|pickle|pkgutil|"
    "platform|pprint|pytest|queue|random|re|runpy|secrets|shlex|shutil|sqlite3|stat|statistics|"
    "string|struct|subprocess|sys|tarfile|tempfile|textwrap|threading|tomllib|traceback|types|"
    "typing|unicodedata|unittest|urllib|uuid|warnings|weakref|xml|zipfile|zlib|zoneinfo";

static const char attributes[] =
    "add|append|args|as_integer_ratio|bit_count|bit_length|capitalize|casefold|center|clear|"
    "close|conjugate|copy|count|decode|denominator|difference|difference_update|discard|encode|"
    "endswith|err|exec_module|exists|expandtabs|extend|find|format|format_map|from_bytes|fromhex|"
    "fromkeys|get|group|groups|hex|imag|index|insert|intersection|intersection_update|is_dir|"
    "is_file|is_integer|isalnum|isalpha|isascii|isdecimal|isdigit|isdisjoint|isidentifier|"
    "islower|isnumeric|isprintable|isspace|issubset|issuperset|istitle|isupper|items|join|keys|"
    "ljust|loader|lower|lstrip|maketrans|match|mkdir|name|numerator|open|out|parent|partition|"
    "pop|popitem|read|read_bytes|read_text|readlines|readouterr|real|remove|removeprefix|"
    "removesuffix|replace|resolve|returncode|reverse|rfind|rindex|rjust|rpartition|rsplit|rstrip|"
    "setdefault|sort|split|splitlines|startswith|stderr|stdout|strip|swapcase|"
    "symmetric_difference|symmetric_difference_update|title|to_bytes|translate|type|union|update|"
    "upper|value|values|write|write_bytes|write_text|zfill";

static const struct {
    const char *kind, *patterns;
} forbidden[] = {
    { "mock", "unittest.mock|mock|pytest_mock|mocker|monkeypatch|pytest.MonkeyPatch|flexmock|"
              "mockito|responses|requests_mock|freezegun|time_machine|Mock|MagicMock" },
    { "network", "socket|socketserver|ssl|http.client|http.server|urllib.request|ftplib|smtplib|"
                 "imaplib|poplib|telnetlib|xmlrpc|webbrowser|requests|httpx|aiohttp|urllib3|"
                 "websockets|grpc|asyncio.open_*connection|asyncio.start_*server" },
    { "clock", "time|timeit|sched|datetime*.now|datetime*.utcnow|datetime*.today|asyncio.sleep|"
               "os.times|threading.Timer|signal.alarm" },
};

static bool is_dunder(const char *name)
{
    return text_starts_with(name, "__") && text_ends_with(name, "__");
}

bool python_is_builtin(const char *name)
{
    return text_in_list(builtins, '|', name) || is_dunder(name) || text_ends_with(name, "Error") ||
           text_ends_with(name, "Warning");
}

bool python_is_library(const char *module)
{
    return text_in_list(libraries, '|', module);
}

bool python_is_common_attribute(const char *name)
{
    return text_in_list(attributes, '|', name) || is_dunder(name);
}

const char *python_forbidden_kind(const char *dotted)
{
    struct arena *arena = arena_new();
    const char *kind = NULL;
    for (size_t i = 0; i < COUNT_OF(forbidden) && !kind; i++) {
        struct strings patterns = text_split(arena, forbidden[i].patterns, '|');
        for (size_t k = 0; k < patterns.count && !kind; k++)
            if (fnmatch(patterns.items[k], dotted, 0) == 0 ||
                fnmatch(arena_printf(arena, "%s.*", patterns.items[k]), dotted, 0) == 0)
                kind = forbidden[i].kind;
    }
    arena_free(arena);
    return kind;
}
