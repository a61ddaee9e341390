#include "report/annotations_json.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"

static const struct {
    const char *id, *summary, *help, *level, *severity;
} rules[ANNOTATION_KINDS] = {
    [ANNOTATION_TAUTOLOGY] = { "tautology", "The test detects no defect",
                               "Assert on what the code returns or does. 'killrate why TEST' lists "
                               "the mutants that the test misses.",
                               "warning", "major" },
    [ANNOTATION_SURVIVOR] = { "survivor", "No test notices a change to this line",
                              "Add a test that fails with this change, unless the change is "
                              "harmless. 'killrate why MUTANT' shows it.",
                              "note", "minor" },
};

/* Ids hold no line numbers, so this outlasts edits elsewhere in the file. */
static const char *fingerprint(struct arena *arena, const struct annotation *annotation)
{
    uint64_t place = hash_text(annotation->file ? annotation->file : "", annotation->kind);
    return arena_printf(arena, "%016" PRIx64, hash_text(annotation->id, place));
}

static const char *file_of(const struct annotation *annotation)
{
    return annotation->file ? annotation->file : ".";
}

static uint32_t line_of(const struct annotation *annotation)
{
    return annotation->line ? annotation->line : 1;
}

/* In a message, brackets would make a link and braces a placeholder. */
static void put_message(struct json_writer *out, const char *key, const char *text)
{
    struct buffer plain = { 0 };
    for (; *text; text++) {
        if (strchr("[]\\{}", *text))
            buffer_add_char(&plain, (char)(strchr("{}", *text) ? *text : '\\'));
        buffer_add_char(&plain, *text);
    }
    json_open(out, key, '{');
    json_put_text(out, "text", buffer_text(&plain));
    json_close(out, '}');
    buffer_free(&plain);
}

static void put_tool(struct json_writer *out)
{
    json_open(out, "tool", '{');
    json_open(out, "driver", '{');
    json_put_text(out, "name", "killrate");
    json_put_text(out, "version", KILLRATE_VERSION);
    json_open(out, "rules", '[');
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "id", rules[i].id);
        put_message(out, "shortDescription", rules[i].summary);
        put_message(out, "fullDescription", rules[i].summary);
        put_message(out, "help", rules[i].help);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
    json_close(out, '}');
}

static void put_result(struct arena *arena, struct json_writer *out,
                       const struct annotation *annotation)
{
    json_open(out, NULL, '{');
    json_put_text(out, "ruleId", rules[annotation->kind].id);
    json_put_text(out, "level", rules[annotation->kind].level);
    put_message(out, "message", text_printable(arena, annotation->message));
    json_open(out, "locations", '[');
    json_open(out, NULL, '{');
    json_open(out, "physicalLocation", '{');
    json_open(out, "artifactLocation", '{');
    json_put_text(out, "uri", path_as_uri(arena, file_of(annotation)));
    json_close(out, '}');
    json_open(out, "region", '{');
    json_put_integer(out, "startLine", line_of(annotation));
    json_close(out, '}');
    json_close(out, '}');
    json_close(out, '}');
    json_close(out, ']');
    json_open(out, "partialFingerprints", '{');
    json_put_text(out, "killrateId/v1", fingerprint(arena, annotation));
    json_close(out, '}');
    json_close(out, '}');
}

char *annotations_sarif(struct arena *arena, struct annotations annotations)
{
    struct json_writer out = { .line_depth = 4 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_put_text(&out, "version", "2.1.0");
    json_open(&out, "runs", '[');
    json_open(&out, NULL, '{');
    put_tool(&out);
    json_open(&out, "results", '[');
    for (size_t i = 0; i < annotations.count; i++)
        put_result(arena, &out, &annotations.items[i]);
    json_close(&out, ']');
    json_close(&out, '}');
    json_close(&out, ']');
    json_close(&out, '}');
    return buffer_finish(&out.text, arena);
}

char *annotations_code_quality(struct arena *arena, struct annotations annotations)
{
    struct json_writer out = { .line_depth = 1 };
    json_open(&out, NULL, '[');
    for (size_t i = 0; i < annotations.count; i++) {
        const struct annotation *annotation = &annotations.items[i];
        json_open(&out, NULL, '{');
        json_put_text(&out, "type", "issue");
        json_put_text(&out, "check_name", rules[annotation->kind].id);
        json_put_text(&out, "description", text_printable(arena, annotation->message));
        json_put_strings(&out, "categories", text_split(arena, "Bug Risk", '|'));
        json_put_text(&out, "severity", rules[annotation->kind].severity);
        json_put_text(&out, "fingerprint", fingerprint(arena, annotation));
        json_open(&out, "location", '{');
        json_put_text(&out, "path", file_of(annotation));
        json_open(&out, "lines", '{');
        json_put_integer(&out, "begin", line_of(annotation));
        json_put_integer(&out, "end", line_of(annotation));
        json_close(&out, '}');
        json_close(&out, '}');
        json_close(&out, '}');
    }
    json_close(&out, ']');
    return buffer_finish(&out.text, arena);
}
