#include "cli/config_files.h"

#include <string.h>

#include "base/file.h"
#include "formats/json_file.h"
#include "formats/yaml.h"
#include "syntax/toml.h"

enum { PACKAGE_LIMIT_MIB = 16 };

/* The next two files belong to other tools. One that cannot be read is our concern only if it seems
 * to hold our settings. */
static bool read_pyproject(struct arena *arena, const char *path, struct value *root,
                           struct error *err)
{
    char *text;
    return !file_read_text(arena, path, &text, err) ||
           toml_read_tool(arena, path, text, "killrate", root, err);
}

static bool read_package(struct arena *arena, const char *path, struct value *root,
                         struct error *err)
{
    char *text;
    json_t *package;
    if (!file_read_text(arena, path, &text, err) || !strstr(text, "killrate"))
        return true;
    if (!json_file_read(path, PACKAGE_LIMIT_MIB, &package, err))
        return !text_matches(text, "killrate[^[:alnum:],]*[[:space:]]*[{]") ||
               FAIL_HINT(err, "correct it, since killrate reads its settings there");
    *root = json_as_value(arena, json_object_get(package, "killrate"));
    json_decref(package);
    return true;
}

static const struct {
    const char *name, *other_name;
    bool (*read)(struct arena *arena, const char *path, struct value *root, struct error *err);
    const char *form;
} kinds[] = {
    { PROJECT_POLICY "/config.yaml", PROJECT_POLICY "/config.yml", yaml_read_file,
      "write one 'option: value' a line, with a space after the colon" },
    { "pyproject.toml", NULL, read_pyproject,
      "write one 'option = value' a line, below [tool.killrate]" },
    { "package.json", NULL, read_package, "write \"killrate\": { \"option\": value }" },
};

bool config_files_read(struct arena *arena, const struct project *project,
                       struct config_files *files, struct error *err)
{
    *files = (struct config_files){ 0 };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *name =
            project_has(project, kinds[i].name) ? kinds[i].name : kinds[i].other_name;
        if (!name || !project_has(project, name))
            continue;
        struct config_file file = { .path = project_path(arena, project, name) };
        if (!kinds[i].read(arena, file.path, &file.root, err))
            return false;
        if (file.root.shape == SHAPE_MAP) {
            LIST_PUSH(arena, files, file);
        } else if (file.root.shape != SHAPE_NOTHING) {
            error_set(err, ERROR_INPUT, "%s: it holds no keys",
                      config_file_place(arena, file.path, &file.root));
            return FAIL_HINT(err, "%s", kinds[i].form);
        }
    }
    *err = (struct error){ 0 };
    return true;
}

const char *config_file_place(struct arena *arena, const char *path, const struct value *value)
{
    return value->line ? arena_printf(arena, "%s:%zu", path, value->line) : path;
}
