/* Sweeping a model for illegal nodes, and reporting what became of them. */
#include "pass/legalise/converter.h"

#include "base/escape.h"
#include "base/limits.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/invariants.h"
#include "ir/walk.h"
#include "rule/build/versions.h"
#include "rule/drive/requirements.h"

#include <assert.h>

orw_converter orw_converter_start(orw_context *context, orw_model *model, const orw_conversion *conversion)
{
    orw_arena *arena = orw_arena_new(context->arena);
    orw_search search = {.context = context, .arena = arena, .conversion = conversion};
    search.require = conversion->target ? conversion->target->require : NULL;
    return (orw_converter){.search = search, .model = model, .arena = arena, .scratch = orw_arena_new(arena)};
}

static void count_usage(orw_converter *converter, const orw_plan *plan)
{
    size_t i = 0;
    while (i < converter->usages.count && converter->usages.items[i].name != plan->name) {
        i++;
    }
    if (i == converter->usages.count) {
        ORW_PUSH(converter->arena, &converter->usages, (orw_usage){plan->name, plan->rule, 0});
    }
    converter->usages.items[i].count++;
    converter->search.context->matches += plan->rule && plan->rule == converter->search.conversion->preferred;
}

/* NULL unless inference knows every element of a value that nodes compute. */
static const orw_tensor *computed_constant(orw_arena *arena, orw_value *value)
{
    if (!value || !value->producer || orw_type_dtype(value->type) != ORW_INT64 || orw_type_rank(value->type) < 0 ||
        orw_value_constant(value)) {
        return NULL;
    }
    size_t count = 0;
    const orw_element *elements = orw_value_elements(arena, value, &count);
    if (!elements) {
        return NULL;
    }
    orw_tensor *tensor = orw_tensor_new(arena, ORW_INT64, orw_type_rank(value->type), &(int64_t){(int64_t)count});
    for (size_t i = 0; tensor && i < count; i++) {
        if (elements[i].kind != ORW_ELEMENT_NUMBER) {
            return NULL;
        }
        orw_tensor_set_int(tensor, i, elements[i].number);
    }
    return tensor;
}

/* Exporters compute axes and sizes from constants, and an older version's attribute needs the result. */
static void settle_parameters(orw_converter *converter, orw_node *node)
{
    if (node->opset <= orw_graph_opset(node->graph, node->domain)) {
        return;
    }
    const orw_schema *schema = orw_node_schema(node);
    for (size_t i = 1; schema && i < node->input_count && i < schema->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        const orw_tensor *tensor = computed_constant(converter->scratch, value);
        orw_builder builder = orw_builder_start(converter->scratch, converter->search.context, node->graph);
        if (tensor && orw_is_parameter(&builder, schema->op, schema->inputs[i].name)) {
            orw_node_set_input(node, i, orw_graph_constant(node->graph, tensor, value->name));
            if (orw_node_is_unread(value->producer)) {
                orw_node_remove_with_orphans(converter->scratch, value->producer);
            }
        }
    }
}

/* A refusal is certain otherwise, so a rewrite that only may lead somewhere costs nothing. In a function, inlining
 * comes first. */
static orw_status plan_node(orw_plan *out, orw_converter *converter, orw_node *node, bool is_illegal)
{
    if (node->firing && node->firing->depth > ORW_MAX_REWRITE_DEPTH) {
        return ORW_OK;
    }
    if (is_illegal) {
        settle_parameters(converter, node);
        ORW_TRY(orw_search_plan(out, &converter->search, converter->scratch, node));
    }
    if (out->name || node->graph->function) {
        return ORW_OK;
    }
    return orw_search_last_resort(out, &converter->search, converter->scratch, node);
}

/* Sets `*next` to the first node that replaces this one, if it is rewritten. */
static orw_status legalise_node(orw_converter *converter, orw_node *node, bool holds_failure, orw_node **next)
{
    orw_arena_reset(converter->scratch);
    const char *obstacle = orw_search_obstacle(&converter->search, converter->scratch, node);
    orw_plan plan = {0};
    if (obstacle || holds_failure) {
        ORW_TRY(plan_node(&plan, converter, node, obstacle));
    }
    if (plan.name) {
        assert(plan.rewrite.root == node);
        count_usage(converter, &plan);
        orw_nodes added = orw_rewrite_commit(converter->scratch, &plan.rewrite, plan.name);
        if (added.count > 0 && !added.items[0]->is_removed) {
            *next = added.items[0];
        }
    } else if (obstacle) {
        ORW_PUSH(
            converter->arena, &converter->failures,
            (orw_failure){node, orw_strdup(converter->arena, obstacle), orw_strdup(converter->arena, plan.dead_end)});
    }
    return ORW_OK;
}

static bool has_failure_since(const orw_converter *converter, size_t start)
{
    for (size_t i = start; i < converter->failures.count; i++) {
        if (!converter->failures.items[i].node->is_removed) {
            return true;
        }
    }
    return false;
}

static orw_status legalise_graph(orw_converter *converter, orw_graph *graph)
{
    for (orw_node *node = graph->first, *next; node; node = next) {
        size_t failures = converter->failures.count;
        for (size_t i = 0; orw_node_subgraph(node, i); i++) {
            ORW_TRY(legalise_graph(converter, orw_node_subgraph(node, i)));
        }
        next = node->next;
        ORW_TRY(legalise_node(converter, node, has_failure_since(converter, failures), &next));
    }
    return ORW_OK;
}

static void forget_removed_failures(orw_converter *converter)
{
    size_t kept = 0;
    for (size_t i = 0; i < converter->failures.count; i++) {
        if (!converter->failures.items[i].node->is_removed) {
            converter->failures.items[kept++] = converter->failures.items[i];
        }
    }
    converter->failures.count = kept;
}

/* Rewrites put new Constant nodes at the start of a graph, behind the sweep, so a sweep that changed anything is
 * followed by another. */
orw_status orw_legalise(orw_converter *converter)
{
    ORW_TRY(orw_load_pitfalls(&converter->search));
    orw_infer_model(converter->model);
    converter->search.context->callers = NULL;
    for (uint64_t edits = 0, sweeps = 0; sweeps == 0 || (edits != converter->model->edits && sweeps < 2); sweeps++) {
        edits = converter->model->edits;
        converter->failures.count = 0;
        ORW_TRY(legalise_graph(converter, converter->model->graph));
        for (orw_function *function = converter->model->first_function; function; function = function->next) {
            ORW_TRY(legalise_graph(converter, function->body));
        }
        orw_assert_invariants(converter->model, "a sweep of convert");
    }
    forget_removed_failures(converter);
    converter->model->inferred_at = 0; /* a node that fits takes its new version without an edit */
    return ORW_OK;
}

static void report_failures(orw_converter *converter)
{
    orw_obstacles obstacles = {.diags = converter->search.context->diags, .code = "cannot-convert"};
    for (size_t i = 0; i < converter->failures.count; i++) {
        const orw_failure *failure = &converter->failures.items[i];
        orw_diag *diag = orw_obstacles_add(&obstacles, failure->node, failure->obstacle);
        if (diag && failure->dead_end) {
            orw_diag_help(diag, "the nearest rule is %s", failure->dead_end);
        } else if (diag) {
            orw_diag_help(diag, "no rule replaces this %s; one in the target file would join the search",
                          failure->node->op_type);
        }
    }
}

static void report_usage(orw_converter *converter, const orw_usage *usage)
{
    orw_buffer caveats = {.arena = converter->arena};
    if (usage->rule && usage->rule->is_approximate) {
        orw_buffer_put(&caveats, ", approximately");
    }
    if (usage->rule && usage->rule->assumes) {
        orw_buffer_printf(&caveats, ", assuming that %s", usage->rule->assumes);
    }
    orw_note(converter->search.context->diags, usage->name, "converted %zu node%s%s", usage->count,
             orw_plural(usage->count), orw_buffer_text(&caveats));
}

static orw_status report(orw_converter *converter)
{
    if (converter->failures.count > 0) {
        report_failures(converter);
        return ORW_REFUSED;
    }
    for (size_t i = 0; i < converter->usages.count; i++) {
        report_usage(converter, &converter->usages.items[i]);
    }
    return ORW_OK;
}

orw_status orw_converter_finish(orw_converter *converter, orw_status status)
{
    if (status == ORW_OK) {
        status = report(converter);
    }
    orw_arena_free(converter->arena);
    return status;
}

orw_status orw_convert_nodes(orw_context *context, orw_model *model)
{
    orw_conversion plain = {0};
    orw_converter converter = orw_converter_start(context, model, &plain);
    return orw_converter_finish(&converter, orw_legalise(&converter));
}
