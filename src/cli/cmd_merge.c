#include "base/file.h"
#include "cli/command.h"
#include "cli/show.h"
#include "corpus/corpus.h"
#include "run/cluster/merge.h"

static bool run(struct context *context, struct error *err)
{
    struct strings paths = { 0 };
    for (size_t i = 0; i < context->settings.arguments.count; i++)
        LIST_PUSH(context->arena, &paths,
                  path_join(context->arena, context->project.start,
                            context->settings.arguments.items[i]));
    if (!paths.count) {
        error_set(err, ERROR_INPUT, "no shard is given");
        return FAIL_HINT(err, MERGE_HINT);
    }
    const char *path = context_store(context);
    struct matrix *matrix;
    struct store *store = NULL;
    bool ok = merge_load(context->arena, paths, context->progress, &matrix, err) &&
              context_prepare_store(context, err) && store_open(path, &store, err) &&
              merge_save(store, path, matrix, paths, err);
    store_close(store);
    return ok && context_load(context, &matrix, err) && show_ranking(context, matrix, err) &&
           corpus_check(matrix, err);
}

const struct command command_merge = {
    .name = "merge",
    .order = 95,
    .summary = "put the shards of one run together, and rank the tests",
    .arguments = "FILE...",
    .about =
        "Each FILE is the store of one shard. All of them must be there, and of the same code, "
        "mutants and options. Stability and cost are those of the first shard.",
    .examples = "killrate run --shard 1/2 --store shard-1.db\n"
                "killrate run --shard 2/2 --store shard-2.db\n"
                "killrate merge shard-*.db",
    .formats = SHOW_FORMATS,
    .declare = show_declare,
    .run = run,
};
