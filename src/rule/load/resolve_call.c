/* Checking a call against the operator table. */
#include "rule/load/resolve.h"

#include "base/escape.h"
#include "base/suggest.h"
#include "op/row.h"

#include <string.h>

orw_diag *orw_resolver_error(const orw_resolver *resolver, size_t offset, const char *code, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(resolver->diags, ORW_ERROR, code, resolver->text->file, pattern, arguments);
    va_end(arguments);
    orw_text_locate(resolver->text, offset, diag);
    return diag;
}

orw_status orw_resolve_param(const orw_resolver *resolver, const orw_expr *param)
{
    const orw_rule *rule = resolver->rule;
    if (rule && (orw_yaml_get(rule->params, param->name) ||
                 (resolver->file && orw_yaml_get(resolver->file->params, param->name)))) {
        return ORW_OK;
    }
    orw_diag *diag =
        orw_resolver_error(resolver, param->offset, "unknown-param", "there is no param '%s' here", param->name);
    if (rule) {
        orw_diag_help(diag, "declare it, as in `params: {%s: null}`", param->name);
    } else {
        orw_diag_help(diag, "pass `$%s` in as an argument", param->name);
    }
    return ORW_FAILED;
}

static const char *signature(orw_arena *arena, const orw_schema *schema)
{
    orw_buffer out = {.arena = arena};
    orw_buffer_put(&out, schema->op->name);
    for (size_t i = 0; i < schema->attribute_count; i++) {
        orw_buffer_printf(&out, "%s%s", i ? ", " : "<", schema->attributes[i].value.name);
    }
    orw_buffer_put(&out, schema->attribute_count ? ">(" : "(");
    for (size_t i = 0; i < schema->input_count; i++) {
        static const char *const before[] = {[ORW_SINGLE] = "", [ORW_OPTIONAL] = "", [ORW_VARIADIC] = "..."};
        static const char *const after[] = {[ORW_SINGLE] = "", [ORW_OPTIONAL] = "?", [ORW_VARIADIC] = ""};
        orw_arity arity = schema->inputs[i].arity;
        orw_buffer_printf(&out, "%s%s%s%s", i ? ", " : "", before[arity], schema->inputs[i].name, after[arity]);
    }
    orw_buffer_put(&out, ")");
    return orw_buffer_text(&out);
}

static orw_status with_signature(const orw_resolver *resolver, orw_diag *diag, const orw_schema *schema)
{
    if (!diag->help) {
        orw_diag_help(diag, "its form is %s", signature(resolver->arena, schema));
    }
    return ORW_FAILED;
}

static orw_status unknown_attribute(const orw_resolver *resolver, const orw_schema *schema,
                                    const orw_attribute_expr *written)
{
    orw_nearest nearest = {.typed = written->name};
    for (size_t i = 0; i < schema->attribute_count; i++) {
        orw_nearest_offer(&nearest, schema->attributes[i].value.name);
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        orw_nearest_offer(&nearest, schema->inputs[i].name);
    }
    orw_diag *diag = orw_resolver_error(resolver, written->offset, "unknown-attribute", "%s has no attribute '%s'",
                                        schema->op->name, written->name);
    orw_diag_suggest(diag, nearest.best);
    return with_signature(resolver, diag, schema);
}

static bool has_spread(const orw_expr *call)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        if (call->operands.items[i]->kind == ORW_EXPR_SPREAD) {
            return true;
        }
    }
    return false;
}

static orw_status move_to_input(const orw_resolver *resolver, orw_expr *call, const orw_attribute_expr *written)
{
    int position = orw_schema_input_named(call->schema, written->name);
    if (position < 0) {
        return unknown_attribute(resolver, call->schema, written);
    }
    while (call->operands.count <= (size_t)position) {
        orw_expr *none = ORW_NEW(resolver->arena, orw_expr);
        *none = (orw_expr){.kind = ORW_EXPR_NONE, .offset = call->offset};
        ORW_PUSH(resolver->arena, &call->operands, none);
    }
    if (has_spread(call) || call->operands.items[position]->kind != ORW_EXPR_NONE) {
        orw_resolver_error(resolver, written->offset, "repeated-attribute", "'%s' is also given as an input",
                           written->name);
        return ORW_FAILED;
    }
    call->operands.items[position] = written->value;
    return ORW_OK;
}

static bool literal_fits(const orw_expr *value, orw_attribute_type type)
{
    bool is_list = type == ORW_ATTRIBUTE_INTS || type == ORW_ATTRIBUTE_FLOATS || type == ORW_ATTRIBUTE_STRINGS;
    if (value->kind == ORW_EXPR_LIST || value->kind == ORW_EXPR_GRAPH) {
        if (value->kind == ORW_EXPR_LIST) {
            return is_list || type == ORW_ATTRIBUTE_TENSOR;
        }
        return type == ORW_ATTRIBUTE_GRAPH;
    }
    if (value->kind != ORW_EXPR_LITERAL || type == ORW_ATTRIBUTE_TENSOR) {
        return true;
    }
    bool wants_text = type == ORW_ATTRIBUTE_STRING || type == ORW_ATTRIBUTE_STRINGS;
    return wants_text == (value->tensor->dtype == ORW_STRING) && is_list == (value->tensor->rank > 0);
}

static orw_status resolve_attributes(const orw_resolver *resolver, orw_expr *call)
{
    size_t kept = 0;
    for (size_t i = 0; i < call->attributes.count; i++) {
        const orw_attribute_expr *written = &call->attributes.items[i];
        if (orw_find_attribute_expr(call, written->name) != written) {
            orw_resolver_error(resolver, written->offset, "repeated-attribute", "'%s' is given twice",
                               written->name ? written->name : "...");
            return ORW_FAILED;
        }
    }
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_attribute_expr written = call->attributes.items[i];
        const orw_attribute_spec *spec =
            call->schema && written.name ? orw_schema_attribute(call->schema, written.name) : NULL;
        if (call->schema && written.name && !spec) {
            ORW_TRY(move_to_input(resolver, call, &written));
            continue;
        }
        if (spec && !literal_fits(written.value, spec->value.type)) {
            orw_resolver_error(resolver, written.value->offset, "attribute-type", "%s's attribute '%s' has the type %s",
                               call->name, written.name, orw_attribute_type_name(spec->value.type));
            return ORW_FAILED;
        }
        call->attributes.items[kept++] = written;
    }
    call->attributes.count = kept;
    return ORW_OK;
}

static orw_status check_signature(const orw_resolver *resolver, const orw_expr *call, size_t output_count,
                                  bool is_pattern)
{
    const orw_schema *schema = call->schema;
    size_t count = call->operands.count;
    bool open = has_spread(call);
    bool has_rest = orw_find_attribute_expr(call, NULL);
    bool may_lack = open || has_rest || (is_pattern && resolver->rule->action);
    const char *problem = NULL;
    if ((!open && count > schema->max_inputs) || (!may_lack && count < schema->min_inputs)) {
        problem = orw_format(resolver->arena, "does not take %zu input%s", count, orw_plural(count));
    } else if (output_count > schema->max_outputs) {
        problem = orw_format(resolver->arena, "does not have %zu outputs", output_count);
    }
    for (size_t i = 0; !problem && !is_pattern && !has_rest && i < schema->attribute_count; i++) {
        if (schema->attributes[i].is_required && !orw_find_attribute_expr(call, schema->attributes[i].value.name)) {
            problem = orw_format(resolver->arena, "needs the attribute '%s'", schema->attributes[i].value.name);
        }
    }
    if (problem) {
        return with_signature(
            resolver, orw_resolver_error(resolver, call->offset, "signature", "%s %s", call->name, problem), schema);
    }
    return ORW_OK;
}

orw_status orw_resolve_call(const orw_resolver *resolver, orw_expr *call, size_t output_count, bool is_pattern)
{
    if (!call->name) {
        return resolve_attributes(resolver, call);
    }
    /* Some runtimes put operators of their own into ai.onnx; a pattern reaches those that we do not know by
     * spelling the domain out. */
    bool may_be_unknown =
        is_pattern && (call->domain ? !*orw_canonical_domain(call->domain) : orw_op_row_find("", call->name) != NULL);
    call->domain = orw_canonical_domain(call->domain ? call->domain : "");
    const orw_operator *op = orw_operator_find(call->domain, call->name);
    if (op) {
        call->schema = orw_schema_meant(op, resolver->opset);
    } else if (orw_newest_opset(call->domain) && !may_be_unknown) {
        orw_diag *diag = orw_resolver_error(resolver, call->offset, "unknown-operator", "%s has no operator '%s'",
                                            orw_domain_label(call->domain), call->name);
        orw_diag_help(diag, "write an operator of another domain as com.acme.%s", call->name);
        orw_diag_suggest(diag, orw_operator_nearest(call->domain, call->name));
        return ORW_FAILED;
    }
    ORW_TRY(resolve_attributes(resolver, call));
    if (!call->schema) {
        return ORW_OK;
    }
    return check_signature(resolver, call, output_count, is_pattern);
}
