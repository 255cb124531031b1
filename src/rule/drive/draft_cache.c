/* The draft cache. A match's key holds all that a cacheable question can find out about it. A match with more to find
 * out, such as a weight's values, has no key. */
#include "rule/drive/draft_cache.h"

#include "base/limits.h"
#include "ir/constant.h"

enum {
    MOST_DRAFTS = 64,
    MOST_NAMES = 16
};

typedef struct cached_draft {
    orw_rewrite rewrite;
    orw_values bound;
} cached_draft;

static void add_word(orw_buffer *key, uintptr_t word)
{
    orw_buffer_add(key, &word, sizeof word);
}

static size_t position_of(const orw_values *values, const orw_value *value)
{
    size_t i = 0;
    while (i < values->count && values->items[i] != value) {
        i++;
    }
    return i;
}

static bool is_small(const orw_tensor *tensor)
{
    return tensor->data && tensor->size <= ORW_SMALL_TENSOR && tensor->dtype != ORW_STRING;
}

/* Types never change, and inference shares equal ones along a graph, so their addresses will do. */
static bool add_value(orw_buffer *key, orw_values *bound, orw_value *value)
{
    size_t position = position_of(bound, value);
    if (position == bound->count) {
        ORW_PUSH(key->arena, bound, value);
    }
    uintptr_t words[] = {position, (uintptr_t)value->type, value->use_count, value->is_pinned};
    orw_buffer_add(key, words, sizeof words);
    return !value->facts && !orw_value_constant(value);
}

static bool add_numbers(orw_buffer *key, const orw_term *term)
{
    const orw_tensor *tensor = term->tensor;
    if (!term->is_untyped || !is_small(tensor)) {
        return false;
    }
    uintptr_t words[] = {(uintptr_t)tensor->dtype, (uintptr_t)tensor->rank, tensor->size,
                         term->attribute ? term->attribute->type : 0};
    orw_buffer_add(key, words, sizeof words);
    orw_buffer_add(key, tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims);
    orw_buffer_add(key, tensor->data, tensor->size);
    return true;
}

static bool add_term(orw_buffer *key, orw_values *bound, const orw_term *term)
{
    add_word(key, term->kind);
    switch (term->kind) {
    case ORW_TERM_ABSENT:
        return true;
    case ORW_TERM_VALUE:
        return !term->is_untyped && add_value(key, bound, term->value);
    case ORW_TERM_CONSTANT:
        return add_numbers(key, term);
    default:
        return false;
    }
}

/* In a function a rule also asks the callers, and a rule's imports may meet another's. */
static orw_bytes key_of(orw_values *bound, const orw_match *match)
{
    const orw_builder *builder = &match->builder;
    const orw_arguments *names = &match->bindings.names;
    const orw_node *root = match->root;
    bool has_key = !builder->host->function && !builder->rule->has_further_results && !builder->rule->retypes &&
                   builder->rule->imports.count == 0 && names->count + root->output_count <= MOST_NAMES;
    orw_buffer key = {.arena = builder->arena};
    uintptr_t words[] = {(uintptr_t)builder->rule, (uintptr_t)builder->params, (uintptr_t)builder->host,
                         builder->may_be_integer};
    orw_buffer_add(&key, words, has_key ? sizeof words : 0);
    for (size_t i = 0; has_key && i < names->count; i++) {
        has_key = names->items[i].term && add_term(&key, bound, names->items[i].term);
    }
    for (size_t i = 0; has_key && i < root->output_count; i++) {
        has_key = root->outputs[i] && add_value(&key, bound, root->outputs[i]);
    }
    if (has_key) {
        return (orw_bytes){key.data, key.size};
    }
    return (orw_bytes){0};
}

const char *orw_build_or_recall(orw_match *match, void *closure)
{
    orw_cached_build *attempt = closure;
    attempt->bound = (orw_values){0};
    attempt->key = key_of(&attempt->bound, match);
    const cached_draft *known =
        attempt->key.size > 0 ? orw_map_get_bytes(&attempt->cache->by_key, attempt->key.data, attempt->key.size) : NULL;
    if (!known) {
        const char *problem = orw_build_replacement(match, &attempt->rewrite);
        if (match->builder.asked_uncacheable) {
            attempt->key = (orw_bytes){0};
        }
        return problem;
    }
    attempt->key = (orw_bytes){0};
    size_t count = match->root->output_count;
    orw_value **outputs = orw_copy(match->builder.arena, match->root->outputs, count * sizeof(orw_value *));
    attempt->rewrite = (orw_rewrite){.root = match->root,
                                     .matched = match->nodes,
                                     .draft = known->rewrite.draft,
                                     .outputs = {outputs, count, count},
                                     .results = known->rewrite.results,
                                     .originals = known->bound,
                                     .counterparts = attempt->bound};
    return NULL;
}

static bool reads_only(const orw_node *node, const orw_values *bound)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        if (input && input->graph != node->graph && position_of(bound, input) == bound->count) {
            return false;
        }
    }
    return !orw_node_subgraph(node, 0);
}

static bool can_serve_again(const orw_cached_build *attempt)
{
    const orw_rewrite *rewrite = &attempt->rewrite;
    bool can = attempt->key.size > 0 && attempt->cache->by_key.count < MOST_DRAFTS;
    for (size_t i = 0; can && i < rewrite->root->output_count; i++) {
        const orw_value *result = rewrite->results[i];
        can = !result || (result->graph == rewrite->draft && result->producer);
    }
    for (const orw_node *node = rewrite->draft->first; can && node; node = node->next) {
        can = reads_only(node, &attempt->bound);
    }
    for (const orw_value *value = rewrite->draft->first_initializer; can && value; value = value->next_initializer) {
        can = is_small(value->tensor);
    }
    return can;
}

bool orw_draft_cache_keep(const orw_cached_build *attempt)
{
    orw_draft_cache *cache = attempt->cache;
    if (!can_serve_again(attempt)) {
        return false;
    }
    *orw_map_slot_bytes(cache->arena, &cache->by_key, attempt->key.data, attempt->key.size) =
        orw_copy(cache->arena, &(cached_draft){attempt->rewrite, attempt->bound}, sizeof(cached_draft));
    return true;
}
