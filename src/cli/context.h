/* context.h: what every command is given, and the steps that commands share. */
#ifndef KILLRATE_CLI_CONTEXT_H
#define KILLRATE_CLI_CONTEXT_H

#include "analysis/ranking.h"
#include "base/progress.h"
#include "base/project.h"
#include "base/settings.h"
#include "formats/keep_list.h"

#define CONTEXT_STORE PROJECT_CACHE "/matrix.db"

struct admitting;
struct rerun;

struct context {
    struct arena *arena;
    struct project project;
    struct settings settings;
    struct progress *progress;
};

/* Declares --budget-ms, which context_rank reads. */
void context_declare_budget(struct arena *arena, struct settings *settings);
/* Whether --format is that. */
bool context_format(const struct context *context, const char *name);

const char *context_store(const struct context *context);
/* Call it before writing to the store: makes the cache folder, if the store is in it. */
bool context_prepare_store(const struct context *context, struct error *err);
/* The stored matrix, ready to be judged: the tests that the ledger freezes are marked. */
bool context_load(struct context *context, struct matrix **matrix, struct error *err);
/* Measures by the settings (see measure_declare) into the store, and gives the matrix likewise.
 * `list` is the one that `prove` asks about, or NULL. */
bool context_measure(struct context *context, const struct keep_list *list, struct matrix **matrix,
                     struct error *err);
/* The same for `admit`. With a background, the store is left as it is. */
bool context_measure_to_admit(struct context *context, struct admitting *admitting,
                              struct matrix **matrix, struct error *err);
/* For running tests without measuring. Without --runner, the runner called `usual` (which may be
 * NULL or unknown), or else the one that detects the project. */
bool context_rerun(struct context *context, const char *usual, struct rerun *rerun,
                   struct error *err);
/* By --budget-ms, or else the budget that the matrix was measured with; and by --by. */
struct ranking *context_rank(struct context *context, const struct matrix *matrix);

#endif
