/* Inferring again what follows a change of type, without trusting what was declared for the old one. */
#include "rule/drive/retype.h"

#include "infer/infer.h"
#include "ir/constant.h"

/* Returns whether it was not marked before. */
static bool mark_changed(orw_type_changes *retyping, const void *changed)
{
    void **slot = orw_map_slot_pointer(retyping->arena, &retyping->changed, changed);
    bool is_new = !*slot;
    *slot = retyping;
    return is_new;
}

/* What an output can still declare where inference finds no more: a graph's outputs need an element type and a rank. */
static const orw_type *output_type(orw_arena *arena, const orw_type *found, const orw_type *former)
{
    if (!former || former->kind != ORW_TYPE_TENSOR || (found && found->kind != ORW_TYPE_TENSOR)) {
        return found ? found : former;
    }
    orw_type *type =
        orw_type_rank(found) >= 0 ? orw_type_copy(arena, found) : orw_type_tensor(arena, ORW_UNDEFINED, former->rank);
    type->dtype = orw_type_dtype(found) ? found->dtype : former->dtype;
    return type;
}

static void declare_again(orw_value *value)
{
    orw_arena *arena = value->graph->arena;
    const orw_type *found = orw_type_public(arena, value->type);
    for (orw_declaration *each = value->declarations, *next; each; each = next) {
        next = each->sibling;
        const orw_type *type = each->role == ORW_DECLARES_OUTPUT ? output_type(arena, found, each->type) : found;
        if (!type && each->role == ORW_DECLARES_INFO) {
            orw_declaration_remove(each);
        } else if (each->type && !orw_type_equal(type, each->type)) {
            orw_declaration_set_type(each, orw_type_copy(arena, type));
        }
    }
}

/* Inference fills its gaps from declarations, which here describe the old values. */
static void infer_undeclared(orw_arena *scratch, orw_node *node)
{
    orw_declaration **declarations = ORW_ARRAY(scratch, orw_declaration *, node->output_count);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            declarations[i] = node->outputs[i]->declarations;
            node->outputs[i]->declarations = NULL;
        }
    }
    orw_infer_node(node);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            node->outputs[i]->declarations = declarations[i];
        }
    }
}

static void refresh(orw_type_changes *retyping, orw_arena *scratch, orw_node *node)
{
    const orw_type **former = ORW_ARRAY(scratch, const orw_type *, node->output_count);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            former[i] = node->outputs[i]->type;
        }
    }
    infer_undeclared(scratch, node);
    for (size_t i = 0; i < node->output_count; i++) {
        orw_value *output = node->outputs[i];
        /* A Shape keeps its type and changes its elements. */
        if (output && (!output->type || output->facts || !orw_type_equal(former[i], output->type))) {
            declare_again(output);
            mark_changed(retyping, output);
        }
    }
}

void orw_type_changes_add(orw_type_changes *retyping, orw_arena *scratch, orw_value *output, orw_value *result)
{
    if (output->is_removed) {
        mark_changed(retyping, result);
        return;
    }
    if (output->producer) {
        infer_undeclared(scratch, output->producer);
    }
    declare_again(output);
    mark_changed(retyping, output);
    if (output->graph->function) {
        mark_changed(retyping, output->graph->function);
    }
}

static bool reads_changed(const orw_type_changes *retyping, orw_arena *scratch, const orw_node *node)
{
    orw_values read = {0};
    orw_node_add_reads(scratch, &read, node);
    for (size_t i = 0; i < read.count; i++) {
        if (orw_map_get_pointer(&retyping->changed, read.items[i])) {
            return true;
        }
    }
    const orw_function *callee = orw_node_callee(node);
    return callee && orw_map_get_pointer(&retyping->changed, callee);
}

bool orw_type_changes_visit(orw_type_changes *retyping, orw_arena *scratch, orw_node *node)
{
    if (!reads_changed(retyping, scratch, node)) {
        return false;
    }
    refresh(retyping, scratch, node);
    return node->graph->function && mark_changed(retyping, node->graph->function);
}
