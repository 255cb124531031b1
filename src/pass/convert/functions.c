/* Inlining the local functions that stand in the way of a conversion. */
#include "pass/convert/functions.h"

#include "ir/walk.h"
#include "pass/inline/inline.h"

#include <inttypes.h>

enum {
    IR_WITH_FUNCTIONS = 8,
    IR_WITH_DEFAULTS = 9,
    IR_WITH_OVERLOADS = 10,
    /* Each round sweeps the whole model and undoes one level of calls. */
    MOST_ROUNDS = 8
};

typedef ORW_VEC(orw_function *) function_list;

static orw_status inline_chosen(orw_converter *converter, const function_list *chosen, const char *reason)
{
    if (chosen->count == 0) {
        return ORW_OK;
    }
    const char *first = orw_graph_path(converter->arena, chosen->items[0]->body);
    const char *more = chosen->count > 1 ? orw_format(converter->arena, " and %zu more", chosen->count - 1) : "";
    orw_note(converter->search.context->diags, "convert", "inlined the function %s%s, as %s", first, more, reason);
    return orw_inline_functions(converter->search.context, converter->model, chosen->items, chosen->count);
}

static orw_status inline_where(orw_converter *converter, bool (*is_chosen)(const orw_function *), const char *reason)
{
    function_list chosen = {0};
    for (orw_function *function = converter->model->first_function; function; function = function->next) {
        if (!is_chosen || is_chosen(function)) {
            ORW_PUSH(converter->arena, &chosen, function);
        }
    }
    return inline_chosen(converter, &chosen, reason);
}

static bool has_graph_default(const orw_function *function)
{
    bool found = false;
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_graph *const *graphs;
        found = found || orw_attribute_graphs(&function->attributes.items[i], &graphs) > 0;
    }
    return found;
}

static bool has_overload(const orw_function *function)
{
    return *function->overload;
}

static bool has_default_or_overload(const orw_function *function)
{
    bool found = has_overload(function);
    for (size_t i = 0; i < function->attributes.count; i++) {
        found = found || function->attributes.items[i].type != ORW_ATTRIBUTE_UNDEFINED;
    }
    return found;
}

orw_status orw_inline_graph_defaults(orw_converter *converter)
{
    return inline_where(converter, has_graph_default, "an attribute's default cannot be converted in its place");
}

orw_status orw_fit_functions(orw_converter *converter, int64_t ir_version)
{
    if (converter->search.require && converter->search.require->forbids_functions) {
        return inline_where(converter, NULL, "the target takes no local functions");
    }
    if (!ir_version || ir_version >= IR_WITH_OVERLOADS) {
        return ORW_OK;
    }
    const char *reason = orw_format(converter->arena, "IR version %" PRId64 " is too old", ir_version);
    if (ir_version < IR_WITH_FUNCTIONS) {
        ORW_TRY(inline_where(converter, NULL, reason));
    } else if (ir_version < IR_WITH_DEFAULTS) {
        ORW_TRY(inline_where(converter, has_default_or_overload, reason));
    } else {
        ORW_TRY(inline_where(converter, has_overload, reason));
    }
    /* value_info came to functions with overloads, and only annotates. */
    for (orw_function *function = converter->model->first_function; function; function = function->next) {
        while (function->body->first_info) {
            orw_declaration_remove(function->body->first_info);
        }
    }
    return ORW_OK;
}

/* The failures come in the model's order, so those of one function are together. */
static function_list failing_functions(const orw_converter *converter)
{
    function_list found = {0};
    for (size_t i = 0; i < converter->failures.count; i++) {
        orw_function *function = converter->failures.items[i].node->graph->function;
        if (function && (found.count == 0 || found.items[found.count - 1] != function)) {
            ORW_PUSH(converter->arena, &found, function);
        }
    }
    return found;
}

orw_status orw_legalise_or_inline(orw_converter *converter)
{
    static const char reason[] = "no one conversion serves every call";
    for (int round = 1;; round++) {
        ORW_TRY(orw_legalise(converter));
        function_list failing = failing_functions(converter);
        if (failing.count == 0 || round > MOST_ROUNDS) {
            return ORW_OK;
        }
        if (round < MOST_ROUNDS) {
            ORW_TRY(inline_chosen(converter, &failing, reason));
        } else {
            ORW_TRY(inline_where(converter, NULL, reason));
        }
    }
}

orw_status orw_inline_denied(orw_converter *converter)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        function_list denied = {0};
        orw_map seen = {0};
        for (size_t i = 0; i < converter->failures.count; i++) {
            orw_function *callee = orw_node_callee(converter->failures.items[i].node);
            if (callee && !orw_map_get_pointer(&seen, callee)) {
                *orw_map_slot_pointer(converter->arena, &seen, callee) = callee;
                ORW_PUSH(converter->arena, &denied, callee);
            }
        }
        if (denied.count == 0) {
            break;
        }
        ORW_TRY(inline_chosen(converter, &denied, "the target does not take its calls"));
        ORW_TRY(orw_legalise_or_inline(converter));
    }
    return ORW_OK;
}
