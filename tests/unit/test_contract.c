#include "support.h"

#include <string.h>

#include "base/rng.h"
#include "draft/contract.h"
#include "syntax/syntax.h"

static struct syntax *syntax;

static struct candidates judged(struct arena *arena, const char *reply, bool bench)
{
    struct vocabulary vocabulary = { 0 };
    struct candidates candidates;
    struct error err;
    vocabulary_add_words(arena, &vocabulary.patch, "shop.py: class Cart: def total(items) RATES");
    vocabulary_add_words(arena, &vocabulary.project, "Cart total secret items resolve");
    vocabulary_add_words(arena, &vocabulary.bench, bench ? "load p_old" : "");
    assert_true(candidates_read(arena, syntax, reply, bench, false, &candidates, &err));
    contract_enforce(arena, &vocabulary, &candidates);
    return candidates;
}

/* The rule that each candidate breaks, or "ok", divided by spaces. */
static const char *rules_of(struct arena *arena, const char *reply, bool bench)
{
    struct candidates candidates = judged(arena, reply, bench);
    struct strings rules = { 0 };
    for (size_t i = 0; i < candidates.all.count; i++)
        LIST_PUSH(arena, &rules,
                  candidates.all.items[i].drop ? candidates.all.items[i].rule : "ok");
    return strings_join(arena, rules, " ");
}

#define TEST "def test_a():\n    "
#define PROPERTY "def p_a(tree):\n    "

static void test_each_rule_binds_pytest_tests(void **state)
{
    static const char *const cases[][2] = {
        { "ok", "from shop import total\n" TEST "assert total([1]) == 1" },
        { "ok", "import shop, time\n" TEST "time = 3; assert shop.total(now=time)" },
        { "ok", "import shop\n" TEST "'assert, mock, time.time()' # assert\n    assert shop" },
        { "ok", "from shop import *\n" TEST "assert [k for k, v in RATES.items()]" },
        { "ok", "import pytest as p\n" TEST "with p.raises(KeyError) as e: total(e.value)" },
        { "ok", "import datetime\n" TEST "assert datetime.date(2020, 1, 1).year" },
        { "ok", "from pathlib import Path\n" TEST "p = Path(); assert p.resolve()" },
        { "ok", "def check(x):\n    assert x\n" TEST "check(total([]))" },
        { "ok", TEST "try: total(0)\n    except TypeError as e: return\n    raise AssertionError" },
        { "ok", "from shop import Cart\n" TEST "c = Cart(); c.items = []; assert c.total()" },
        { "syntax", TEST "assert total(" },
        { "syntax", "def helper(:\n    pass\n" TEST "assert helper()" },
        { "shape", "async " TEST "assert total" },
        { "shape", "class TestA:\n    def test_a(self):\n        assert total" },
        { "shape", "def check_total():\n    assert total" },
        { "ok shape", TEST "assert total\n" TEST "assert Cart" },
        { "mock", "from unittest import mock as m\n" TEST "assert m.Mock()" },
        { "mock", "import unittest\n" TEST "assert unittest.mock.Mock()" },
        { "mock", "def test_a(monkeypatch):\n    assert total" },
        { "mock", "import shop\n" TEST "shop.total = len; assert shop" },
        { "network", TEST "import socket\n    assert total" },
        { "network", "from urllib.request import urlopen as u\n" TEST "assert u" },
        { "network", TEST "assert __import__('socket')" },
        { "clock", "from time import time as t\ndef now(): return t()\n" TEST "assert now()" },
        { "clock", "from datetime import date\n" TEST "assert f'{date.today()}'" },
        { "clock", "import datetime as d\n" TEST "assert getattr(d.datetime, 'now')()" },
        { "assertion-error", TEST "return total([]) == 0" },
        { "assertion-error", TEST "if total([]): raise ValueError('no')" },
        { "one-assertion", TEST "assert total\n    assert Cart" },
        { "one-assertion", "import pytest\n" TEST "with pytest.raises(OSError): assert total" },
        { "one-assertion", "def check():\n    assert 1\n    assert 2\n" TEST "check()" },
        { "symbols", "from shop import secret\n" TEST "assert secret()" },
        { "symbols", "import numpy\n" TEST "assert numpy" },
        { "symbols", "import shop\n" TEST "assert shop.invented()" },
        { "symbols", "import shop\n" TEST "assert getattr(shop, 'secret')" },
        { "symbols", "from shop import Cart\n" TEST "c = Cart(); assert c.secret()" },
        { "symbols", TEST "assert invented()" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!text_equal(rules_of(*state, cases[i][1], false), cases[i][0]))
            fail_msg("%s, not %s:\n%s", rules_of(*state, cases[i][1], false), cases[i][0],
                     cases[i][1]);
}

static void test_each_rule_binds_properties(void **state)
{
    static const char *const cases[][2] = {
        { "ok", PROPERTY "assert load(tree).total([]) == 0" },
        { "ok", "import importlib.util as u\ndef p_a(tree: str):\n"
                "    spec = u.spec_from_file_location('m', tree); m = u.module_from_spec(spec)\n"
                "    spec.loader.exec_module(m); assert m.total([]) == 0" },
        { "tree-argument", "def p_a():\n    assert total" },
        { "tree-argument", "def p_a(tree, size):\n    assert total" },
        { "tree-argument", "def p_a(*trees):\n    assert total" },
        { "shape", "def p_old(tree):\n    assert total" },
        { "shape", TEST "assert total" },
        { "assertion-error", "import pytest\n" PROPERTY "with pytest.raises(OSError): total()" },
        { "symbols", PROPERTY "m = load(tree); assert m.invented()" },
        { "symbols", "import importlib\n" PROPERTY "assert importlib.import_module('shop').nope" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!text_equal(rules_of(*state, cases[i][1], true), cases[i][0]))
            fail_msg("%s, not %s:\n%s", rules_of(*state, cases[i][1], true), cases[i][0],
                     cases[i][1]);
}

static void test_a_candidate_takes_only_what_it_uses(void **state)
{
    struct candidates candidates =
        judged(*state,
               "import pytest, time\nfrom shop import (total,\n  secret)\nprint(secret())\n"
               "@pytest.fixture\ndef few():\n    return [1]\n"
               "def test_a(few):\n    assert total(few)\n"
               "def test_b():\n    assert secret(time.time())\n",
               false);
    assert_string_equal(candidates_kept_source(*state, &candidates),
                        "import pytest\nfrom shop import total\n\n\n"
                        "@pytest.fixture\ndef few():\n    return [1]\n\n\n"
                        "def test_a(few):\n    assert total(few)\n");
}

static void test_code_is_found_in_any_reply(void **state)
{
    static const char *const replies[] = {
        "Here it is:\n```python\n" TEST "assert total\n```\nRun:\n```sh\n" TEST "assert x\n```",
        "1. First\n   ```\n   def test_a():\n       assert total\n   ```\n",
        "<think>\n```python\n" TEST "assert wrong\n```\n</think>\n~~~Python3\n" TEST "assert total",
        "Sure, here's a test (it isn't long):\n\n" TEST "assert total\n\nThat's all.\n",
        "```python\n" TEST "'''As in\n    ```\n    x\n    ```\n    '''\n    assert total\n```",
        "It's here:\n" TEST "assert total('''\nflush\n''')\n",
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        assert_string_equal(rules_of(*state, replies[i], false), "ok");
}

static void test_no_break_spaces_stay_only_in_strings(void **state)
{
    assert_string_equal(reply_code(*state, "\u00a0 x =\u00a0'1\u00a0km'"), "  x = '1\u00a0km'\n");
}

static void test_damage_to_one_candidate_spares_its_neighbours(void **state)
{
    static const char middle[] = "(x, y=[1]):\n    assert total({'a': (x, y)}) == \"b\"\n";
    struct rng rng = { 1 };
    for (int round = 0; round < 200; round++) {
        char *damaged = arena_strdup(*state, middle);
        for (int hits = 0; hits < 3; hits++)
            damaged[rng_below(&rng, strlen(middle) - 1)] = "([{'\":, "[rng_below(&rng, 8)];
        struct candidates candidates =
            judged(*state,
                   arena_printf(*state,
                                TEST "assert total\ndef test_b%s\ndef test_c():\n    assert Cart\n",
                                damaged),
                   false);
        const struct candidate *last = &candidates.all.items[candidates.all.count - 1];
        if (candidates.all.items[0].drop || last->drop || !text_equal(last->name, "test_c"))
            fail_msg("spoiled by %s", damaged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_each_rule_binds_pytest_tests),
        ARENA_TEST(test_each_rule_binds_properties),
        ARENA_TEST(test_a_candidate_takes_only_what_it_uses),
        ARENA_TEST(test_code_is_found_in_any_reply),
        ARENA_TEST(test_no_break_spaces_stay_only_in_strings),
        ARENA_TEST(test_damage_to_one_candidate_spares_its_neighbours),
    };
    syntax = syntax_open();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    syntax_close(syntax);
    return failed;
}
