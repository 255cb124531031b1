/* Bringing a draft into the model. */
#include "rule/drive/rewrite.h"

#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/names.h"
#include "ir/walk.h"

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
    for (const orw_node *node = draft->first; node; node = node->next) {
        orw_node *copy = orw_clone_node(cloner, node, graph, before);
        for (orw_node *inner = copy; inner && orw_node_within(inner, graph) == copy;
             inner = orw_graph_next(graph, inner)) {
            settle_version(inner);
            names->inserted++;
        }
        orw_infer_node(copy);
        ORW_PUSH(cloner->arena, &added, copy);
    }
    return added;
}

orw_nodes orw_draft_insert(orw_cloner *cloner, const orw_graph *draft, orw_graph *graph, orw_node *before,
                           const char *stem)
{
    naming *names = ORW_NEW(cloner->arena, naming);
    *names = (naming){stem, stem, 0};
    return insert(cloner, draft, graph, before, names);
}

static bool can_take_name(const orw_value *result, const orw_value *output)
{
    return result->producer && result->graph == output->graph && !orw_value_is_public(result);
}

bool orw_rewrite_changes_nothing(const orw_rewrite *rewrite)
{
    const orw_node *root = rewrite->root;
    const orw_value *input = orw_node_input(root, 0);
    return orw_node_is(root, "Identity") && input && rewrite->results[0] == input &&
           orw_value_is_public(root->outputs[0]) &&
           (!input->producer || input->graph != root->graph || orw_value_is_public(input));
}

/* The output is to be a value that exists already. Returns the Identity that this takes, if any. */
static orw_node *forward(orw_node *root, orw_value *output, orw_value *result)
{
    if (!orw_value_is_public(output)) {
        orw_value_redirect(output, result);
        return NULL;
    }
    if (!can_take_name(result, output)) {
        orw_node *identity = orw_graph_add_node(root->graph, root, "", "Identity", 1, 1);
        if (!orw_graph_opset(root->graph, "")) {
            int64_t opset = orw_graph_opset(root->graph->model->graph, "");
            orw_graph_set_opset(root->graph, "", opset ? opset : 1);
        }
        orw_node_set_input(identity, 0, result);
        orw_node_set_output(identity, 0, output);
        return identity;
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

static bool is_taken_over(const orw_rewrite *rewrite, size_t index)
{
    const orw_value *result = rewrite->results[index];
    bool is_new = result && result->graph == rewrite->draft && result->producer;
    for (size_t i = 0; is_new && i < index; i++) {
        is_new = rewrite->results[i] != result;
    }
    return is_new;
}

/* The node that gives the first result inherits the root's name, doc string and metadata. */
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

static void connect_result(orw_cloner *cloner, const orw_rewrite *rewrite, orw_value **outputs, size_t index,
                           orw_nodes *added)
{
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
    orw_node *identity = forward(rewrite->root, outputs[index], result);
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

orw_nodes orw_rewrite_commit(orw_arena *scratch, const orw_rewrite *rewrite, const char *rule)
{
    orw_node *root = rewrite->root;
    orw_firing *firing = ORW_NEW(root->graph->arena, orw_firing);
    *firing = (orw_firing){.rule = rule, .root_inputs = root->input_count, .earlier = root->firing};
    orw_cloner cloner = {.arena = scratch, .firing = firing};
    orw_value **outputs = orw_copy(scratch, root->outputs, root->output_count * sizeof(orw_value *));
    const orw_type **types = ORW_ARRAY(scratch, const orw_type *, root->output_count);
    naming names = {root->op_type, root->name, 0};
    for (size_t i = 0; i < rewrite->originals.count; i++) {
        orw_clone_map(&cloner, rewrite->originals.items[i], rewrite->counterparts.items[i]);
    }
    for (size_t i = root->output_count; i-- > 0;) {
        types[i] = outputs[i] ? outputs[i]->type : NULL;
        if (outputs[i]) {
            names.value_stem = outputs[i]->name;
        }
        if (is_taken_over(rewrite, i)) {
            orw_clone_map(&cloner, rewrite->results[i], outputs[i]);
        }
    }
    /* A constant that is only a result becomes the output itself. */
    while (rewrite->draft->outputs.count > 0) {
        orw_declaration_remove(rewrite->draft->outputs.items[rewrite->draft->outputs.count - 1]);
    }
    orw_nodes added = insert(&cloner, rewrite->draft, root->graph, root, &names);
    bool has_heir = false;
    for (size_t i = 0; i < root->output_count; i++) {
        if (is_taken_over(rewrite, i)) {
            if (orw_type_rank(types[i]) >= 0 || !outputs[i]->type) {
                outputs[i]->type = types[i];
            }
            if (!has_heir) {
                inherit(outputs[i]->producer, root);
            }
            has_heir = true;
        } else if (rewrite->results[i]) {
            connect_result(&cloner, rewrite, outputs, i, &added);
        }
    }
    orw_node_remove_with_orphans(scratch, root);
    firing->kept = kept_nodes(rewrite);
    firing->depth = depth_after(rewrite, &added, names.inserted);
    return added;
}
