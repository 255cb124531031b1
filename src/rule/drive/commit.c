/* Bringing a draft into the model. */
#include "rule/drive/rewrite.h"

#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"
#include "ir/walk.h"

#include <assert.h>
#include <string.h>

/* Names grow with each rewrite of a rewrite, up to here. */
enum {
    LONGEST_STEM = 160
};

typedef struct naming {
    const char *value_stem, *node_stem;
    size_t inserted;
} naming;

static const char *joined(orw_arena *arena, const char *stem, const char *last)
{
    size_t stem_size = strlen(stem);
    size_t last_size = strlen(last);
    if (stem_size > LONGEST_STEM) {
        return stem;
    }
    char *name = orw_alloc(arena, stem_size + last_size + 2, 1);
    memcpy(name, stem, stem_size + 1);
    name[stem_size] = '_';
    memcpy(name + stem_size + 1, last, last_size + 1);
    return name;
}

static const char *name_value(orw_cloner *cloner, const orw_value *value)
{
    const naming *names = cloner->closure;
    if (value->name) {
        return value->name;
    }
    return joined(cloner->arena, names->value_stem, value->producer ? value->producer->op_type : "constant");
}

static const char *name_node(orw_cloner *cloner, const orw_node *node)
{
    const naming *names = cloner->closure;
    if (*node->name || !*names->node_stem) {
        return node->name;
    }
    return joined(cloner->arena, names->node_stem, node->op_type);
}

/* A scalar is not named after one node, since every rewrite that needs it shares it. */
static const char *name_constant(orw_cloner *cloner, const orw_value *value)
{
    const orw_tensor *tensor = value->tensor;
    if (value->name || tensor->rank > 0 || !tensor->data || !orw_dtype_of(tensor->dtype)->ordinary) {
        return name_value(cloner, value);
    }
    return joined(cloner->arena, orw_dtype_name(tensor->dtype), "scalar");
}

static void settle_version(orw_node *node)
{
    if (node->opset && !orw_graph_has_import(node->graph, node->domain)) {
        orw_graph_set_opset(node->graph, node->domain, node->opset);
    }
    if (node->opset == orw_graph_opset(node->graph, node->domain)) {
        node->opset = 0;
    }
}

static orw_nodes insert(orw_cloner *cloner, const orw_graph *draft, orw_graph *graph, orw_node *before, naming *names)
{
    orw_nodes added = {0};
    cloner->closure = names;
    cloner->value_name = name_value;
    cloner->node_name = name_node;
    for (orw_value *value = draft->first_initializer; value; value = value->next_initializer) {
        if (value->use_count > 0) {
            orw_clone_map(cloner, value, orw_graph_constant(graph, value->tensor, name_constant(cloner, value)));
        }
    }
    orw_node *above = before ? before->prev : graph->last;
    orw_clone_nodes(cloner, draft, graph, before);
    for (orw_node *copy = above ? above->next : graph->first; copy != before; copy = copy->next) {
        assert(copy);
        for (orw_node *inner = copy; inner && orw_node_within(inner, graph) == copy;
             inner = orw_graph_next(graph, inner)) {
            settle_version(inner);
            names->inserted++;
        }
        ORW_PUSH(cloner->arena, &added, copy);
    }
    return added;
}

orw_nodes orw_draft_insert(orw_cloner *cloner, const orw_graph *draft, orw_graph *graph, orw_node *before,
                           const char *stem)
{
    naming *names = ORW_NEW(cloner->arena, naming);
    *names = (naming){stem, stem, 0};
    orw_nodes added = insert(cloner, draft, graph, before, names);
    orw_infer_nodes(added.items, added.count, NULL);
    return added;
}

static bool can_take_name(const orw_value *result, const orw_value *output)
{
    return result->producer && result->graph == output->graph && !orw_value_is_public(result);
}

bool orw_rewrite_changes_nothing(const orw_rewrite *rewrite)
{
    const orw_node *root = rewrite->root;
    const orw_value *input = orw_node_input(root, 0);
    return rewrite->outputs.count == 1 && orw_node_is(root, "Identity") && input && rewrite->results[0] == input &&
           orw_value_is_public(root->outputs[0]) &&
           (!input->producer || input->graph != root->graph || orw_value_is_public(input));
}

/* The output is to be a value that exists already. Returns the Identity that this takes, if any. */
static orw_node *forward(orw_node *before, orw_value *output, orw_value *result)
{
    if (!orw_value_is_public(output)) {
        orw_value_redirect(output, result);
        return NULL;
    }
    if (!can_take_name(result, output)) {
        return orw_graph_add_identity(before->graph, before, result, output);
    }
    orw_node *producer = result->producer;
    for (size_t i = 0; result->producer; i++) {
        if (producer->outputs[i] == result) {
            orw_node_set_output(producer, i, output);
        }
    }
    orw_value_redirect(result, output);
    orw_value_retire(result);
    output->is_renamed = true; /* it is now defined earlier, where a subgraph may have a value of its name */
    return NULL;
}

/* Whether a rule works on its own result, whose operator comes back once, with fewer inputs. */
static bool whittles(const orw_node *root, const orw_nodes *added)
{
    size_t heirs = 0;
    bool is_shorter = false;
    for (size_t i = 0; i < added->count; i++) {
        if (added->items[i]->op_type == root->op_type) {
            heirs++;
            is_shorter = added->items[i]->input_count < root->input_count;
        }
    }
    return heirs == 1 && is_shorter && root->firing && root->firing->rule == added->items[0]->firing->rule;
}

/* Only a rewrite that leaves as many nodes and inputs as it found can go on for ever, so only that kind is deeper. */
static uint32_t depth_after(const orw_rewrite *rewrite, const orw_nodes *added, size_t inserted)
{
    uint32_t depth = 0;
    size_t removed = 0;
    if (!rewrite->root->firing) {
        return 1; /* the model's own nodes run out */
    }
    for (size_t i = 0; i < rewrite->matched.count; i++) {
        const orw_node *node = rewrite->matched.items[i];
        bool is_first = true;
        for (size_t k = 0; k < i; k++) {
            is_first = is_first && rewrite->matched.items[k] != node;
        }
        if (node->is_removed && is_first) {
            removed++;
            if (node->firing && node->firing->depth > depth) {
                depth = node->firing->depth;
            }
        }
    }
    return depth + (inserted >= removed && !whittles(rewrite->root, added));
}

static bool is_new_result(const orw_rewrite *rewrite, size_t index)
{
    const orw_value *result = rewrite->results[index];
    return result && result->graph == rewrite->draft && result->producer;
}

/* Of the outputs that share one new value, the first is mapped last, and so is the one that its node takes over. */
static bool is_taken_over(const orw_cloner *cloner, const orw_rewrite *rewrite, size_t index)
{
    return is_new_result(rewrite, index) &&
           orw_clone_lookup(cloner, rewrite->results[index]) == rewrite->outputs.items[index];
}

/* The node that gives a replaced node's first result inherits its name, doc string and metadata. */
static void inherit(orw_node *heir, const orw_node *root)
{
    if (*root->name) {
        orw_node_set_name(heir, root->name);
    }
    if (!heir->origin.file) {
        heir->origin = root->origin;
        heir->origin.edited = true;
    }
}

static orw_node *place_of(const orw_rewrite *rewrite)
{
    return rewrite->placement.before ? rewrite->placement.before : rewrite->root;
}

static void connect_result(orw_cloner *cloner, const orw_rewrite *rewrite, size_t index, orw_nodes *added)
{
    orw_value **outputs = rewrite->outputs.items;
    orw_value *drafted = rewrite->results[index];
    orw_value *result = orw_clone_lookup(cloner, drafted);
    if (result == drafted && drafted->graph == rewrite->draft) {
        orw_value_make_constant(outputs[index], drafted->tensor);
        if (outputs[index]->producer) {
            outputs[index]->producer->firing = cloner->firing;
            ((naming *)cloner->closure)->inserted++;
        }
        return;
    }
    for (size_t i = 0; i < index; i++) {
        if (rewrite->results[i] == drafted && result->is_removed) {
            result = outputs[i];
        }
    }
    orw_node *identity = forward(place_of(rewrite), outputs[index], result);
    if (identity) {
        identity->firing = cloner->firing;
        ORW_PUSH(cloner->arena, added, identity);
    }
}

static orw_node **kept_nodes(const orw_rewrite *rewrite)
{
    orw_node **kept = NULL;
    for (size_t i = 0, count = 0; i < rewrite->matched.count; i++) {
        if (!rewrite->matched.items[i]->is_removed) {
            if (!kept) {
                kept = ORW_ARRAY(rewrite->root->graph->arena, orw_node *, rewrite->matched.count + 1);
            }
            kept[count++] = rewrite->matched.items[i];
        }
    }
    return kept;
}

/* What a replaced value was before the commit. */
typedef struct former_output {
    orw_node *producer;
    size_t position;
    const orw_type *type;
} former_output;

static former_output *note_outputs(orw_arena *scratch, const orw_values *outputs, const orw_node *root)
{
    former_output *former = ORW_ARRAY(scratch, former_output, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        const orw_value *output = outputs->items[i];
        if (!output) {
            continue;
        }
        former[i] = (former_output){output->producer, 0, output->type};
        while (output->producer != root && output->producer->outputs[former[i].position] != output) {
            former[i].position++;
        }
    }
    return former;
}

/* Of several nodes that one new node replaces, the root comes first. */
static void connect_results(orw_cloner *cloner, const orw_rewrite *rewrite, const former_output *former,
                            orw_nodes *added)
{
    orw_map settled = {0}; /* the replaced nodes that have an heir, and their heirs */
    for (size_t i = 0; i < rewrite->outputs.count; i++) {
        orw_value *output = rewrite->outputs.items[i];
        if (!rewrite->results[i]) {
            continue;
        }
        if (place_of(rewrite) != former[i].producer) {
            output->is_renamed = true; /* it may now be defined before a subgraph that has a value of its name */
        }
        if (!is_taken_over(cloner, rewrite, i)) {
            connect_result(cloner, rewrite, i, added);
            continue;
        }

        if (!rewrite->retypes) {
            orw_declare_lost_type(output, former[i].type);
        }
        if (!rewrite->retypes && (orw_type_rank(former[i].type) >= 0 || !output->type)) {
            output->type = former[i].type;
        }
        bool stays = former[i].producer != rewrite->root && former[i].producer->output_count > 1;
        if (stays || orw_map_get_pointer(&settled, former[i].producer) ||
            orw_map_get_pointer(&settled, output->producer)) {
            continue;
        }
        inherit(output->producer, former[i].producer);
        if (i + 1 < rewrite->outputs.count) {
            *orw_map_slot_pointer(cloner->arena, &settled, former[i].producer) = output;
            *orw_map_slot_pointer(cloner->arena, &settled, output->producer) = output;
        }
    }
}

/* A node that stays for the sake of another output must still have those that were taken from it. */
static void remove_replaced(orw_arena *scratch, const orw_rewrite *rewrite, const former_output *former)
{
    orw_node_remove_with_orphans(scratch, rewrite->root);
    for (size_t i = rewrite->root->output_count; i < rewrite->outputs.count; i++) {
        if (orw_node_is_unread(former[i].producer)) {
            orw_node_remove_with_orphans(scratch, former[i].producer);
        }
    }
    for (size_t i = rewrite->root->output_count; i < rewrite->outputs.count; i++) {
        orw_node *node = former[i].producer;
        if (!node->is_removed && !node->outputs[former[i].position]) {
            const char *name = joined(scratch, rewrite->outputs.items[i]->name, "unused");
            orw_value *spare = orw_value_new(node->graph, orw_fresh_name(node->graph->model, ORW_VALUE_NAME, name));
            spare->type = former[i].type;
            orw_node_set_output(node, former[i].position, spare);
        }
    }
}

/* A constant that other rewrites share keeps its own name, and so does one whose source is still there. */
static void name_edited_weights(const orw_cloner *cloner, const orw_rewrite *rewrite)
{
    orw_map given = {0};
    for (size_t i = 0; i < rewrite->edited_weights.count; i++) {
        orw_edited_weight weight = rewrite->edited_weights.items[i];
        orw_value *value = orw_clone_lookup(cloner, weight.value);
        if (value != weight.value && !value->is_removed && value->use_count == weight.value->use_count &&
            !orw_value_is_public(value) && weight.source->is_removed && weight.source->graph == value->graph &&
            !orw_map_get_pointer(&given, weight.source)) {
            *orw_map_slot_pointer(cloner->arena, &given, weight.source) = value;
            orw_value_rename(value, weight.source->name);
        }
    }
}

orw_nodes orw_rewrite_commit(orw_arena *scratch, const orw_rewrite *rewrite, const char *rule)
{
    orw_node *root = rewrite->root;
    assert(!root->is_removed && rewrite->outputs.count >= root->output_count);
    orw_firing *firing = ORW_NEW(root->graph->arena, orw_firing);
    *firing = (orw_firing){.rule = rule, .root_inputs = root->input_count, .earlier = root->firing};
    orw_cloner cloner = {.arena = scratch, .firing = firing};
    const former_output *former = note_outputs(scratch, &rewrite->outputs, root);
    naming names = {root->op_type, root->name, 0};
    for (size_t i = 0; i < rewrite->originals.count; i++) {
        orw_clone_map(&cloner, rewrite->originals.items[i], rewrite->counterparts.items[i]);
    }
    for (size_t i = rewrite->outputs.count; i-- > 0;) {
        orw_value *output = rewrite->outputs.items[i];
        if (output) {
            names.value_stem = output->name;
        }
        if (is_new_result(rewrite, i)) {
            orw_clone_map(&cloner, rewrite->results[i], output);
        }
    }
    /* A constant that is only a result becomes the output itself. */
    while (rewrite->draft->outputs.count > 0) {
        orw_declaration_remove(rewrite->draft->outputs.items[rewrite->draft->outputs.count - 1]);
    }
    orw_make_room(&rewrite->placement);
    orw_nodes added = insert(&cloner, rewrite->draft, root->graph, place_of(rewrite), &names);
    orw_infer_nodes(added.items, added.count, rewrite->situations);
    connect_results(&cloner, rewrite, former, &added);
    remove_replaced(scratch, rewrite, former);
    name_edited_weights(&cloner, rewrite);
    firing->kept = kept_nodes(rewrite);
    firing->depth = depth_after(rewrite, &added, names.inserted);
    return added;
}
