/* Checking a call against the operator table. */
#include "rule/load/resolve.h"

#include "base/escape.h"
#include "base/suggest.h"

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
    const orw_yaml *maps[] = {resolver->rule ? resolver->rule->params : NULL,
                              resolver->file ? resolver->file->params : NULL};
    if (orw_yaml_get(maps[0], param->name) || (resolver->rule && orw_yaml_get(maps[1], param->name))) {
        return ORW_OK;
    }
    orw_diag_help(
        orw_resolver_error(resolver, param->offset, "unknown-param", "there is no param '%s' here", param->name),
        resolver->rule ? "declare it, as in `params: {%s: null}`" : "pass `$%s` in as an argument", param->name);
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
        orw_arity arity = schema->inputs[i].arity;
        orw_buffer_printf(&out, "%s%s%s%s", i ? ", " : "", arity == ORW_VARIADIC ? "..." : "", schema->inputs[i].name,
                          arity == ORW_OPTIONAL ? "?" : "");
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

static orw_status unknown_attribute(const orw_resolver *resolver, const orw_schema *schema, const orw_setting *setting)
{
    orw_nearest nearest = {.typed = setting->name};
    for (size_t i = 0; i < schema->attribute_count; i++) {
        orw_nearest_offer(&nearest, schema->attributes[i].value.name);
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        orw_nearest_offer(&nearest, schema->inputs[i].name);
    }
    orw_diag *diag = orw_resolver_error(resolver, setting->offset, "unknown-attribute", "%s has no attribute '%s'",
                                        schema->op->name, setting->name);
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

static orw_status move_to_input(const orw_resolver *resolver, orw_expr *call, const orw_setting *setting)
{
    int position = orw_schema_input_named(call->schema, setting->name);
    if (position < 0) {
        return unknown_attribute(resolver, call->schema, setting);
    }
    while (call->operands.count <= (size_t)position) {
        orw_expr *none = ORW_NEW(resolver->arena, orw_expr);
        *none = (orw_expr){.kind = ORW_EXPR_NONE, .offset = call->offset};
        ORW_PUSH(resolver->arena, &call->operands, none);
    }
    if (has_spread(call) || call->operands.items[position]->kind != ORW_EXPR_NONE) {
        orw_resolver_error(resolver, setting->offset, "repeated-attribute", "'%s' is also given as an input",
                           setting->name);
        return ORW_FAILED;
    }
    call->operands.items[position] = setting->value;
    return ORW_OK;
}

static bool literal_fits(const orw_expr *value, orw_attribute_type type)
{
    bool is_list = type == ORW_ATTRIBUTE_INTS || type == ORW_ATTRIBUTE_FLOATS || type == ORW_ATTRIBUTE_STRINGS;
    if (value->kind == ORW_EXPR_LIST || value->kind == ORW_EXPR_GRAPH) {
        return value->kind == ORW_EXPR_LIST ? is_list || type == ORW_ATTRIBUTE_TENSOR : type == ORW_ATTRIBUTE_GRAPH;
    }
    if (value->kind != ORW_EXPR_LITERAL || type == ORW_ATTRIBUTE_TENSOR) {
        return true;
    }
    bool wants_text = type == ORW_ATTRIBUTE_STRING || type == ORW_ATTRIBUTE_STRINGS;
    return wants_text == (value->tensor->dtype == ORW_STRING) && is_list == (value->tensor->rank > 0);
}

static orw_status resolve_settings(const orw_resolver *resolver, orw_expr *call)
{
    size_t kept = 0;
    for (size_t i = 0; i < call->settings.count; i++) {
        const orw_setting *setting = &call->settings.items[i];
        if (orw_find_setting(call, setting->name) != setting) {
            orw_resolver_error(resolver, setting->offset, "repeated-attribute", "'%s' is given twice",
                               setting->name ? setting->name : "...");
            return ORW_FAILED;
        }
    }
    for (size_t i = 0; i < call->settings.count; i++) {
        orw_setting setting = call->settings.items[i];
        const orw_attribute_spec *spec =
            call->schema && setting.name ? orw_schema_attribute(call->schema, setting.name) : NULL;
        if (call->schema && setting.name && !spec) {
            ORW_TRY(move_to_input(resolver, call, &setting));
            continue;
        }
        if (spec && !literal_fits(setting.value, spec->value.type)) {
            orw_resolver_error(resolver, setting.value->offset, "attribute-type", "%s's attribute '%s' has the type %s",
                               call->name, setting.name, orw_attribute_type_name(spec->value.type));
            return ORW_FAILED;
        }
        call->settings.items[kept++] = setting;
    }
    call->settings.count = kept;
    return ORW_OK;
}

static orw_status check_signature(const orw_resolver *resolver, const orw_expr *call, size_t output_count,
                                  bool is_pattern)
{
    const orw_schema *schema = call->schema;
    size_t count = call->operands.count;
    bool open = has_spread(call);
    bool has_rest = orw_find_setting(call, NULL);
    bool may_lack = open || has_rest || (is_pattern && resolver->rule->action);
    const char *problem = NULL;
    if ((!open && count > schema->max_inputs) || (!may_lack && count < schema->min_inputs)) {
        problem = orw_format(resolver->arena, "does not take %zu input%s", count, orw_plural(count));
    } else if (output_count > schema->max_outputs) {
        problem = orw_format(resolver->arena, "does not have %zu outputs", output_count);
    }
    for (size_t i = 0; !problem && !is_pattern && !has_rest && i < schema->attribute_count; i++) {
        if (schema->attributes[i].is_required && !orw_find_setting(call, schema->attributes[i].value.name)) {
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
    /* Some runtimes put operators of their own into ai.onnx; a pattern reaches them by spelling the domain out. */
    bool may_be_unknown = is_pattern && call->domain && !*orw_canonical_domain(call->domain);
    call->domain = orw_canonical_domain(call->domain ? call->domain : "");
    const orw_operator *op = orw_operator_find(call->domain, call->name);
    if (op) {
        const orw_schema *meant = resolver->opset && !*call->domain ? orw_schema_at(op, resolver->opset) : NULL;
        call->schema = meant ? meant : orw_schema_newest(op);
    } else if (orw_newest_opset(call->domain) && !may_be_unknown) {
        orw_diag *diag = orw_resolver_error(resolver, call->offset, "unknown-operator", "%s has no operator '%s'",
                                            orw_domain_label(call->domain), call->name);
        orw_diag_help(diag, "write an operator of another domain as com.acme.%s", call->name);
        orw_diag_suggest(diag, orw_operator_nearest(call->domain, call->name));
        return ORW_FAILED;
    }
    ORW_TRY(resolve_settings(resolver, call));
    return call->schema ? check_signature(resolver, call, output_count, is_pattern) : ORW_OK;
}
