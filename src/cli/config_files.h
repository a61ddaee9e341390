/* config_files.h: the files in a project's root that may hold settings. */
#ifndef KILLRATE_CLI_CONFIG_FILES_H
#define KILLRATE_CLI_CONFIG_FILES_H

#include "base/project.h"
#include "base/value.h"

struct config_file {
    const char *path;
    struct value root; /* a map */
};

struct config_files {
    struct config_file *items;
    size_t count, capacity;
};

/* Those of .killrate/config.yaml, pyproject.toml and package.json that hold any. */
bool config_files_read(struct arena *arena, const struct project *project,
                       struct config_files *files, struct error *err);
/* "path:line", or the path alone. */
const char *config_file_place(struct arena *arena, const char *path, const struct value *value);

#endif
