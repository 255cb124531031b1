/* Looks before inlining: who calls whom, and how large the result would be. */
#include "pass/inline/inliner.h"

#include "base/limits.h"
#include "ir/marks.h"

orw_callee *orw_inliner_callee(orw_inliner *inliner, orw_function *function)
{
    void **slot = orw_map_slot_pointer(inliner->arena, &inliner->callees, function);
    if (!*slot) {
        orw_callee *callee = ORW_NEW(inliner->arena, orw_callee);
        callee->function = function;
        *slot = callee;
    }
    return *slot;
}

orw_callee *orw_inliner_chosen(orw_inliner *inliner, const orw_node *node)
{
    orw_function *function = orw_node_callee(node);
    if (!function || (inliner->is_selective && !orw_map_get_pointer(&inliner->selected, node))) {
        return NULL;
    }
    orw_callee *callee = orw_inliner_callee(inliner, function);
    return callee->is_wanted ? callee : NULL;
}

orw_graphs orw_inliner_graphs(orw_arena *arena, const orw_function *function)
{
    orw_graphs all = {0};
    ORW_PUSH(arena, &all, function->body);
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_graph *const *graphs;
        for (size_t k = 0, count = orw_attribute_graphs(&function->attributes.items[i], &graphs); k < count; k++) {
            ORW_PUSH(arena, &all, graphs[k]);
        }
    }
    return all;
}

/* Order */

typedef ORW_VEC(orw_callee *) callees;

static void note_calls(orw_inliner *inliner, const orw_graph *graph, callees *called)
{
    for (const orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        orw_function *function = orw_node_callee(node);
        if (function) {
            orw_callee *callee = orw_inliner_callee(inliner, function);
            callee->is_called = true;
            callee->may_stay |= !orw_inliner_chosen(inliner, node);
            ORW_PUSH(inliner->scratch, called, callee);
        }
    }
}

enum {
    UNSEEN,
    OPEN,
    ORDERED
};

typedef struct visit {
    orw_callee *callee;
    callees pending;
} visit;

typedef ORW_VEC(visit) visits;

static void enter(orw_inliner *inliner, visits *stack, orw_callee *callee)
{
    visit next = {.callee = callee};
    orw_graphs graphs = orw_inliner_graphs(inliner->scratch, callee->function);
    for (size_t i = 0; i < graphs.count; i++) {
        note_calls(inliner, graphs.items[i], &next.pending);
    }
    callee->function->mark = OPEN;
    ORW_PUSH(inliner->scratch, stack, next);
}

static orw_status refuse_cycle(orw_inliner *inliner, const visits *stack, const orw_callee *again)
{
    orw_buffer cycle = {.arena = inliner->scratch};
    for (size_t i = 0; i < stack->count; i++) {
        if (cycle.size > 0 || stack->items[i].callee == again) {
            orw_buffer_printf(&cycle, "%s -> ", orw_graph_path(cycle.arena, stack->items[i].callee->function->body));
        }
    }
    orw_error(inliner->context->diags, "recursive-function", inliner->model->path, "a function calls itself: %s%s",
              orw_buffer_text(&cycle), orw_graph_path(cycle.arena, again->function->body));
    return ORW_REFUSED;
}

static orw_status order_from(orw_inliner *inliner, orw_callee *start)
{
    visits stack = {0};
    enter(inliner, &stack, start);
    while (stack.count > 0) {
        visit *top = &stack.items[stack.count - 1];
        orw_callee *next = top->pending.count ? top->pending.items[--top->pending.count] : NULL;
        if (!next) {
            top->callee->function->mark = ORDERED;
            ORW_PUSH(inliner->arena, &inliner->order, top->callee);
            stack.count--;
        } else if (next->function->mark == OPEN) {
            return refuse_cycle(inliner, &stack, next);
        } else if (next->function->mark == UNSEEN) {
            enter(inliner, &stack, next);
        }
    }
    return ORW_OK;
}

static orw_status order_functions(orw_inliner *inliner)
{
    note_calls(inliner, inliner->model->graph, &(callees){0});
    for (orw_function *function = inliner->model->first_function; function; function = function->next) {
        function->mark = UNSEEN;
    }
    for (orw_function *function = inliner->model->first_function; function; function = function->next) {
        if (function->mark == UNSEEN) {
            ORW_TRY(order_from(inliner, orw_inliner_callee(inliner, function)));
        }
        orw_arena_reset(inliner->scratch);
    }
    return ORW_OK;
}

/* Size. Nested calls count too, since each is made before it is expanded. */

static double capped(double count)
{
    return count < 1e18 ? count : 1e18;
}

static double *copies_of(const orw_callee *callee, const char *name)
{
    const orw_attribute *declared = callee->function ? orw_function_attribute(callee->function, name) : NULL;
    if (!declared) {
        return NULL;
    }
    return &callee->copies[declared - callee->function->attributes.items];
}

static void measure_graph(orw_inliner *inliner, orw_callee *owner, const orw_graph *graph, double times);

static void measure_attribute(orw_inliner *inliner, orw_callee *owner, const orw_attribute *attribute, double times)
{
    double *copies = attribute->reference ? copies_of(owner, attribute->reference) : NULL;
    if (copies) {
        *copies = capped(*copies + times);
    }
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        measure_graph(inliner, owner, graphs[i], times);
    }
}

static void measure_graph(orw_inliner *inliner, orw_callee *owner, const orw_graph *graph, double times)
{
    for (const orw_node *node = graph->first; node; node = node->next) {
        const orw_callee *callee = orw_inliner_chosen(inliner, node);
        owner->size = capped(owner->size + times * (callee ? 1 + callee->size : 1));
        for (size_t i = 0; i < node->attribute_count; i++) {
            const double *copies = callee ? copies_of(callee, node->attributes[i].name) : NULL;
            measure_attribute(inliner, owner, &node->attributes[i], copies ? capped(times * (1 + *copies)) : times);
        }
    }
}

static void measure_function(orw_inliner *inliner, orw_callee *callee)
{
    const orw_function *function = callee->function;
    callee->copies = ORW_ARRAY(inliner->arena, double, function->attributes.count);
    measure_graph(inliner, callee, function->body, 1);
    for (size_t i = 0; i < function->attributes.count; i++) {
        measure_attribute(inliner, callee, &function->attributes.items[i], 1 + callee->copies[i]);
    }
}

static orw_status check_size(orw_inliner *inliner)
{
    orw_callee whole = {0};
    for (size_t i = 0; i < inliner->order.count; i++) {
        orw_callee *callee = inliner->order.items[i];
        measure_function(inliner, callee);
        whole.size += callee->may_stay || callee->is_needed ? callee->size : 0;
    }
    measure_graph(inliner, &whole, inliner->model->graph, 1);
    if (whole.size <= ORW_MAX_NODES) {
        return ORW_OK;
    }
    orw_diag *diag = orw_error(inliner->context->diags, "too-many-nodes", inliner->model->path,
                               "inlining would make %s%.0f nodes, and the limit is %d",
                               whole.size >= 1e18 ? "over " : "", capped(whole.size), ORW_MAX_NODES);
    orw_diag_help(diag, "leave the functions that are called most often in place with --keep");
    return ORW_REFUSED;
}

orw_status orw_inliner_plan(orw_inliner *inliner)
{
    orw_marks_hold(inliner->model, ORW_FUNCTION_MARKS, "inline");
    orw_status status = order_functions(inliner);
    orw_marks_release(inliner->model, ORW_FUNCTION_MARKS);
    ORW_TRY(status);
    for (size_t i = 0; i < inliner->order.count; i++) {
        orw_callee *callee = inliner->order.items[i];
        /* We cannot see the calls in training_info. */
        callee->is_needed =
            inliner->model->has_training_info || (!callee->is_called && (inliner->is_selective || !callee->is_wanted));
    }
    return check_size(inliner);
}
