/* The table of version steps, and translation along it. */
#include "rule/build/versions.h"

#include "base/number.h"
#include "rule/load/load.h"
#include "rule/load/narrow.h"

#include "schema/traits.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

typedef enum version_step_class {
    UNCLASSIFIED,
    SAME,
    EXTENDED,
    DIFFERENT
} version_step_class;

/* A new parameter, and an expression about it. */
typedef struct parameter_rule {
    const char *name;
    const orw_block *value;
} parameter_rule;

typedef ORW_VEC(parameter_rule) parameter_rules;

/* How a version differs from the one before it. */
typedef struct version_step {
    version_step_class class;
    const orw_yaml *renamed; /* old attribute -> new name */
    const orw_block *where;  /* over the newer version's parameters: when the two agree */
    parameter_rules moot;    /* when each has no effect */
    parameter_rules added;   /* the value that each takes going up */
    parameter_rules respelt; /* the value that each takes going down, unless that is `none` */
} version_step;

typedef struct orw_version_table {
    orw_map files;         /* operator name -> the orw_rule_file that has only its entry, parsed on demand */
    orw_map version_steps; /* schema -> step, parsed on demand */
} version_table;

static version_table *table_of(orw_library *library)
{
    if (!library->versions) {
        library->versions = ORW_NEW(library->arena, version_table);
    }
    return library->versions;
}

/* Parsing the whole table would take longer than all else that a small job does. */
static orw_rule_file *file_for(orw_library *library, const orw_operator *op, orw_diags *diags)
{
    orw_rule_file *file = orw_map_get(&table_of(library)->files, op->name);
    if (file) {
        return file;
    }
    const orw_builtin *table = orw_builtins;
    while (strcmp(table->stem, "versions") != 0) {
        table++;
    }
    orw_map operators = {0};
    *orw_map_slot(library->arena, &operators, op->name) = library;
    (void)orw_rule_file_parse(&file, library, table->path, orw_narrow_text(library->arena, table, &operators), diags);
    *orw_map_slot(library->arena, &table_of(library)->files, op->name) = file;
    return file;
}

static const orw_yaml *entry_in(const orw_rule_file *file, const orw_operator *op)
{
    return orw_yaml_get(orw_yaml_get(file->root, "versions"), op->name);
}

static orw_status parse_where(const orw_block **out, const orw_loader *loader, const orw_yaml *where,
                              const orw_schema *schema)
{
    orw_strings names = {0};
    ORW_PUSH(loader->arena, &names, "outputs");
    for (size_t i = 0; i < schema->input_count; i++) {
        ORW_PUSH(loader->arena, &names, schema->inputs[i].name);
    }
    for (size_t i = 0; i < schema->attribute_count; i++) {
        ORW_PUSH(loader->arena, &names, schema->attributes[i].value.name);
    }
    orw_block *block;
    ORW_TRY(orw_load_block(&block, loader, where));
    *out = block;
    orw_resolver resolver = orw_loader_resolver(loader);
    return orw_resolve_value(&resolver, block, &names);
}

static orw_status parse_rules(parameter_rules *out, const orw_loader *loader, const orw_yaml *map,
                              const orw_schema *schema)
{
    for (size_t i = 0; map && i < map->items.count; i++) {
        parameter_rule parameter = {map->items.items[i]->key->text, NULL};
        ORW_TRY(parse_where(&parameter.value, loader, map->items.items[i], schema));
        ORW_PUSH(loader->arena, out, parameter);
    }
    return ORW_OK;
}

static void parse_version_step(version_step *out, const orw_loader *loader, const orw_yaml *node,
                               const orw_schema *schema)
{
    static const char *const classes[] = {[SAME] = "same", [EXTENDED] = "extended", [DIFFERENT] = "different"};
    static const char *const keys[] = {"class", "where", "renamed", "moot", "added", "respelt", NULL};
    const orw_yaml *class = node->kind == ORW_YAML_MAP ? orw_yaml_get(node, "class") : node;
    const orw_yaml *where = orw_yaml_get(node, "where");
    if ((node->kind == ORW_YAML_MAP && orw_yaml_expect_map(node, "a version step", keys, loader->diags) != ORW_OK) ||
        (where && parse_where(&out->where, loader, where, schema) != ORW_OK)) {
        return;
    }
    if (parse_rules(&out->moot, loader, orw_yaml_get(node, "moot"), schema) != ORW_OK ||
        parse_rules(&out->added, loader, orw_yaml_get(node, "added"), schema) != ORW_OK ||
        parse_rules(&out->respelt, loader, orw_yaml_get(node, "respelt"), schema) != ORW_OK) {
        return;
    }
    out->renamed = orw_yaml_get(node, "renamed");
    for (version_step_class i = SAME; class && i <= DIFFERENT; i++) {
        if (strcmp(class->text, classes[i]) == 0) {
            out->class = i;
        }
    }
}

static const version_step *version_step_into(orw_library *library, const orw_schema *schema, orw_diags *diags)
{
    version_table *table = table_of(library);
    version_step *found = orw_map_get_pointer(&table->version_steps, schema);
    if (found) {
        return found;
    }
    found = ORW_NEW(library->arena, version_step);
    orw_rule_file *file = file_for(library, schema->op, diags);
    const orw_yaml *entry = entry_in(file, schema->op);
    const orw_yaml *node = orw_yaml_get(entry, orw_format(library->arena, "%d", (int)schema->since));
    if (node) {
        parse_version_step(found, &(orw_loader){library->arena, library, diags, file}, node, schema);
    }
    *orw_map_slot_pointer(library->arena, &table->version_steps, schema) = found;
    return found;
}

orw_status orw_versions_verify(orw_library *library, orw_diags *diags)
{
    size_t count;
    size_t errors = diags->errors;
    const orw_operator *operators = orw_operators(&count);
    for (const orw_operator *op = operators; op < operators + count; op++) {
        const orw_yaml *entry = entry_in(file_for(library, op, diags), op);
        for (size_t i = 1; i < op->version_count; i++) {
            if (version_step_into(library, &op->versions[i], diags)->class == UNCLASSIFIED) {
                orw_error(diags, "unclassified-step", "versions.yaml", "%s %d is not classified", op->name,
                          (int)op->versions[i].since);
            }
        }
        if (entry && entry->items.count >= op->version_count) {
            orw_yaml_error(diags, entry, "unclassified-step", "%s has fewer steps than this", op->name);
        }
    }
    return diags->errors == errors ? ORW_OK : ORW_FAILED;
}

static const char *renamed(const version_step *change, const char *name, bool upward)
{
    for (size_t i = 0; change->renamed && i < change->renamed->items.count; i++) {
        const orw_yaml *pair = change->renamed->items.items[i];
        if (upward && strcmp(name, pair->key->text) == 0) {
            return pair->text;
        }
        if (!upward && strcmp(name, pair->text) == 0) {
            return pair->key->text;
        }
    }
    return name;
}

bool orw_is_parameter(orw_builder *builder, const orw_operator *op, const char *input)
{
    for (size_t i = 1; i < op->version_count; i++) {
        const version_step *change =
            version_step_into(builder->context->library, &op->versions[i], builder->context->diags);
        if (orw_schema_attribute(&op->versions[i - 1], renamed(change, input, false))) {
            return true;
        }
    }
    return false;
}

static bool is_default(orw_builder *builder, const orw_call *call, orw_argument argument)
{
    const orw_term *failure;
    orw_call alone = {call->domain, call->op_type, call->schema, {0}, {&argument, 1, 1}, 1};
    const orw_attribute *attribute = orw_call_attributes(builder, &alone, &failure);
    return attribute && orw_attribute_is_default(builder->arena, call->schema, attribute);
}

static orw_scope scope_of_parameters(orw_builder *builder, const orw_call *newer)
{
    const orw_schema *schema = newer->schema;
    orw_scope scope = {0};
    ORW_PUSH(builder->arena, &scope.names,
             (orw_argument){"outputs", orw_term_int(builder->arena, (int64_t)newer->output_count, true), 0});
    for (size_t i = 0; i < schema->input_count; i++) {
        ORW_PUSH(builder->arena, &scope.names, (orw_argument){schema->inputs[i].name, orw_call_input(newer, i), 0});
    }
    for (size_t i = 0; i < schema->attribute_count; i++) {
        const orw_attribute_spec *spec = &schema->attributes[i];
        const orw_term *term = orw_call_attribute(newer, spec->value.name);
        if (term->kind == ORW_TERM_ABSENT && spec->has_default) {
            term = orw_term_attribute(builder->arena, &spec->value);
        }
        ORW_PUSH(builder->arena, &scope.names, (orw_argument){spec->value.name, term, 0});
    }
    return scope;
}

static const char *condition_fails(orw_builder *builder, const orw_call *newer, const orw_block *condition)
{
    orw_scope scope = scope_of_parameters(builder, newer);
    /* What asking builds is thrown away, so it need not fit the opset, which would mean asking again. */
    orw_builder aside = orw_builder_start(builder->arena, builder->context, builder->host);
    aside.depth = builder->depth;
    aside.only_asks = true;
    const char *reason = orw_condition_fails(&aside, &scope, condition);
    builder->asked_uncacheable |= aside.asked_uncacheable;
    return reason;
}

/* NULL if the parameter, which the wanted version lacks, can be dropped. */
static const char *drop(orw_builder *builder, const orw_call *call, const orw_schema *wanted,
                        const version_step *change, orw_argument parameter)
{
    for (size_t i = 0; wanted < call->schema && i < change->moot.count; i++) {
        if (strcmp(change->moot.items[i].name, parameter.name) == 0 &&
            !condition_fails(builder, call, change->moot.items[i].value)) {
            return NULL;
        }
    }
    return orw_format(builder->arena, "%s of opset %d has no '%s', which is %s here", call->op_type, (int)wanted->since,
                      parameter.name, orw_term_describe(builder->arena, parameter.term));
}

static const char *move_attributes(orw_builder *builder, const orw_call *from, orw_call *to, const version_step *change)
{
    for (size_t i = 0; i < from->attributes.count; i++) {
        orw_argument argument = from->attributes.items[i];
        const char *name = renamed(change, argument.name, to->schema > from->schema);
        int position = orw_schema_input_named(to->schema, name);
        if (orw_schema_attribute(to->schema, name)) {
            ORW_PUSH(builder->arena, &to->attributes, (orw_argument){name, argument.term, argument.type});
        } else if (position >= 0) {
            const orw_term *input = orw_as_tensor(builder, argument.term);
            if (input->kind == ORW_TERM_UNKNOWN) {
                return input->reason;
            }
            orw_call_set_input(builder->arena, to, (size_t)position, input);
        } else if (!is_default(builder, from, argument)) {
            const char *problem = drop(builder, from, to->schema, change, argument);
            if (problem) {
                return problem;
            }
        }
    }
    return NULL;
}

static const char *move_inputs(orw_builder *builder, const orw_call *from, orw_call *to, const version_step *change)
{
    for (size_t i = 0; i < from->inputs.count; i++) {
        const orw_term *input = from->inputs.items[i];
        const orw_formal *formal = orw_schema_input(from->schema, i);
        const char *name = formal ? renamed(change, formal->name, to->schema > from->schema) : "";
        const orw_attribute_spec *spec = orw_schema_attribute(to->schema, name);
        const orw_tensor *tensor = orw_term_tensor(input);
        if (input->kind == ORW_TERM_ABSENT) {
            continue;
        }
        if (orw_schema_input(to->schema, i)) {
            orw_call_set_input(builder->arena, to, i, input);
        } else if (!spec) {
            const char *problem = drop(builder, from, to->schema, change, (orw_argument){name, input, 0});
            if (problem) {
                return problem;
            }
        } else if (spec->is_required || !tensor || orw_tensor_count(tensor) > 0) {
            ORW_PUSH(builder->arena, &to->attributes, (orw_argument){name, input, spec->value.type});
        }
    }
    return NULL;
}

/* An attribute that is left out must be spelled out if its default changes. */
static void keep_defaults(orw_builder *builder, const orw_call *from, orw_call *to)
{
    for (size_t i = 0; from->schema->attributes != to->schema->attributes && i < from->schema->attribute_count; i++) {
        const orw_attribute_spec *old = &from->schema->attributes[i];
        const orw_attribute_spec *fresh = orw_schema_attribute(to->schema, old->value.name);
        if (old->has_default && fresh && orw_call_attribute(from, old->value.name)->kind == ORW_TERM_ABSENT &&
            !(fresh->has_default && orw_attribute_equal(builder->arena, &old->value, &fresh->value))) {
            ORW_PUSH(builder->arena, &to->attributes,
                     (orw_argument){old->value.name, orw_term_attribute(builder->arena, &old->value), old->value.type});
        }
    }
}

static void set_parameter(orw_builder *builder, orw_call *call, const char *name, const orw_term *value)
{
    int position = orw_schema_input_named(call->schema, name);
    if (position >= 0) {
        call->inputs.items = orw_copy(builder->arena, call->inputs.items, call->inputs.count * sizeof(orw_term *));
        call->inputs.capacity = call->inputs.count;
        orw_call_set_input(builder->arena, call, (size_t)position, value);
        return;
    }
    orw_arguments attributes = {0};
    for (size_t i = 0; i < call->attributes.count; i++) {
        if (strcmp(call->attributes.items[i].name, name) != 0) {
            ORW_PUSH(builder->arena, &attributes, call->attributes.items[i]);
        }
    }
    ORW_PUSH(builder->arena, &attributes, (orw_argument){name, value, 0});
    call->attributes = attributes;
}

/* Says the same in the words of the older version, such as an axis that counts from the front. */
static void respell(orw_builder *builder, orw_call *call, const version_step *change)
{
    for (size_t i = 0; i < change->respelt.count; i++) {
        orw_scope scope = scope_of_parameters(builder, call);
        const orw_term *value =
            orw_scope_result(builder, orw_scope_of_block(builder, &scope, change->respelt.items[i].value));
        if (value->kind != ORW_TERM_ABSENT && value->kind != ORW_TERM_UNKNOWN) {
            set_parameter(builder, call, change->respelt.items[i].name, value);
        }
    }
}

static const char *take_version_step(orw_builder *builder, orw_call *call, const orw_schema *wanted)
{
    bool upward = wanted > call->schema;
    const orw_schema *newer = upward ? wanted : call->schema;
    const version_step *change = version_step_into(builder->context->library, newer, builder->context->diags);
    bool is_conditional = change->class == DIFFERENT || (change->class == EXTENDED && !upward);
    if (change->class == UNCLASSIFIED) {
        return orw_format(builder->arena, "what changed in %s at opset %d is not classified", call->op_type,
                          (int)newer->since);
    }
    if (change->class == DIFFERENT && !change->where) {
        return orw_format(builder->arena, "%s changed its meaning at opset %d", call->op_type, (int)newer->since);
    }
    if (!upward) {
        respell(builder, call, change);
    }
    orw_call moved = *call;
    const char *problem = NULL;
    moved.schema = wanted;
    if (wanted->attributes != call->schema->attributes || wanted->input_count != call->schema->input_count) {
        moved.inputs = (orw_terms){0};
        moved.attributes = (orw_arguments){0};
        problem = move_inputs(builder, call, &moved, change);
        if (!problem) {
            problem = move_attributes(builder, call, &moved, change);
        }
        keep_defaults(builder, call, &moved);
    }
    for (size_t i = 0; !problem && upward && i < change->added.count; i++) {
        orw_scope scope = scope_of_parameters(builder, &moved);
        const orw_term *value =
            orw_scope_result(builder, orw_scope_of_block(builder, &scope, change->added.items[i].value));
        if (value->kind != ORW_TERM_ABSENT) {
            ORW_PUSH(builder->arena, &moved.attributes, (orw_argument){change->added.items[i].name, value, 0});
        }
    }
    if (!problem && is_conditional && change->where) {
        const char *why = condition_fails(builder, upward ? &moved : call, change->where);
        if (why) {
            problem =
                orw_format(builder->arena, "%s means something else before opset %d", call->op_type, (int)newer->since);
            if (change->where->statements.items[0].value->kind != ORW_EXPR_LITERAL) {
                problem = orw_format(builder->arena, "%s, as %s", problem, why);
            }
        }
    }
    *call = moved;
    return problem;
}

const char *orw_call_translate(orw_builder *builder, orw_call *call, const orw_schema *wanted)
{
    assert(call->schema->op == wanted->op);
    const char *problem = NULL;
    while (!problem && call->schema != wanted) {
        problem = take_version_step(builder, call, call->schema + (wanted > call->schema ? 1 : -1));
    }
    return problem;
}

const char *orw_call_fit(orw_builder *builder, orw_call *call, int64_t opset)
{
    const orw_operator *op = call->schema->op;
    const orw_schema *wanted = orw_schema_at(op, opset);
    if (wanted && !wanted->is_deprecated) {
        return orw_call_translate(builder, call, wanted);
    }
    const orw_schema *usable = wanted ? wanted : op->versions;
    while (usable->is_deprecated && usable + 1 < op->versions + op->version_count) {
        usable++;
    }
    if (usable->is_deprecated) {
        return orw_format(builder->arena, "%s is gone from opset %d on, and the opset is %" PRId64, op->name,
                          (int)usable->since, opset);
    }
    return orw_format(builder->arena, "%s needs opset %d, and the opset is %" PRId64, op->name, (int)usable->since,
                      opset);
}
