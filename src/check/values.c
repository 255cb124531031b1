/* Checks the limits on attribute values that the specification states only in prose. */
#include "check/checker.h"

#include <inttypes.h>
#include <string.h>

static const orw_problem invalid = {"invalid-attribute-value", ORW_INVALID, "correct the attribute"};
static const orw_problem choice = {"conflicting-parameters", ORW_INVALID, "choose one of the forms"};

static bool check_word(orw_checker *checker, const orw_node *node, const orw_attribute *attribute,
                       const orw_limit *limit)
{
    /* Runtimes read the empty string as the default. */
    if (!limit->words || attribute->s.size == 0 || orw_is_among(attribute->s, limit->words)) {
        return true;
    }
    orw_advise(orw_flag_node(checker, &invalid, node, "sets '%s' to \"%.80s\", which %s does not know", attribute->name,
                             attribute->s.data, node->op_type),
               "use one of: %s", limit->words);
    return false;
}

static bool check_numbers(orw_checker *checker, const orw_node *node, const int64_t *numbers, size_t count,
                          const orw_limit *limit)
{
    for (size_t i = 0; !limit->words && i < count; i++) {
        if (numbers[i] < limit->least || numbers[i] > limit->most) {
            orw_diag *diag = orw_flag_node(checker, &invalid, node, "has %" PRId64 " in '%s', which %s does not allow",
                                           numbers[i], limit->attribute, node->op_type);
            if (numbers[i] < limit->least) {
                orw_advise(diag, "it must be at least %" PRId64, limit->least);
            } else {
                orw_advise(diag, "it must be at most %" PRId64, limit->most);
            }
            return false;
        }
    }
    return true;
}

static const orw_limit *find_limit(const orw_limit *limits, const char *name)
{
    for (const orw_limit *limit = limits; limit && limit->attribute; limit++) {
        if (*limit->attribute == *name && strcmp(limit->attribute, name) == 0) {
            return limit;
        }
    }
    return NULL;
}

static bool check_value(orw_checker *checker, const orw_node *node, const orw_attribute *attribute,
                        const orw_limit *limits)
{
    const orw_limit *limit = find_limit(limits, attribute->name);
    if (!limit || attribute->reference) {
        return true;
    }
    switch (attribute->type) {
    case ORW_ATTRIBUTE_STRING:
        return check_word(checker, node, attribute, limit);
    case ORW_ATTRIBUTE_INT:
        return check_numbers(checker, node, &attribute->i, 1, limit);
    case ORW_ATTRIBUTE_INTS:
        return check_numbers(checker, node, attribute->ints, attribute->count, limit);
    default:
        return true;
    }
}

static bool check_demand(orw_checker *checker, const orw_node *node, const orw_schema *schema, orw_node_demand *unmet,
                         const orw_problem *problem)
{
    const char *wanted = unmet ? unmet(node, schema) : NULL;
    if (wanted) {
        orw_flag_node(checker, problem, node, "does not give %s %s", node->op_type, wanted);
    }
    return !wanted;
}

bool orw_check_attribute_values(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    const orw_op_row *row = orw_operator_row(schema->op);
    bool fine = check_demand(checker, node, schema, row->conflict, &choice) &&
                check_demand(checker, node, schema, row->misfit, &invalid);
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        fine &= check_value(checker, node, attribute, row->limits) &&
                check_value(checker, node, attribute, orw_common_limits);
    }
    return fine;
}
