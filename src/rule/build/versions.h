/* Moving a call between the versions of its operator, by the table in rules/versions.yaml. */
#ifndef ORW_RULE_BUILD_VERSIONS_H
#define ORW_RULE_BUILD_VERSIONS_H

#include "rule/build/build.h"

/* Rewrites the call for another version, if that keeps its meaning. Returns NULL, or why it does not. */
const char *orw_call_translate(orw_builder *builder, orw_call *call, const orw_schema *wanted);
/* The same, for the version that an opset selects. */
const char *orw_call_fit(orw_builder *builder, orw_call *call, int64_t opset);

/* Whether some version of the operator has an attribute that became this input. */
bool orw_is_parameter(orw_builder *builder, const orw_operator *op, const char *input);

/* Reports each version step that the table lacks or gets wrong. */
orw_status orw_versions_verify(orw_library *library, orw_diags *diags);

#endif
