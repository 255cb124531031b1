/* Hashes nodes and weights, leaving out their names. */
#include "ir/walk.h"
#include "report/diff/pairing.h"
#include "text/digest.h"

static uint64_t operator_hash(const orw_node *node)
{
    return orw_hash_text(orw_hash_text(orw_hash_text(0, node->domain), node->op_type), node->overload);
}

/* A sum, since the order of attributes means nothing. */
static uint64_t attributes_hash(orw_arena *arena, const orw_node *node, size_t *unread)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < node->attribute_count; i++) {
        uint64_t digest;
        *unread += !orw_attribute_digest(&digest, arena, &node->attributes[i]);
        sum += orw_hash_text(digest, node->attributes[i].name);
    }
    return orw_hash_number(orw_hash_number(sum, node->input_count), node->output_count);
}

static void sign_value(orw_signatures *signatures, orw_arena *arena, orw_value *value, uint64_t digest)
{
    value->mark = (uint32_t)signatures->hashes.count;
    ORW_PUSH(arena, &signatures->hashes, digest);
}

/* Going by its uses also finds a value that nothing defines. */
static void sign_source(orw_signatures *signatures, orw_arena *arena, orw_value *value)
{
    if (value && !value->producer && !value->is_initializer) {
        sign_value(signatures, arena, value, 0);
    }
}

static void sign_declared(orw_signatures *signatures, orw_arena *arena, const orw_declarations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        sign_source(signatures, arena, list->items[i]->use.value);
    }
}

static void sign_node(orw_signatures *signatures, orw_arena *arena, orw_node *node, size_t *unread)
{
    uint64_t hashes[ORW_LIKENESS_COUNT];
    hashes[ORW_SAME_OPERATOR] = operator_hash(node);
    hashes[ORW_SAME_ATTRIBUTES] = orw_hash_number(hashes[ORW_SAME_OPERATOR], attributes_hash(arena, node, unread));
    hashes[ORW_SAME_WEIGHTS] = hashes[ORW_SAME_ATTRIBUTES];
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *input = node->inputs[i].value;
        sign_source(signatures, arena, input);
        uint64_t weight = input && input->is_initializer ? orw_weight_signature(signatures, input) : 0;
        hashes[ORW_SAME_WEIGHTS] = orw_hash_number(hashes[ORW_SAME_WEIGHTS], weight);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            sign_value(signatures, arena, node->outputs[i], 0);
        }
    }
    node->mark = (uint32_t)signatures->hashes.count;
    for (size_t i = 0; i < ORW_LIKENESS_COUNT; i++) {
        ORW_PUSH(arena, &signatures->hashes, hashes[i]);
    }
}

size_t orw_sign_model(orw_signatures *signatures, orw_arena *arena, orw_model *model)
{
    size_t unread = 0;
    orw_graphs graphs = orw_model_graphs(arena, model);
    for (size_t i = 0; i < graphs.count; i++) {
        for (orw_value *value = graphs.items[i]->first_initializer; value; value = value->next_initializer) {
            uint64_t digest;
            unread += !orw_tensor_digest(&digest, arena, value->tensor);
            sign_value(signatures, arena, value, digest);
        }
        sign_declared(signatures, arena, &graphs.items[i]->inputs);
        sign_declared(signatures, arena, &graphs.items[i]->outputs);
        for (orw_node *node = graphs.items[i]->first; node; node = node->next) {
            sign_node(signatures, arena, node, &unread);
        }
    }
    return unread;
}

uint64_t orw_node_signature(const orw_signatures *signatures, const orw_node *node, orw_likeness likeness)
{
    return signatures->hashes.items[node->mark + likeness];
}

uint64_t orw_weight_signature(const orw_signatures *signatures, const orw_value *initializer)
{
    return signatures->hashes.items[initializer->mark];
}
