#include "syntax/unmutated.h"

#include <string.h>

static const char *condition(struct arena *arena, const struct match *match, size_t place)
{
    struct strings texts = match->rule->texts;
    return place < texts.count ? match_expand(arena, match, texts.items[place]) : NULL;
}

void unmutated_take(struct arena *arena, struct unmutated_list *list, const struct match *match)
{
    TSNode node = match_node(match, "unmutated");
    if (ts_node_is_null(node))
        return;
    TSNode value = match_node(match, "value"), body = match_node(match, "body");
    LIST_PUSH(arena, list,
              (struct unmutated){
                  .name = node_text(arena, match->source, match_node(match, "name")),
                  .lines = node_lines(node),
                  .is_result = !ts_node_is_null(match_node(match, "result")),
                  .body_start = ts_node_is_null(body) ? 0 : ts_node_start_byte(body),
                  .body_end = ts_node_is_null(body) ? 0 : ts_node_end_byte(body),
                  .value = ts_node_is_null(value) ? NULL : node_text(arena, match->source, value),
                  .checked_by = condition(arena, match, 0),
                  .not_checked_by = condition(arena, match, 1) });
}

struct unmutated unmutated_copy(struct arena *arena, struct unmutated declaration)
{
    declaration.name = arena_strdup(arena, declaration.name);
    declaration.value = arena_strdup(arena, declaration.value);
    declaration.checked_by = arena_strdup(arena, declaration.checked_by);
    declaration.not_checked_by = arena_strdup(arena, declaration.not_checked_by);
    return declaration;
}

bool unmutated_is_checked_by(const struct unmutated *declaration, const char *code)
{
    return (!declaration->value || strstr(code, declaration->value)) &&
           (!declaration->checked_by || text_matches(code, declaration->checked_by)) &&
           !(declaration->not_checked_by && text_matches(code, declaration->not_checked_by));
}
