/* Puts a copy of a function's body in the place of one call. */
#include "pass/inline/inliner.h"

#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"

#include <string.h>

enum {
    NAME_HEAD = 64,
    NAME_TAIL = 112,
    LONGEST_NAME = 200
};

typedef struct expansion {
    orw_inliner *inliner;
    orw_node *call;
    const orw_function *function;
    const char *label;
    orw_cloner cloner;
    orw_status status;
} expansion;

/* Names */

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Leaves out the middle of a long path, at slashes if there are any, so that names do not grow with the depth. */
static const char *shortened(orw_arena *arena, const char *name, size_t size)
{
    size_t head = NAME_HEAD;
    while (head > 0 && name[head] != '/') {
        head--;
    }
    for (head = head ? head : NAME_HEAD; head > 0 && continues_character(name[head]);) {
        head--;
    }
    const char *tail = name + size - NAME_TAIL;
    const char *slash = strchr(tail, '/');
    for (tail = slash ? slash + 1 : tail; continues_character(*tail);) {
        tail++;
    }
    return orw_format(arena, "%.*s/.../%s", (int)head, name, tail);
}

static const char *under_call(const expansion *site, const char *name)
{
    name += *name == '/';
    size_t outer = strlen(site->label);
    size_t size = outer + 1 + strlen(name);
    char *path = orw_alloc(site->cloner.arena, size + 1, 1);
    memcpy(path, site->label, outer + 1);
    path[outer] = '/';
    memcpy(path + outer + 1, name, size - outer);
    if (size > LONGEST_NAME) {
        return shortened(site->cloner.arena, path, size);
    }
    return path;
}

static const char *name_value(orw_cloner *cloner, const orw_value *original)
{
    return under_call(cloner->closure, original->name);
}

static const char *name_node(orw_cloner *cloner, const orw_node *original)
{
    return under_call(cloner->closure, orw_node_label(cloner->arena, original));
}

/* Copying */

static void finish_copy(orw_cloner *cloner, const orw_node *original, orw_node *copy)
{
    orw_inliner *inliner = ((expansion *)cloner->closure)->inliner;
    if (inliner->is_selective && orw_map_get_pointer(&inliner->selected, original)) {
        *orw_map_slot_pointer(inliner->arena, &inliner->selected, copy) = copy;
    }
    orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(copy, i)); i++) {
        orw_inliner_forget_symbols(inner);
    }
}

/* A graph that is passed in belongs to the caller: the body's values and attributes mean nothing in it. */
static void copy_passed_graphs(const expansion *site, orw_attribute *attribute, orw_graph *into)
{
    orw_cloner cloner = site->cloner;
    cloner.values = (orw_map){0};
    cloner.resolve = NULL;
    orw_clone_subgraphs(&cloner, attribute, into);
}

static bool resolve(orw_cloner *cloner, orw_attribute *attribute, orw_graph *into)
{
    expansion *site = cloner->closure;
    const orw_attribute *declared = orw_function_attribute(site->function, attribute->reference);
    const orw_attribute *fallback = declared && declared->type != ORW_ATTRIBUTE_UNDEFINED ? declared : NULL;
    const orw_attribute *argument = orw_node_attribute(site->call, attribute->reference);
    if (argument && argument->reference) {
        attribute->reference = orw_inliner_forward(site->inliner, site->call, argument, fallback);
        attribute->origin.edited = true;
        if (!attribute->reference) {
            site->status = ORW_REFUSED;
        }
        return attribute->reference != NULL;
    }
    if (!argument && !fallback) {
        return false;
    }
    const char *name = attribute->name;
    *attribute = argument ? *argument : *fallback;
    attribute->name = name;
    attribute->origin.edited = true;
    copy_passed_graphs(site, attribute, into);
    return true;
}

/* Inputs and outputs */

static orw_value *formal_output(const expansion *site, size_t index)
{
    return site->function->body->outputs.items[index]->use.value;
}

static orw_status check_arity(const expansion *site)
{
    const orw_graph *body = site->function->body;
    if (site->call->input_count <= body->inputs.count && site->call->output_count <= body->outputs.count) {
        return ORW_OK;
    }
    orw_node_report(site->inliner->context->diags, ORW_ERROR, "wrong-call-arity", site->call,
                    "has %u inputs and %u outputs, but function %s has only %zu and %zu", site->call->input_count,
                    site->call->output_count, orw_graph_path(site->cloner.arena, body), body->inputs.count,
                    body->outputs.count);
    return ORW_REFUSED;
}

static void bind(expansion *site)
{
    const orw_graph *body = site->function->body;
    for (size_t i = 0; i < body->inputs.count; i++) {
        orw_clone_map(&site->cloner, body->inputs.items[i]->use.value, orw_node_input(site->call, i));
    }
    for (size_t i = 0; i < site->call->output_count; i++) {
        orw_value *formal = formal_output(site, i);
        if (site->call->outputs[i] && formal->producer && orw_clone_lookup(&site->cloner, formal) == formal) {
            orw_clone_map(&site->cloner, formal, site->call->outputs[i]);
        }
    }
}

static void add_identity(const expansion *site, orw_value *source, orw_value *output)
{
    orw_graph *graph = site->call->graph;
    int64_t own_opset = orw_graph_opset(site->function->body, "");
    if (own_opset && !orw_graph_opset(graph, "") && !orw_graph_opset(graph->model->graph, "")) {
        orw_graph_set_opset(graph, "", own_opset);
    }
    orw_node *node = orw_graph_add_identity(graph, site->call, source, output);
    orw_node_set_name(node, orw_fresh_name(graph->model, ORW_NODE_NAME, under_call(site, "Identity")));
    node->firing = site->cloner.firing;
}

/* No copy has taken over an output that is one of the function's inputs, or that the function returns twice. */
static orw_status pass_through(const expansion *site, size_t index)
{
    orw_value *actual = site->call->outputs[index];
    orw_value *source = orw_clone_lookup(&site->cloner, formal_output(site, index));
    if (source) {
        add_identity(site, source, actual);
    } else if (orw_value_is_public(actual)) {
        orw_node_report(site->inliner->context->diags, ORW_ERROR, "omitted-value", site->call,
                        "omits the input '%s', which its function returns as '%s'", formal_output(site, index)->name,
                        actual->name);
        return ORW_REFUSED;
    } else {
        orw_value_redirect(actual, NULL);
    }
    return ORW_OK;
}

/* What only an omitted output needs must go, because it may read an omitted input. The call is still in place, so
 * nothing of the caller's is orphaned. */
static void drop_output(const expansion *site, orw_value *value)
{
    orw_node *node = value->producer;
    bool is_dead = true;
    for (size_t i = 0; i < node->output_count; i++) {
        is_dead &= !orw_value_is_used(node->outputs[i]);
        if (node->outputs[i] == value && orw_inliner_chosen(site->inliner, node)) {
            orw_node_set_output(node, i, NULL);
            orw_value_retire(value);
        }
    }
    if (is_dead) {
        orw_node_remove_with_orphans(site->cloner.arena, node);
    }
}

static orw_status finish_outputs(const expansion *site, orw_value *const *actuals)
{
    for (size_t i = 0; i < site->call->output_count; i++) {
        if (site->call->outputs[i]) {
            ORW_TRY(pass_through(site, i));
        }
    }
    for (size_t i = 0; i < site->function->body->outputs.count; i++) {
        orw_value *copy = orw_clone_lookup(&site->cloner, formal_output(site, i));
        bool is_omitted = i >= site->call->output_count || !actuals[i];
        if (is_omitted && copy && copy->producer && !orw_value_is_used(copy)) {
            drop_output(site, copy);
        }
    }
    return ORW_OK;
}

static orw_status copy_body(expansion *site, orw_callee *callee)
{
    orw_value **actuals =
        orw_copy(site->cloner.arena, site->call->outputs, site->call->output_count * sizeof(orw_value *));
    bind(site);
    orw_clone_nodes(&site->cloner, site->function->body, site->call->graph, site->call);
    ORW_TRY(site->status);
    ORW_TRY(finish_outputs(site, actuals));
    orw_inliner_collect_claims(site->inliner, callee, &site->cloner);
    return ORW_OK;
}

orw_status orw_inliner_expand(orw_inliner *inliner, orw_node *call, orw_callee *callee)
{
    expansion site = {.inliner = inliner, .call = call, .function = callee->function};
    site.label = orw_node_label(inliner->scratch, call);
    site.cloner = (orw_cloner){.arena = inliner->scratch,
                               .firing = inliner->firing,
                               .closure = &site,
                               .value_name = name_value,
                               .node_name = name_node,
                               .resolve = resolve,
                               .copied = finish_copy};
    ORW_TRY(check_arity(&site));
    ORW_TRY(orw_inliner_fit_opsets(inliner, call, callee));
    ORW_TRY(copy_body(&site, callee));
    orw_node_remove(call);
    callee->expansions++;
    inliner->expansions++;
    orw_arena_reset(inliner->scratch);
    return ORW_OK;
}
