/* Carries a function's declared types over to its copies.
 *
 * Exporters record the types of the one call that they traced, and a symbol in a function is its own. So a claim is
 * trusted only as far as inference at this call bears the function's other claims out. */
#include "pass/inline/inliner.h"

#include "infer/infer.h"
#include "pass/declared.h"

typedef enum trust {
    TRUST_NOTHING,
    TRUST_ELEMENTS,
    TRUST_SIZES
} trust;

static orw_dim without_symbol(orw_dim dim, void *unused)
{
    (void)unused;
    return (orw_dim){dim.size, NULL};
}

void orw_inliner_forget_symbols(orw_graph *graph)
{
    orw_graph_map_dims(graph, without_symbol, NULL);
}

void orw_inliner_collect_claims(orw_inliner *inliner, const orw_callee *callee, const orw_cloner *cloner)
{
    for (const orw_declaration *info = callee->function->body->first_info; info; info = info->next) {
        orw_value *formal = info->use.value;
        orw_value *value = orw_clone_lookup(cloner, formal);
        if (value && value != formal && info->type) {
            ORW_PUSH(inliner->arena, &inliner->claims,
                     (orw_type_claim){value, info->type, callee, inliner->expansions, formal->is_input});
        }
    }
}

static trust trust_of(const orw_type *claimed, const orw_type *found)
{
    for (; claimed && found; claimed = claimed->element, found = found->element) {
        if (claimed->kind != found->kind || (claimed->dtype && found->dtype && claimed->dtype != found->dtype)) {
            return TRUST_NOTHING;
        }
        if (claimed->rank >= 0 && found->rank >= 0 && claimed->rank != found->rank) {
            return TRUST_ELEMENTS;
        }
        for (int i = 0; i < claimed->rank && i < found->rank; i++) {
            bool is_known = found->dims[i].size >= 0 || found->dims[i].symbol;
            if (claimed->dims[i].size >= 0 && is_known && claimed->dims[i].size != found->dims[i].size) {
                return TRUST_ELEMENTS;
            }
        }
    }
    return TRUST_SIZES;
}

static void declare(const orw_type_claim *claim, trust level)
{
    orw_value *value = claim->value;
    if (claim->is_argument || value->declarations || !value->producer || value->producer->is_removed) {
        return;
    }
    orw_arena *arena = value->graph->arena;
    const orw_type *trusted = NULL;
    if (level == TRUST_SIZES) {
        trusted = orw_type_map_dims(arena, claim->type, without_symbol, NULL);
    } else if (level == TRUST_ELEMENTS) {
        trusted = orw_type_believed(arena, claim->type, ORW_TRUST_ELEMENT_TYPE);
    }
    const orw_type *type = orw_type_merge(arena, orw_type_public(arena, value->type), trusted);
    if (orw_type_has_elements(type)) {
        orw_graph_add_info(value->graph, value, type);
    }
}

void orw_inliner_settle_claims(orw_inliner *inliner)
{
    const orw_type_claim *claims = inliner->claims.items;
    size_t count = inliner->claims.count;
    if (count > 0) {
        orw_infer_model(inliner->model);
    }
    for (size_t start = 0, end = 0; start < count; start = end) {
        trust level = claims[start].callee->expansions == 1 ? TRUST_SIZES : TRUST_ELEMENTS;
        for (; end < count && claims[end].expansion == claims[start].expansion; end++) {
            trust own = trust_of(claims[end].type, claims[end].value->type);
            if (own < level) {
                level = own;
            }
        }
        for (size_t i = start; i < end; i++) {
            declare(&claims[i], level);
        }
    }
}
