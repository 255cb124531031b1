/* Checks the definitions of local functions, and that they do not recurse. */
#include "check/checker.h"

#include "ir/marks.h"

#include <string.h>

static const orw_problem defined_twice = {"duplicate-function", ORW_UNSOUND,
                                          "remove one, or tell them apart by name or overload"};
static const orw_problem recursive = {"recursive-function", ORW_UNSOUND, "use a Loop; functions cannot recurse"};
static const orw_problem bad_signature = {"invalid-function", ORW_INVALID, NULL};
static const orw_problem over_limit = {"function-limit", ORW_TOLERATED,
                                       "onnx's own tools refuse that; `onnxrw inline-functions` removes the functions"};

enum {
    LONGEST_CYCLE_SHOWN = 12,
    ONNX_MOST_FUNCTIONS = 10000,
    ONNX_DEEPEST_CALL = 100
};

/* A function's mark is one of these, or else the number of functions in its longest chain of calls. */
static const uint32_t unvisited = 0;
static const uint32_t on_path = UINT32_MAX;

typedef struct frame {
    orw_function *function;
    const orw_node *next; /* to look at */
    uint32_t deepest;     /* among its callees */
} frame;

typedef ORW_VEC(frame) frames;

static void check_outputs(orw_checker *checker, const orw_graph *body)
{
    orw_map listed = {0};
    for (size_t i = 0; i < body->outputs.count; i++) {
        orw_value *value = body->outputs.items[i]->use.value;
        void **seen = orw_map_slot_pointer(checker->arena, &listed, value);
        if (*seen) {
            orw_advise(orw_flag_graph(checker, &bad_signature, body, "lists output '%s' twice", value->name),
                       "copy it with an Identity node, and list the copy");
        }
        *seen = value;
    }
}

static void check_attributes(orw_checker *checker, const orw_function *function)
{
    for (size_t i = 0; i < function->attributes.count; i++) {
        const orw_attribute *formal = &function->attributes.items[i];
        const char *flaw = formal->reference ? "has a reference for a default" : orw_attribute_flaw(formal);
        if (orw_attribute_repeats(checker, function, formal->name)) {
            flaw = "it already has";
        }
        if (flaw) {
            orw_advise(orw_flag_graph(checker, &bad_signature, function->body, "declares attribute '%s', which %s",
                                      formal->name, flaw),
                       "declare each attribute once, with a value for a default or with none");
        }
    }
}

static void flag_recursion(orw_checker *checker, const frames *path, const orw_function *start)
{
    /* Only the end of a long cycle is looked at, so that many of them take linear time. */
    size_t first = path->count - 1;
    while (path->items[first].function != start && path->count - first < LONGEST_CYCLE_SHOWN) {
        first--;
    }
    const char *name = orw_graph_path(checker->arena, start->body);
    orw_buffer chain = {.arena = checker->arena};
    if (path->items[first].function != start) {
        orw_buffer_printf(&chain, "%s -> ... -> ", name);
    }
    for (size_t i = first; i < path->count; i++) {
        orw_buffer_printf(&chain, "%s -> ", orw_graph_path(checker->arena, path->items[i].function->body));
    }
    orw_flag_graph(checker, &recursive, start->body, "calls itself: %s%s", orw_buffer_text(&chain), name);
}

static void enter(orw_checker *checker, frames *path, orw_function *function)
{
    function->mark = on_path;
    ORW_PUSH(checker->arena, path, (frame){function, function->body->first, 0});
}

static void leave(orw_checker *checker, frames *path)
{
    frame done = path->items[--path->count];
    done.function->mark = done.deepest + 1;
    ORW_PUSH(checker->arena, &checker->functions, done.function);
    if (done.deepest == ONNX_DEEPEST_CALL) {
        orw_flag_graph(checker, &over_limit, done.function->body, "starts a chain of more than %d calls",
                       ONNX_DEEPEST_CALL);
    }
}

static void follow_calls(orw_checker *checker, frames *path)
{
    while (path->count > 0) {
        frame *top = &path->items[path->count - 1];
        orw_function *callee = top->next ? orw_node_callee(top->next) : NULL;
        if (!top->next) {
            leave(checker, path);
        } else if (callee && callee->mark == unvisited) {
            enter(checker, path, callee);
        } else {
            if (callee && callee->mark == on_path) {
                flag_recursion(checker, path, callee);
            } else if (callee && callee->mark > top->deepest) {
                top->deepest = callee->mark;
            }
            top->next = orw_graph_next(top->function->body, top->next);
        }
    }
}

static void check_definition(orw_checker *checker, orw_function *function, orw_map *identities)
{
    /* Lengths keep a name with a dot or colon in it apart from a domain or an overload. */
    const char *identity = orw_format(checker->arena, "%zu %zu %s%s%s", strlen(function->domain),
                                      strlen(function->name), function->domain, function->name, function->overload);
    void **seen = orw_map_slot(checker->arena, identities, identity);
    if (*seen) {
        orw_flag_graph(checker, &defined_twice, NULL, "defines function %s more than once",
                       orw_graph_path(checker->arena, function->body));
    }
    *seen = function;
    void **names = orw_map_slot(checker->arena, &checker->function_domains, function->domain);
    *names = *names ? *names : ORW_NEW(checker->arena, orw_map);
    *orw_map_slot(checker->arena, *names, function->name) = function;
    check_outputs(checker, function->body);
    check_attributes(checker, function);
}

void orw_check_functions(orw_checker *checker)
{
    const orw_model *model = checker->model;
    orw_map identities = {0};
    orw_marks_hold(model, ORW_FUNCTION_MARKS, "check");
    for (orw_function *function = model->first_function; function; function = function->next) {
        check_definition(checker, function, &identities);
        function->mark = unvisited;
    }
    frames path = {0};
    for (orw_function *function = model->first_function; function; function = function->next) {
        if (function->mark == unvisited) {
            enter(checker, &path, function);
            follow_calls(checker, &path);
        }
    }
    orw_marks_release(model, ORW_FUNCTION_MARKS);
    if (model->function_count > ONNX_MOST_FUNCTIONS) {
        orw_flag_graph(checker, &over_limit, NULL, "has more than %d functions", ONNX_MOST_FUNCTIONS);
    }
}
