/* Merges equal nodes, equal constants and equal shape values. A fingerprint finds a candidate, a comparison decides. */
#include "pass/simplify/sweep.h"

#include "infer/infer.h"
#include "ir/constant.h"
#include "op/traits.h"
#include "schema/traits.h"

#include <assert.h>
#include <string.h>

enum {
    SAMPLE = 256 /* bytes at the start of a weight, which nearly always tell it from the others */
};

/* The first word of a key, which says what its slot holds. */
enum kind {
    NODE,
    SAMPLED_CONSTANT,
    WHOLE_CONSTANT,
    ELEMENTS
};

static void **slot_of(orw_sweep *sweep, enum kind kind, uint64_t hash)
{
    uint64_t key[] = {kind, hash};
    return orw_map_slot_bytes(sweep->arena, &sweep->seen, orw_copy(sweep->arena, key, sizeof key), sizeof key);
}

/* Whether `inner` may read the values of `outer`. An operator that we do not know may run its graphs apart. */
static bool sees(const orw_graph *inner, const orw_graph *outer)
{
    while (inner != outer && inner->parent && orw_node_schema(inner->parent)) {
        inner = inner->parent->graph;
    }
    return inner == outer;
}

static bool is_available(const orw_value *earlier, const orw_value *value)
{
    return earlier && earlier != value && orw_value_is_defined(earlier) && sees(value->graph, earlier->graph);
}

/* Nodes */

static uint64_t hash_tensor(const orw_tensor *tensor, size_t size)
{
    uint64_t hash = orw_hash(tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims, (uint64_t)tensor->dtype);
    if (tensor->dtype != ORW_STRING) {
        return orw_hash(tensor->data, size, hash);
    }
    const orw_bytes *strings = tensor->data;
    for (size_t i = 0; i < size / sizeof *strings; i++) {
        hash = orw_hash(strings[i].data, strings[i].size, hash);
    }
    return hash;
}

static bool commutes(const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    /* Before opset 7, only the second operand broadcasts, and an attribute says so. */
    return schema && node->input_count == 2 && node->attribute_count == 0 && orw_operator_is(schema->op, ORW_COMMUTES);
}

/* Whether leaving the attribute out would say the same. */
static bool is_default(orw_arena *scratch, const orw_node *node, const orw_attribute *attribute)
{
    const orw_schema *schema = orw_node_schema(node);
    return schema && !attribute->reference && orw_attribute_is_default(scratch, schema, attribute);
}

/* The parts whose order means nothing are summed. */
static uint64_t hash_node(orw_arena *scratch, const orw_node *node)
{
    uint64_t hash = orw_hash(node->op_type, strlen(node->op_type), node->output_count);
    bool has_order = !commutes(node);
    for (size_t i = 0; i < node->input_count; i++) {
        hash += orw_hash(&(uintptr_t){(uintptr_t)node->inputs[i].value}, sizeof(uintptr_t), has_order ? i : 0);
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        if (!is_default(scratch, node, attribute)) {
            const orw_tensor *content = orw_attribute_tensor(scratch, attribute);
            uint64_t seed = content ? hash_tensor(content, content->size) : 0;
            hash += orw_hash(attribute->name, strlen(attribute->name), seed);
        }
    }
    return hash;
}

static bool has_attributes_of(orw_arena *scratch, const orw_node *node, const orw_node *other)
{
    for (size_t i = 0; i < other->attribute_count; i++) {
        const orw_attribute *wanted = &other->attributes[i];
        const orw_attribute *own = orw_node_attribute(node, wanted->name);
        if (own ? !orw_attribute_equal(scratch, own, wanted) : !is_default(scratch, other, wanted)) {
            return false;
        }
    }
    return true;
}

static bool same_inputs(const orw_node *first, const orw_node *second)
{
    assert(first->input_count == second->input_count);
    bool same = true;
    for (size_t i = 0; same && i < first->input_count; i++) {
        same = first->inputs[i].value == second->inputs[i].value;
    }
    return same || (commutes(first) && commutes(second) && first->inputs[0].value == second->inputs[1].value &&
                    first->inputs[1].value == second->inputs[0].value);
}

static bool same_work(orw_arena *scratch, const orw_node *first, const orw_node *second)
{
    bool same = first->input_count == second->input_count && first->output_count == second->output_count &&
                !strcmp(first->op_type, second->op_type) && !strcmp(first->domain, second->domain) &&
                !strcmp(first->overload, second->overload) && same_inputs(first, second);
    for (size_t i = 0; same && i < first->output_count; i++) {
        same = !first->outputs[i] == !second->outputs[i];
    }
    return same && has_attributes_of(scratch, first, second) && has_attributes_of(scratch, second, first);
}

/* A name that must stay can move to the earlier node, if that has none of its own to keep and lies in the same graph.
 */
static bool can_take_names(const orw_node *earlier, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] && orw_value_is_public(node->outputs[i]) &&
            (earlier->graph != node->graph || orw_value_is_public(earlier->outputs[i]))) {
            return false;
        }
    }
    return true;
}

/* Whether it applies a matrix or a kernel of weights. */
static bool is_layer(const orw_node *node)
{
    const orw_tensor *weight = orw_value_constant(orw_node_input(node, 1));
    return weight && weight->rank >= 2 && orw_dtype_is_float(weight->dtype);
}

static void merge_output(orw_node *earlier, orw_value *output, size_t index)
{
    orw_value *twin = earlier->outputs[index];
    if (!orw_value_is_public(output)) {
        orw_value_redirect(output, twin);
        return;
    }
    orw_node_set_output(earlier, index, output);
    orw_value_redirect(twin, output);
    orw_value_retire(twin);
    output->is_renamed = true; /* it is now defined earlier, where a subgraph may have a value of its name */
}

bool orw_merge_node(orw_sweep *sweep, orw_node *node)
{
    void **slot = slot_of(sweep, NODE, hash_node(sweep->scratch, node));
    orw_node *earlier = *slot;
    if (!earlier || earlier->is_removed || !sees(node->graph, earlier->graph) ||
        !same_work(sweep->scratch, earlier, node)) {
        *slot = node;
        return false;
    }
    if (!can_take_names(earlier, node) || orw_node_effect(sweep, node) != ORW_PURE) {
        return false;
    }
    if (sweep->spares_layers && is_layer(node)) {
        sweep->has_spared = true;
        return false;
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            merge_output(earlier, node->outputs[i], i);
        }
    }
    orw_node_remove(node);
    sweep->counts[ORW_MERGED_NODE]++;
    return true;
}

/* Shape values */

static bool same_element(orw_element earlier, orw_element known)
{
    assert(known.kind != ORW_ELEMENT_UNKNOWN);
    if (earlier.kind != known.kind) {
        return false;
    }
    if (known.kind == ORW_ELEMENT_NUMBER) {
        return earlier.number == known.number;
    }
    return strcmp(earlier.symbol, known.symbol) == 0;
}

static bool same_elements(orw_arena *scratch, orw_value *earlier, const orw_value *value, const orw_element *elements,
                          size_t count)
{
    size_t known = 0;
    const orw_element *others = orw_value_elements(scratch, earlier, &known);
    bool same = others && known == count && orw_type_equal(earlier->type, value->type);
    for (size_t i = 0; same && i < count; i++) {
        same = same_element(others[i], elements[i]);
    }
    return same;
}

/* False if an element is unknown. */
static bool hash_elements(uint64_t *hash, const orw_element *elements, size_t count)
{
    for (const orw_element *element = elements; element < elements + count; element++) {
        if (element->kind == ORW_ELEMENT_UNKNOWN) {
            return false;
        }
        if (element->kind == ORW_ELEMENT_NUMBER) {
            *hash = orw_hash(&element->number, sizeof element->number, *hash);
        } else {
            *hash = orw_hash(element->symbol, strlen(element->symbol), *hash);
        }
    }
    return true;
}

bool orw_merge_elements(orw_sweep *sweep, orw_node *node)
{
    orw_value *value = orw_node_output(node, 0);
    size_t count = 0;
    const orw_element *elements = orw_output_elements(sweep, node, &count);
    if (!elements) {
        return false;
    }
    uint64_t hash = 2 * (uint64_t)value->type->dtype + (uint64_t)value->type->rank;
    if (!hash_elements(&hash, elements, count)) {
        return false;
    }
    void **slot = slot_of(sweep, ELEMENTS, hash);
    orw_value *earlier = *slot;
    if (!is_available(earlier, value) || !same_elements(sweep->scratch, earlier, value, elements, count)) {
        *slot = value;
        return false;
    }
    if (orw_value_is_public(value) || orw_node_effect(sweep, node) != ORW_PURE) {
        return false;
    }
    orw_value_redirect(value, earlier);
    orw_node_remove(node);
    sweep->counts[ORW_MERGED_NODE]++;
    return true;
}

/* Constants */

/* Hashes at most `most` bytes of the payload, and reads no more than that if it can. False if it cannot be read. */
static bool hash_constant(uint64_t *hash, orw_arena *scratch, const orw_tensor *tensor, size_t most)
{
    if (!tensor->data && tensor->span.file && tensor->span.size > most && !tensor->varints && !tensor->fault) {
        orw_tensor start = *tensor;
        start.data = orw_alloc(scratch, most, 1);
        if (tensor->dtype == ORW_STRING || orw_file_read(tensor->span.file, tensor->span.offset, start.data, most)) {
            return false;
        }
        *hash = hash_tensor(&start, most);
        return true;
    }
    tensor = orw_tensor_load(scratch, tensor);
    if (!tensor) {
        return false;
    }
    *hash = hash_tensor(tensor, tensor->size < most ? tensor->size : most);
    return true;
}

/* The earlier constant with the same fingerprint. If there is none, `value` takes the slot. */
static orw_value *find_alike(orw_sweep *sweep, orw_value *value, enum kind kind)
{
    uint64_t hash;
    if (!hash_constant(&hash, sweep->scratch, orw_value_constant(value),
                       kind == SAMPLED_CONSTANT ? SAMPLE : SIZE_MAX)) {
        return NULL;
    }
    void **slot = slot_of(sweep, kind, hash);
    if (is_available(*slot, value) && orw_value_constant(*slot)) {
        return *slot;
    }
    *slot = value;
    return NULL;
}

static orw_value *find_equal_constant(orw_sweep *sweep, orw_value *value)
{
    for (int kind = SAMPLED_CONSTANT; kind <= WHOLE_CONSTANT; kind++) {
        orw_value *earlier = find_alike(sweep, value, (enum kind)kind);
        if (!earlier || orw_tensor_equal(sweep->scratch, orw_value_constant(earlier), orw_value_constant(value))) {
            return earlier;
        }
    }
    return NULL;
}

void orw_merge_constant(orw_sweep *sweep, orw_value *value)
{
    if (sweep->skips[ORW_MERGED_CONSTANT] || !orw_value_constant(value)) {
        return;
    }
    orw_value *earlier = find_equal_constant(sweep, value);
    if (!earlier || orw_value_is_public(value)) {
        return;
    }
    orw_value_redirect(value, earlier);
    if (value->producer) {
        orw_node_remove(value->producer);
    } else {
        orw_initializer_remove_if_unused(value);
    }
    sweep->counts[ORW_MERGED_CONSTANT]++;
}
