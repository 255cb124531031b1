/* Rewriting the nodes that do not fit an opset or a target. After a refusal the model must not be written.
 * It inlines nothing, so that both `inline` and `convert` can build on it. */
#ifndef ORW_PASS_LEGALISE_LEGALISE_H
#define ORW_PASS_LEGALISE_LEGALISE_H

#include "rule/rule.h"

typedef struct orw_conversion {
    int64_t opset;               /* of ai.onnx; 0 keeps the model's, or lowers it to the target's */
    int64_t ir_version;          /* 0: the opset's own, if the opset is set or lowered */
    const orw_rule_file *target; /* has `require`, and its rules join the search; may be NULL */
    const orw_rule *preferred;   /* is taken wherever it leads to a legal result; may be NULL */
    bool allows_approximate;
} orw_conversion;

/* Converting in two halves, between which nodes may be copied elsewhere. The first changes an import of the main graph
 * or of a function's body, and has each node remember the opset that it was written for. The second rewrites those. */
orw_status orw_convert_import(orw_context *context, orw_graph *root, const char *domain, int64_t opset);
orw_status orw_convert_nodes(orw_context *context, orw_model *model);

#endif
