#include "base/buffer.h"
#include "support.h"
#include "syntax/toml.h"

static void describe(struct buffer *out, const struct value *value)
{
    if (value->shape == SHAPE_TEXT)
        buffer_add_text(out, value->text);
    for (size_t i = 0; i < value->members.count; i++) {
        const struct value *member = &value->members.items[i];
        buffer_printf(out, "%s(", member->key ? member->key : "");
        describe(out, member);
        buffer_add_char(out, ')');
    }
}

static void test_the_table_is_read_however_it_is_written(void **state)
{
    static const char *const cases[][2] = {
        { "[tool.k]\na = 1_000 # c\nb = [ # c\n'x', true,\n]\nc = 0x1f",
          "a(1000)b((x)(true))c(31)" },
        { "[tool.k.run]\na = 1\n[x]\na = 2\n[ tool . \"k\" ]\nb.c = 3", "run(a(1))b(c(3))" },
        { "tool.k.a = 1", "a(1)" },
        { "[tool]\nk = { a = { b = 1.5 } }", "a(b(1.5))" },
        { "[[y]]\n[y.z]\na = 1\n[[y]]\n[y.z]\na = 1\n[tool.k]\na = ''", "a()" },
        { "[tool.k]\na = \"#\\t\\\"\\u00e9\\U0001F600\"\nb = 'c:\\d #'",
          "a(#\t\"é\xf0\x9f\x98\x80)b(c:\\d #)" },
        { "[tool.k]\na = \"\"\"\nx \\\n   y\"\nz\"\"\"\nb = '''\n\\n'''", "a(x y\"\nz)b(\\n)" },
        { "s = \"\"\"\n[tool.k]\na = 1\n\"\"\"\n[tool.kk]\na = 1", "" },
        { "needs = ['k'] broken", "" },
        { "[tool.k]\na = 1\n\nb = 30s\n", "f:4: malformed TOML" },
        { "[tool.k]\na = 1\na = 2", "f:3: 'a' is given twice" },
        { "[tool.k]\na = 1\n[tool.k.a.b]", "f:3: a value is used as a table" },
        { "[tool.k]\na = [[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]", "f:2: it is nested over 16 deep" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct value table;
        struct error err;
        struct buffer out = { 0 };
        if (toml_read_tool(*state, "f", cases[i][0], "k", &table, &err))
            describe(&out, &table);
        else
            buffer_add_text(&out, err.message);
        assert_string_equal(buffer_finish(&out, *state), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { ARENA_TEST(test_the_table_is_read_however_it_is_written) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
