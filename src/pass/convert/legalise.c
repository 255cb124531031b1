/* Sweeping a model for illegal nodes, and reporting what became of them. */
#include "pass/convert/converter.h"

#include "base/escape.h"
#include "base/limits.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "rule/build/versions.h"
#include "rule/drive/requirements.h"

orw_converter orw_converter_start(orw_context *context, orw_model *model, const orw_conversion *conversion)
{
    orw_arena *arena = orw_arena_new(context->arena);
    orw_search search = {.context = context, .arena = arena, .conversion = conversion};
    search.require = conversion->target ? conversion->target->require : NULL;
    return (orw_converter){.search = search, .model = model, .arena = arena, .scratch = orw_arena_new(arena)};
}

static void count_usage(orw_converter *c, const orw_plan *plan)
{
    size_t i = 0;
    while (i < c->usages.count && c->usages.items[i].name != plan->name) {
        i++;
    }
    if (i == c->usages.count) {
        ORW_PUSH(c->arena, &c->usages, (orw_usage){plan->name, plan->rule, 0});
    }
    c->usages.items[i].count++;
    c->search.context->matches += plan->rule && plan->rule == c->search.conversion->preferred;
}

/* NULL unless inference knows every element of a value that nodes compute. */
static const orw_tensor *computed_constant(orw_arena *arena, orw_value *value)
{
    size_t count = 0;
    bool is_index = value && value->producer && orw_type_dtype(value->type) == ORW_INT64 && !orw_value_constant(value);
    int rank = is_index ? orw_type_rank(value->type) : ORW_UNKNOWN;
    const orw_element *elements = rank >= 0 ? orw_value_elements(arena, value, &count) : NULL;
    orw_tensor *tensor = elements ? orw_tensor_new(arena, ORW_INT64, rank, &(int64_t){(int64_t)count}) : NULL;
    for (size_t i = 0; tensor && i < count; i++) {
        if (elements[i].kind != ORW_ELEMENT_NUMBER) {
            return NULL;
        }
        orw_tensor_set_int(tensor, i, elements[i].number);
    }
    return tensor;
}

/* Exporters compute axes and sizes from constants, and an older version's attribute needs the result. */
static void settle_parameters(orw_converter *c, orw_node *node)
{
    const orw_schema *schema = node->opset > orw_graph_opset(node->graph, node->domain) ? orw_node_schema(node) : NULL;
    for (size_t i = 1; schema && i < node->input_count && i < schema->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        const orw_tensor *tensor = computed_constant(c->scratch, value);
        orw_builder builder = orw_builder_start(c->scratch, c->search.context, node->graph);
        if (tensor && orw_is_parameter(&builder, schema->op, schema->inputs[i].name)) {
            orw_node_set_input(node, i, orw_graph_constant(node->graph, tensor, value->name));
            if (orw_node_is_unread(value->producer)) {
                orw_node_remove_with_orphans(c->scratch, value->producer);
            }
        }
    }
}

/* Sets `*next` to the first node that replaces this one, if it is rewritten. */
static orw_status legalise_node(orw_converter *c, orw_node *node, orw_node **next)
{
    orw_arena_reset(c->scratch);
    const char *obstacle = orw_search_obstacle(&c->search, c->scratch, node);
    orw_plan plan = {0};
    if (!obstacle) {
        return ORW_OK;
    }
    settle_parameters(c, node);
    if (!node->firing || node->firing->depth <= ORW_MAX_REWRITE_DEPTH) {
        ORW_TRY(orw_search_plan(&plan, &c->search, c->scratch, node));
    }
    if (!plan.name) {
        ORW_PUSH(c->arena, &c->failures,
                 (orw_failure){node, orw_strdup(c->arena, obstacle), orw_strdup(c->arena, plan.dead_end)});
        return ORW_OK;
    }
    count_usage(c, &plan);
    orw_nodes added = orw_rewrite_commit(c->scratch, &plan.rewrite, plan.name);
    *next = added.count > 0 && !added.items[0]->is_removed ? added.items[0] : *next;
    return ORW_OK;
}

static orw_status legalise_graph(orw_converter *c, orw_graph *graph)
{
    for (orw_node *node = graph->first, *next; node; node = next) {
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            ORW_TRY(legalise_graph(c, inner));
        }
        next = node->next;
        ORW_TRY(legalise_node(c, node, &next));
    }
    return ORW_OK;
}

static void forget_removed_failures(orw_converter *c)
{
    size_t kept = 0;
    for (size_t i = 0; i < c->failures.count; i++) {
        if (!c->failures.items[i].node->is_removed) {
            c->failures.items[kept++] = c->failures.items[i];
        }
    }
    c->failures.count = kept;
}

/* Rewrites put new Constant nodes at the start of a graph, behind the sweep, so a sweep that changed anything is
 * followed by another. */
orw_status orw_legalise(orw_converter *c)
{
    orw_infer_model(c->model);
    c->search.context->supplies = NULL;
    for (uint64_t edits = 0, sweeps = 0; sweeps == 0 || (edits != c->model->edits && sweeps < 2); sweeps++) {
        edits = c->model->edits;
        c->failures.count = 0;
        ORW_TRY(legalise_graph(c, c->model->graph));
        for (orw_function *function = c->model->first_function; function; function = function->next) {
            ORW_TRY(legalise_graph(c, function->body));
        }
    }
    forget_removed_failures(c);
    c->model->inferred_at = 0; /* a node that fits takes its new version without an edit */
    return ORW_OK;
}

static orw_status report(orw_converter *c)
{
    orw_diags *diags = c->search.context->diags;
    orw_obstacles obstacles = {.diags = diags, .code = "cannot-convert"};
    for (size_t i = 0; i < c->failures.count; i++) {
        const orw_failure *f = &c->failures.items[i];
        orw_diag *diag = orw_obstacles_add(&obstacles, f->node, f->obstacle);
        if (diag && f->dead_end) {
            orw_diag_help(diag, "the nearest rule is %s", f->dead_end);
        } else if (diag) {
            orw_diag_help(diag, "no rule replaces this %s; one in the target file would join the search",
                          f->node->op_type);
        }
    }
    for (size_t i = 0; c->failures.count == 0 && i < c->usages.count; i++) {
        const orw_usage *u = &c->usages.items[i];
        const char *assumes = u->rule ? u->rule->assumes : NULL;
        orw_note(diags, u->name, "converted %zu node%s%s%s%s", u->count, orw_plural(u->count),
                 u->rule && u->rule->is_approximate ? ", approximately" : "", assumes ? ", assuming that " : "",
                 assumes ? assumes : "");
    }
    return c->failures.count ? ORW_REFUSED : ORW_OK;
}

orw_status orw_converter_finish(orw_converter *c, orw_status status)
{
    status = status == ORW_OK ? report(c) : status;
    orw_arena_free(c->arena);
    return status;
}
