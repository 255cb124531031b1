/* The table of situations: one entry for each hash, which a newcomer replaces. */
#include "infer/situation.h"

#include "ir/constant.h"

enum {
    MOST_INPUTS = 3,
    MOST_ATTRIBUTES = 2,
    ENTRY_BITS = 8,
    FEWEST_NODES = 64
};

/* What the node lacks is zero. */
typedef struct situation {
    const orw_schema *schema;
    struct {
        const orw_type *type;
        const orw_tensor *constant;
    } inputs[MOST_INPUTS];
    struct {
        const orw_attribute_spec *spec;
        uint64_t bits;
    } attributes[MOST_ATTRIBUTES];
} situation;

typedef struct entry {
    situation key;
    const orw_type *result;
} entry;

struct orw_situations {
    entry entries[1 << ENTRY_BITS];
};

orw_situations *orw_situations_new(orw_arena *arena, const orw_model *model)
{
    return model->graph->node_count < FEWEST_NODES && !ORW_CHECK_INVARIANTS ? NULL : ORW_NEW(arena, orw_situations);
}

static uint64_t stir(uint64_t hash, uint64_t word)
{
    return (hash + word) * 0x9e3779b97f4a7c15U;
}

static bool add_inputs(situation *key, uint64_t *hash, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *input = node->inputs[i].value;
        if (!input || !input->type || input->facts || (input->is_initializer && input->tensor->sparse_values)) {
            return false;
        }
        key->inputs[i].type = input->type;
        key->inputs[i].constant = orw_value_constant(input);
        *hash = stir(*hash, (uintptr_t)input->type);
    }
    return true;
}

static bool add_attributes(situation *key, uint64_t *hash, const orw_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        const orw_attribute_spec *spec = orw_schema_attribute(key->schema, attribute->name);
        if (!spec || spec->value.type != attribute->type || attribute->reference || attribute->fault) {
            return false;
        }
        if (attribute->type == ORW_ATTRIBUTE_INT) {
            key->attributes[i].bits = (uint64_t)attribute->i;
        } else if (attribute->type == ORW_ATTRIBUTE_FLOAT) {
            memcpy(&key->attributes[i].bits, &attribute->f, sizeof attribute->f);
        } else {
            return false;
        }
        key->attributes[i].spec = spec;
        *hash = stir(*hash, key->attributes[i].bits);
    }
    return true;
}

static bool is_same(const situation *a, const situation *b)
{
    for (size_t i = 0; i < MOST_INPUTS; i++) {
        if (a->inputs[i].type != b->inputs[i].type || a->inputs[i].constant != b->inputs[i].constant) {
            return false;
        }
    }
    for (size_t i = 0; i < MOST_ATTRIBUTES; i++) {
        if (a->attributes[i].spec != b->attributes[i].spec || a->attributes[i].bits != b->attributes[i].bits) {
            return false;
        }
    }
    return a->schema == b->schema;
}

const orw_type **orw_situation_slot(orw_situations *table, const orw_node *node, const orw_schema *schema)
{
    if (!table || !schema || node->input_count > MOST_INPUTS || node->attribute_count > MOST_ATTRIBUTES ||
        node->output_count != 1 || !node->outputs[0]) {
        return NULL;
    }
    situation key = {schema};
    uint64_t hash = stir(0, (uintptr_t)schema);
    if (!add_inputs(&key, &hash, node) || !add_attributes(&key, &hash, node)) {
        return NULL;
    }
    entry *known = &table->entries[hash >> (64 - ENTRY_BITS)];
    if (!is_same(&known->key, &key)) {
        *known = (entry){key, NULL};
    }
    return &known->result;
}
