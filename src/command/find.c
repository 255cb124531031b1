/* The `find` command: lists the nodes at which a pattern matches. */
#include "rule/drive/find.h"
#include "base/escape.h"
#include "check/check.h"
#include "command/command.h"
#include "pass/sort.h"
#include "text/text.h"

static const orw_flag flags[] = {
    {"count", 0, NULL, "print only the number of matches", false},
    {"explain", 0, NULL, "show the nearest misses", false},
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

static void put_match(const orw_job *job, orw_arena *arena, const orw_node *node, bool is_first)
{
    orw_buffer *out = job->out;
    if (job->format == ORW_FORMAT_GITHUB) {
        orw_node_report(job->context->diags, ORW_WARNING, "found", node, "matches: %s", node_text(arena, node));
    } else if (job->format == ORW_FORMAT_JSON) {
        const char *fields[][2] = {{"path", orw_node_path(arena, node)},
                                   {"name", node->name},
                                   {"domain", node->domain},
                                   {"op_type", node->op_type},
                                   {"text", node_text(arena, node)}};
        for (size_t i = 0; i < ORW_COUNT(fields); i++) {
            orw_buffer_printf(out, "%s\"%s\": ", i ? ", " : is_first ? "\n  {" : ",\n  {", fields[i][0]);
            orw_put_json(out, fields[i][1]);
        }
        orw_buffer_put(out, "}");
    } else {
        orw_put_visible(out, orw_node_path(arena, node));
        orw_buffer_printf(out, ": %s\n", node_text(arena, node));
    }
}

static void put_matches(const orw_job *job, const orw_nodes *roots)
{
    bool is_json = job->format == ORW_FORMAT_JSON;
    orw_arena *scratch = orw_arena_new(job->context->arena);
    if (is_json) {
        orw_buffer_printf(job->out, "{\"count\": %zu, \"matches\": [", roots->count);
    }
    for (size_t i = 0; i < roots->count; i++) {
        put_match(job, scratch, roots->items[i], i == 0);
        orw_arena_reset(scratch);
    }
    orw_buffer_put(job->out, is_json ? "]}\n" : "");
}

static orw_status find(orw_job *job)
{
    orw_context *context = job->context;
    orw_bound_rule bound = {0};
    orw_model *model;
    ORW_TRY(
        orw_rule_parse_line(&bound.rule, context->library, "pattern", job->operands.items[0], false, context->diags));
    ORW_TRY(orw_load_model(&model, context, job->operands.items[1]));
    ORW_TRY(orw_sort_model(model, context->diags));
    ORW_TRY(orw_check_structure(model, context->diags));
    context->explain = orw_options_on(&job->options, "explain");
    orw_nodes roots = orw_find(context, model, &bound).roots;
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
};
