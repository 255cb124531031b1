/* Finds the nodes that fit an opset on paper, but that runtimes do not load there. rules/pitfalls.yaml lists them. */
#include "pass/legalise/search.h"

#include <assert.h>
#include <inttypes.h>

orw_status orw_load_pitfalls(orw_search *search)
{
    orw_found found;
    ORW_TRY(orw_library_builtin(&found, search->context->library, "pitfalls", search->context->diags));
    assert(found.file && found.file->require);
    search->pitfalls = found.file->require;
    return ORW_OK;
}

const char *orw_pitfall(const orw_search *search, orw_arena *scratch, orw_node *node)
{
    for (size_t i = 0; i < search->pitfalls->denied_patterns.count; i++) {
        orw_bound_rule bound = {.rule = search->pitfalls->denied_patterns.items[i]};
        if (!orw_rule_may_match(bound.rule, node)) {
            continue;
        }
        orw_match match = orw_match_start(scratch, search->context, &bound, node);
        if (orw_match_run(&match, NULL, NULL)) {
            return orw_format(scratch, "does not fit opset %" PRId64 ": runtimes do not load this %s there",
                              orw_graph_opset(node->graph, node->domain), node->op_type);
        }
    }
    return NULL;
}
