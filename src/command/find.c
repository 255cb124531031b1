/* The `find` command: lists the nodes at which a pattern matches. */
#include "rule/drive/find.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"
#include "check/check.h"
#include "command/command.h"
#include "pass/sort.h"
#include "rule/drive/suggest.h"
#include "text/text.h"

enum {
    SUGGESTED_NODES = 12
};

static const orw_flag flags[] = {
    {"scope", 0, "GLOB", "list only the matches that end in the modules with this name", true},
    {"count", 0, NULL, "print only the number of matches", false},
    {"explain", 0, NULL, "show the nearest misses", false},
    {"suggest", 0, "NODE", "take no pattern, and print one for the nodes that lead to this node or value", false},
    {"nodes", 0, "N", "with --suggest: the most nodes in the pattern (default: 12)", false},
    {0},
};

static const char *node_text(orw_arena *arena, const orw_node *node)
{
    orw_buffer text = {.arena = arena};
    orw_node unnamed = *node;
    unnamed.name = "";
    orw_print_node(&text, &unnamed);
    return orw_buffer_text(&text);
}

static void put_json_matches(orw_buffer *out, orw_arena *scratch, const orw_nodes *roots)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_count(&json, "count", roots->count);
    orw_json_list(&json, "matches", ORW_JSON_ROWS);
    for (size_t i = 0; i < roots->count; i++) {
        const orw_node *node = roots->items[i];
        orw_json_object(&json, NULL, ORW_JSON_INLINE);
        orw_json_string(&json, "path", orw_node_path(scratch, node));
        orw_json_string(&json, "name", node->name);
        orw_json_string(&json, "domain", node->domain);
        orw_json_string(&json, "op_type", node->op_type);
        orw_json_string(&json, "text", node_text(scratch, node));
        orw_json_end(&json);
        orw_arena_reset(scratch);
    }
    orw_json_end(&json);
    orw_json_end(&json);
}

static void put_match(const orw_job *job, orw_arena *arena, const orw_node *node)
{
    if (job->format == ORW_FORMAT_GITHUB) {
        orw_node_report(job->context->diags, ORW_WARNING, "found", node, "matches: %s", node_text(arena, node));
    } else {
        orw_put_visible(job->out, orw_node_path(arena, node));
        orw_buffer_printf(job->out, ": %s\n", node_text(arena, node));
    }
}

static void put_matches(const orw_job *job, const orw_nodes *roots)
{
    orw_arena *scratch = orw_arena_new(job->context->arena);
    if (job->format == ORW_FORMAT_JSON) {
        put_json_matches(job->out, scratch, roots);
        return;
    }
    for (size_t i = 0; i < roots->count; i++) {
        put_match(job, scratch, roots->items[i]);
        orw_arena_reset(scratch);
    }
}

static orw_status keep_in_scope(orw_nodes *roots, const orw_job *job, const orw_model *model)
{
    orw_arena *arena = job->context->arena;
    orw_selector selector = {.scopes = orw_options_all(arena, &job->options, "scope")};
    if (orw_selector_is_empty(&selector)) {
        return ORW_OK;
    }
    orw_nodes inside;
    ORW_TRY(orw_select_strictly(&inside, arena, model, &selector, job->context->diags));
    orw_map is_root = {0};
    for (size_t i = 0; i < roots->count; i++) {
        *orw_map_slot_pointer(arena, &is_root, roots->items[i]) = roots->items[i];
    }
    roots->count = 0;
    for (size_t i = 0; i < inside.count; i++) {
        if (orw_map_get_pointer(&is_root, inside.items[i])) {
            ORW_PUSH(arena, roots, inside.items[i]);
        }
    }
    return ORW_OK;
}

static orw_status load(orw_model **out, orw_context *context, const char *path)
{
    ORW_TRY(orw_load_model(out, context, path));
    ORW_TRY(orw_sort_model(*out, context->diags));
    return orw_check_structure(*out, context->diags);
}

/* The first that a name or glob means: of nodes, and otherwise of their outputs. */
static orw_status named_node(orw_node **out, orw_context *context, const orw_model *model, const char *name)
{
    orw_selector by_name = {.nodes = {&name, 1, 1}};
    orw_nodes nodes = orw_select(context->arena, model, &by_name);
    if (nodes.count == 0) {
        nodes = orw_select(context->arena, model, &(orw_selector){.values = by_name.nodes});
    }
    if (nodes.count == 0) {
        ORW_TRY(orw_select_strictly(&nodes, context->arena, model, &by_name, context->diags));
    }
    *out = nodes.items[0];
    if (nodes.count > 1) {
        orw_note(context->diags, "find", "%zu nodes have such a name; this is for %s", nodes.count,
                 orw_node_path(context->arena, *out));
    }
    return ORW_OK;
}

static void put_suggestion(const orw_job *job, const orw_node *node, const char *pattern)
{
    orw_arena *arena = job->context->arena;
    if (job->format == ORW_FORMAT_JSON) {
        orw_json json = {.out = job->out};
        orw_json_object(&json, NULL, ORW_JSON_INLINE);
        orw_json_string(&json, "path", orw_node_path(arena, node));
        orw_json_string(&json, "pattern", pattern);
        orw_json_end(&json);
        return;
    }
    while (*pattern) {
        size_t size = strcspn(pattern, "\n");
        orw_put_visible(job->out, orw_strndup(arena, pattern, size));
        orw_buffer_put(job->out, "\n");
        pattern += size + (pattern[size] == '\n');
    }
}

static orw_status suggest(orw_job *job, const char *name, const char *path)
{
    orw_context *context = job->context;
    const char *limit = orw_options_get(&job->options, "nodes");
    int64_t most = SUGGESTED_NODES;
    if (limit && (!orw_parse_int(limit, &most) || most < 1 || most > ORW_MOST_SUGGESTED)) {
        orw_error(context->diags, "usage", NULL, "--nodes takes a number from 1 to %d, not '%s'", ORW_MOST_SUGGESTED,
                  limit);
        return ORW_FAILED;
    }
    orw_model *model;
    orw_node *node;
    ORW_TRY(load(&model, context, path));
    ORW_TRY(named_node(&node, context, model, name));
    put_suggestion(job, node, orw_suggest_pattern(context, node, (size_t)most));
    return ORW_OK;
}

static orw_status find(orw_job *job)
{
    orw_context *context = job->context;
    const char *node_name = orw_options_get(&job->options, "suggest");
    if (node_name) {
        return suggest(job, node_name, job->operands.items[0]);
    }
    orw_bound_rule bound = {0};
    orw_model *model;
    ORW_TRY(
        orw_rule_parse_line(&bound.rule, context->library, "pattern", job->operands.items[0], false, context->diags));
    ORW_TRY(load(&model, context, job->operands.items[1]));
    context->explain = orw_options_on(&job->options, "explain");
    orw_nodes roots = orw_find(context, model, &bound).roots;
    ORW_TRY(keep_in_scope(&roots, job, model));
    if (orw_options_on(&job->options, "count")) {
        orw_buffer_printf(job->out, "%zu\n", roots.count);
    } else {
        put_matches(job, &roots);
    }
    if (roots.count == 0 && !context->explain && job->format == ORW_FORMAT_TEXT) {
        orw_note(context->diags, "find", "nothing matches; --explain says why");
    }
    return roots.count ? ORW_OK : ORW_REFUSED;
}

const orw_command orw_command_find_pattern = {
    .name = "find",
    .summary = "list the nodes at which a pattern, perhaps with 'where CONDITION', matches",
    .operands = "PATTERN [MODEL]",
    .example = "onnxrw find 'Conv<group = g>(X, W, B?) where g > 1' model.onnx",
    .flags = flags,
    .report = find,
    .operand_flag = "suggest",
};
