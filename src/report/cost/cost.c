/* Adds up the costs of nodes, following which activations are alive. */
#include "report/cost/cost.h"

#include "infer/cost.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "op/row.h"
#include "select/modules.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_SCOPE = 32
};

typedef struct activation {
    orw_amount bytes;
    size_t readers_left;
} activation;

typedef struct group {
    orw_cost cost;
    ORW_VEC(struct group *) inner;
} group;

typedef struct ledger {
    orw_arena *arena, *scratch;
    orw_costs *costs;
    orw_amount alive;
    orw_map activations; /* by value. What is not here is a weight, or is computed from weights alone */
    orw_map counted_weights, operators, scopes;
    orw_modules modules;
    group outermost;
} ledger;

/* What one node adds to each of its groups. */
typedef struct entry {
    orw_node *node;
    orw_amount multiply_adds;
    bool is_known;
    uint64_t parameters, weight_bytes;
} entry;

static void allocate(ledger *book, const orw_value *value)
{
    activation *made = ORW_NEW(book->arena, activation);
    made->readers_left = value->use_count;
    if (!orw_amount_of(&made->bytes, book->arena, orw_value_bytes(book->scratch, value)) ||
        !orw_amount_add(book->arena, &book->alive, &made->bytes, 1)) {
        made->bytes.count = 0;
        book->costs->unsized++;
    }
    *orw_map_slot_pointer(book->arena, &book->activations, value) = made;
}

/* Frees the activation if these were its last readers. */
static void release(ledger *book, const orw_value *value, size_t readers)
{
    activation *held = value ? orw_map_get_pointer(&book->activations, value) : NULL;
    if (!held) {
        return;
    }
    if (readers < held->readers_left) {
        held->readers_left -= readers;
        return;
    }
    orw_amount_add(book->arena, &book->alive, &held->bytes, -1);
    held->bytes.count = 0;
}

static void count_weights(ledger *book, entry *item)
{
    for (size_t i = 0; i < item->node->input_count; i++) {
        orw_value *value = item->node->inputs[i].value;
        const orw_tensor *tensor = value && value->is_initializer ? value->tensor : orw_value_constant(value);
        if (tensor && orw_tensor_bytes(tensor) >= 0 && !orw_map_get_pointer(&book->counted_weights, value)) {
            *orw_map_slot_pointer(book->arena, &book->counted_weights, value) = value;
            item->parameters += (uint64_t)orw_tensor_count(tensor);
            item->weight_bytes += (uint64_t)orw_tensor_bytes(tensor);
        }
    }
}

static void charge(ledger *book, orw_cost *cost, const entry *item)
{
    cost->nodes++;
    cost->parameters += item->parameters;
    cost->weight_bytes += item->weight_bytes;
    if (!item->is_known || !orw_amount_add(book->arena, &cost->multiply_adds, &item->multiply_adds, 1)) {
        cost->uncounted++;
    }
    if (!cost->peak_node || orw_amount_sample(&book->alive) > orw_amount_sample(&cost->peak)) {
        cost->peak_node = item->node;
        cost->peak.count = 0;
        for (size_t i = 0; i < book->alive.count; i++) {
            ORW_PUSH(book->arena, &cost->peak, book->alive.items[i]);
        }
    }
}

static orw_cost *operator_group(ledger *book, const orw_node *node)
{
    const char *label = orw_operator_label(book->scratch, node->domain, node->op_type, node->overload);
    orw_cost *cost = orw_map_get(&book->operators, label);
    if (!cost) {
        cost = ORW_NEW(book->arena, orw_cost);
        cost->name = orw_strdup(book->arena, label);
        *orw_map_slot(book->arena, &book->operators, cost->name) = cost;
        ORW_PUSH(book->arena, &book->costs->operators, cost);
    }
    return cost;
}

/* The scope that the first `length` bytes of the path name. */
static group *scope_group(ledger *book, group *outer, const char *path, size_t length)
{
    group *scope = orw_map_get_bytes(&book->scopes, path, length);
    if (!scope) {
        scope = ORW_NEW(book->arena, group);
        scope->cost = (orw_cost){orw_strndup(book->arena, path, length), outer->cost.depth + 1};
        *orw_map_slot_bytes(book->arena, &book->scopes, scope->cost.name, length) = scope;
        ORW_PUSH(book->arena, &outer->inner, scope);
    }
    return scope;
}

static void charge_all(ledger *book, const entry *item)
{
    charge(book, &book->costs->total, item);
    charge(book, operator_group(book, item->node), item);
    const char *path = orw_node_module(&book->modules, item->node);
    group *scope = &book->outermost;
    for (size_t length = 0; path[length] && scope->cost.depth < DEEPEST_SCOPE;) {
        length += 1 + strcspn(path + length + 1, ".");
        scope = scope_group(book, scope, path, length);
        charge(book, &scope->cost, item);
    }
}

static double sample_of_graph(orw_arena *arena, const orw_graph *graph)
{
    double sample = 0;
    for (orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        orw_amount amount;
        orw_amount_of(&amount, arena, orw_node_multiply_adds(arena, node));
        sample += orw_amount_sample(&amount);
    }
    return sample;
}

static void count_graph(ledger *book, const orw_graph *graph, orw_element turns);

/* Of two branches, only the dearer one counts for the multiply-adds. */
static void count_subgraphs(ledger *book, orw_node *node, orw_element turns)
{
    const orw_op_row *row = orw_node_row(node);
    bool chooses = row && row->bodies && row->bodies->kind == ORW_BODY_BRANCH && orw_node_subgraph(node, 1);
    size_t spared = SIZE_MAX;
    if (chooses) {
        spared = sample_of_graph(book->scratch, orw_node_subgraph(node, 0)) >=
                 sample_of_graph(book->scratch, orw_node_subgraph(node, 1));
    } else {
        turns = orw_size_multiply(book->arena, turns, orw_node_turns(book->arena, node));
    }
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        count_graph(book, orw_node_subgraph(node, i), i == spared ? orw_number(0) : turns);
    }
}

/* Runtimes compute the others once, as they load the model. */
static bool makes_activations(const ledger *book, const orw_node *node, const orw_values *read)
{
    for (size_t i = 0; i < read->count; i++) {
        if (orw_map_get_pointer(&book->activations, read->items[i])) {
            return true;
        }
    }
    return orw_operator_is(orw_node_operator(node), ORW_RANDOM);
}

static void count_node(ledger *book, orw_node *node, orw_element turns)
{
    orw_values read = {0};
    orw_node_add_reads(book->arena, &read, node);
    if (orw_node_subgraph(node, 0)) {
        count_subgraphs(book, node, turns);
    }
    bool is_active = makes_activations(book, node, &read);
    for (size_t i = 0; is_active && i < node->output_count; i++) {
        if (node->outputs[i]) {
            allocate(book, node->outputs[i]);
        }
    }
    entry item = {node};
    orw_element each_turn = orw_node_multiply_adds(book->scratch, node);
    item.is_known = orw_is_exactly(each_turn, 0) || orw_amount_of(&item.multiply_adds, book->scratch,
                                                                  orw_size_multiply(book->scratch, each_turn, turns));
    count_weights(book, &item);
    charge_all(book, &item);
    for (size_t i = 0; i < read.count; i++) {
        if (read.items[i]->graph == node->graph) {
            release(book, read.items[i], 1);
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        release(book, node->outputs[i], 0);
    }
}

static void count_graph(ledger *book, const orw_graph *graph, orw_element turns)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const orw_value *input = graph->inputs.items[i]->use.value;
        if (!input->is_initializer) {
            allocate(book, input);
            release(book, input, 0);
        }
    }
    for (orw_node *node = graph->first; node; node = node->next) {
        count_node(book, node, turns);
        orw_arena_reset(book->scratch);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const orw_value *output = graph->outputs.items[i]->use.value;
        if (output && output->graph == graph) {
            release(book, output, SIZE_MAX);
        }
    }
}

static int dearer_first(const void *left, const void *right)
{
    const orw_cost *a = *(orw_cost *const *)left;
    const orw_cost *b = *(orw_cost *const *)right;
    double difference = orw_amount_sample(&b->multiply_adds) - orw_amount_sample(&a->multiply_adds);
    if (difference == 0) {
        difference = (double)b->weight_bytes - (double)a->weight_bytes;
    }
    if (difference == 0) {
        return strcmp(a->name, b->name);
    }
    return difference > 0 ? 1 : -1;
}

static void list_scopes(ledger *book, const group *outer)
{
    for (size_t i = 0; i < outer->inner.count; i++) {
        ORW_PUSH(book->arena, &book->costs->scopes, &outer->inner.items[i]->cost);
        list_scopes(book, outer->inner.items[i]);
    }
}

orw_costs *orw_count_costs(orw_arena *arena, orw_model *model, bool has_scopes)
{
    ledger book = {arena, orw_arena_new(arena), ORW_NEW(arena, orw_costs)};
    orw_infer_model(model);
    if (has_scopes) {
        book.modules = orw_model_modules(arena, model);
    }
    count_graph(&book, model->graph, orw_number(1));
    list_scopes(&book, &book.outermost);
    orw_cost_list *operators = &book.costs->operators;
    if (operators->count > 0) {
        qsort(operators->items, operators->count, sizeof(orw_cost *), dearer_first);
    }
    orw_arena_free(book.scratch);
    return book.costs;
}
