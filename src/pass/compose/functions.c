/* Brings the models' functions together. Equal ones are shared, and of two that only share a name one is renamed. */
#include "pass/compose/composer.h"

#include <string.h>

typedef struct namer {
    orw_composer *composer;
    orw_arena *scratch;
    orw_map holders;         /* from the label of each function that the result will have, to its original */
    orw_map operators;       /* from the label of each node that is no call, to one such node */
    bool has_only_originals; /* no holder calls a function that was renamed */
} namer;

static const char *label_of(orw_arena *arena, const orw_function *function, const char *name)
{
    return orw_operator_label(arena, function->domain, name, function->overload);
}

static void note_operators(namer *naming, const orw_model *model)
{
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const char *label = orw_operator_label(naming->scratch, node->domain, node->op_type, node->overload);
        if (!orw_node_callee(node) && !orw_map_get(&naming->operators, label)) {
            *orw_map_slot(naming->composer->arena, &naming->operators, orw_strdup(naming->composer->arena, label)) =
                node;
        }
        orw_arena_reset(naming->scratch);
    }
}

static bool has_same_bytes(orw_origin a, orw_origin b)
{
    if (!a.file || !b.file || a.edited || b.edited || a.size != b.size) {
        return false;
    }
    char left[4096];
    char right[sizeof left];
    for (size_t done = 0; done < a.size; done += sizeof left) {
        size_t size = a.size - done < sizeof left ? a.size - done : sizeof left;
        if (orw_file_read(a.file, a.offset + done, left, size) != 0 ||
            orw_file_read(b.file, b.offset + done, right, size) != 0 || memcmp(left, right, size) != 0) {
            return false;
        }
    }
    return true;
}

static bool has_external_tensor(const orw_attribute *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const orw_tensor *const *tensors;
        for (size_t k = 0, held = orw_attribute_tensors(&attributes[i], &tensors); k < held; k++) {
            if (tensors[k]->external) {
                return true;
            }
        }
    }
    return false;
}

/* Equal bytes may still name different side files. */
static bool is_self_contained(const orw_function *function)
{
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_graph *const *graphs;
        if (orw_attribute_graphs(&function->attributes.items[i], &graphs) > 0) {
            return false;
        }
    }
    bool found = has_external_tensor(function->attributes.items, function->attributes.count);
    for (const orw_node *node = function->body->first; node; node = orw_graph_next(function->body, node)) {
        found |= has_external_tensor(node->attributes, node->attribute_count);
        const orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            for (const orw_value *value = inner->first_initializer; value; value = value->next_initializer) {
                found |= value->tensor->external != NULL;
            }
        }
    }
    return !found;
}

static bool calls_nothing(const orw_function *function)
{
    const orw_node *node = function->body->first;
    while (node && !orw_node_callee(node)) {
        node = orw_graph_next(function->body, node);
    }
    return !node;
}

static bool is_twin(const namer *naming, const orw_function *function)
{
    const orw_function *holder = orw_map_get(&naming->holders, label_of(naming->scratch, function, function->name));
    return holder && has_same_bytes(holder->origin, function->origin) && is_self_contained(function);
}

static bool is_taken(const namer *naming, const orw_function *function, const char *name)
{
    const char *label = label_of(naming->scratch, function, name);
    return orw_map_get(&naming->holders, label) || orw_map_get(&naming->operators, label) ||
           (name != function->name &&
            orw_model_function(function->body->model, function->domain, name, function->overload));
}

static void hold(namer *naming, orw_function *function, const char *name)
{
    orw_arena *arena = naming->composer->arena;
    *orw_map_slot(arena, &naming->holders, label_of(arena, function, name)) = function;
}

static void give_name(namer *naming, orw_stage *stage, orw_function *function)
{
    orw_arena *arena = naming->composer->arena;
    char *renamed = NULL;
    for (unsigned suffix = 2; is_taken(naming, function, renamed ? renamed : function->name); suffix++) {
        renamed = orw_format(arena, "%s_%u", function->name, suffix);
    }
    if (renamed) {
        *orw_map_slot_pointer(arena, &stage->new_names, function) = renamed;
        orw_note(naming->composer->context->diags, "compose", "function %s of %s is now %s",
                 label_of(arena, function, function->name), stage->model->path, label_of(arena, function, renamed));
    }
    hold(naming, function, renamed ? renamed : function->name);
}

/* Twins that call other functions mean the same only if those do too, which is certain when nothing is renamed. */
static void name_stage(namer *naming, orw_stage *stage)
{
    bool renames = false;
    for (const orw_function *function = stage->model->first_function; function; function = function->next) {
        renames |= is_taken(naming, function, function->name) && !is_twin(naming, function);
    }
    for (orw_function *function = stage->model->first_function; function; function = function->next) {
        if (is_twin(naming, function) && (calls_nothing(function) || (!renames && naming->has_only_originals))) {
            *orw_map_slot_pointer(naming->composer->arena, &stage->shared, function) = function;
        } else {
            give_name(naming, stage, function);
        }
    }
    naming->has_only_originals &= !renames;
}

static orw_status hold_host_function(namer *naming, orw_function *function)
{
    const orw_node *node = orw_map_get(&naming->operators, label_of(naming->scratch, function, function->name));
    if (node) {
        orw_diag *diag =
            orw_node_report(naming->composer->context->diags, ORW_ERROR, "function-clash", node,
                            "uses the operator %s, which in %s is a local function",
                            label_of(naming->scratch, function, function->name), naming->composer->host->path);
        orw_diag_help(diag, "run `onnxrw inline-functions` on that model first");
        return ORW_REFUSED;
    }
    hold(naming, function, function->name);
    return ORW_OK;
}

orw_status orw_composer_name_functions(orw_composer *composer)
{
    namer naming = {.composer = composer, .scratch = orw_arena_new(composer->arena), .has_only_originals = true};
    for (size_t i = 0; i < composer->count; i++) {
        note_operators(&naming, composer->stages[i].model);
    }
    for (orw_function *function = composer->host->first_function; function; function = function->next) {
        ORW_TRY(hold_host_function(&naming, function));
    }
    for (size_t i = 0; i < composer->count; i++) {
        if (composer->stages[i].model != composer->host) {
            name_stage(&naming, &composer->stages[i]);
        }
    }
    return ORW_OK;
}

void orw_composer_retarget_call(orw_cloner *cloner, const orw_node *original, orw_node *copy)
{
    const orw_stage *stage = cloner->closure;
    const orw_function *callee = orw_node_callee(original);
    const char *name = callee ? orw_map_get_pointer(&stage->new_names, callee) : NULL;
    if (name) {
        orw_node_set_operator(copy, copy->domain, name, copy->overload);
    }
}

static void copy_function(orw_model *host, orw_stage *stage, const orw_function *function)
{
    const char *name = orw_map_get_pointer(&stage->new_names, function);
    orw_function *copy =
        orw_model_add_function(host, function->domain, name ? name : function->name, function->overload);
    copy->doc_string = function->doc_string;
    copy->origin = function->origin;
    copy->origin.edited = true;
    for (size_t i = 0; i < function->imports.count; i++) {
        ORW_PUSH(host->arena, &copy->imports, function->imports.items[i]);
    }
    copy->body = orw_clone_graph(&stage->cloner, function->body, copy->body);
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_attribute attribute = function->attributes.items[i];
        orw_clone_subgraphs(&stage->cloner, &attribute, copy->body);
        ORW_PUSH(host->arena, &copy->attributes, attribute);
    }
}

void orw_composer_copy_functions(orw_composer *composer, orw_stage *stage)
{
    for (const orw_function *function = stage->model->first_function; function; function = function->next) {
        if (!orw_map_get_pointer(&stage->shared, function)) {
            copy_function(composer->host, stage, function);
        }
    }
}
