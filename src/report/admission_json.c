#include "report/admission_json.h"

#include "report/matrix_json.h"

static void put_mutants(struct json_writer *json, const char *key,
                        const struct admission *admission, struct ids mutants)
{
    json_put_strings(json, key,
                     matrix_mutant_ids_at(admission->arena, admission->ranking->matrix, mutants));
}

static void put_notes(struct json_writer *json, const struct admission *admission)
{
    struct uncaught uncaught = admission->uncaught;
    json_open(json, "edited", '[');
    for (size_t i = 0; i < admission->edited.count; i++) {
        json_open(json, NULL, '{');
        matrix_json_test(json, admission->ranking, admission->edited.items[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "uncaught", '[');
    for (size_t i = 0; i < uncaught.lines.count; i++) {
        const struct uncaught_line *line = &uncaught.lines.items[i];
        json_open(json, NULL, '{');
        json_put_text(json, "file", admission->ranking->matrix->files.items[line->file].path);
        json_put_integer(json, "line", line->line);
        put_mutants(json, "mutants", admission, line->mutants);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_put_strings(json, "left_open", admission->left_open);
}

void admission_print_json(FILE *out, const struct admission *admission)
{
    struct json_writer json = { .file = out, .line_depth = 2 };
    struct ids order = admission->order;
    json_open(&json, NULL, '{');
    json_put_integer(&json, "format", JSON_FORMAT);
    json_put_text(&json, "since", admission->since);
    json_put_bool(&json, "admitted", !admission->refused);
    json_open(&json, "tests", '[');
    for (size_t i = 0; i < order.count; i++) {
        uint32_t t = order.items[i];
        struct comparison comparison = admission->comparisons[t];
        json_open(&json, NULL, '{');
        matrix_json_test_at(&json, admission->ranking, t, comparison.rank);
        json_put_integer(&json, "ranked", (long long)comparison.ranked);
        json_put_bool(&json, "admitted", !admission_refuses(admission, t));
        json_put_strings(&json, "outranks", comparison.outranked);
        json_put_strings(&json, "replaces", comparison.replaced);
        put_mutants(&json, "only_catches", admission, comparison.only);
        put_mutants(&json, "new_catches", admission, comparison.new_catches);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    put_notes(&json, admission);
    json_close(&json, '}');
}
