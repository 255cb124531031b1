/* Rule files as data. Nothing here changes after loading. */
#ifndef ORW_RULE_RULE_H
#define ORW_RULE_RULE_H

#include "rule/action.h"
#include "rule/syntax.h"
#include "rule/yaml.h"

typedef struct orw_rule_file orw_rule_file;

typedef struct orw_macro {
    const char *name;
    orw_strings parameters;
    const orw_block *body;
    bool is_pattern; /* it has a form that only `match` takes */
} orw_macro;

/* A name that a pattern binds. */
typedef struct orw_variable {
    const char *name;
    const orw_statement *statement; /* the one that assigns it, or NULL */
    size_t output;                  /* its position among that statement's assignees */
    bool is_rest, is_read;
    bool is_result;   /* `replace` gives it a new value, though the last statement of `match` does not assign it */
    bool is_shadowed; /* `replace` has a value of its own under this name */
} orw_variable;

/* A model on which `rules test` tries a rule. In YAML it is the model's text, or a map with these keys. */
typedef struct orw_example {
    const orw_text *model;    /* `model`: for orw_parse_model(), so the header may be missing */
    bool fires;               /* `fires`: false if the rule must leave it alone */
    int64_t opset;            /* `opset`: the only one to try, or 0 */
    const orw_text *expected; /* `same_as`: a model that the result must agree with, in place of `model`; or NULL */
    orw_options with;         /* `with`: values for the rule's params */
} orw_example;

/* The contribution of one node to the gradient of the input that `variable` binds. */
typedef struct orw_derivative {
    int variable;
    const orw_block *value;
} orw_derivative;

typedef struct orw_rule {
    const char *name, *doc; /* `doc` may be NULL */
    orw_strings aliases;
    const orw_rule_file *file;
    const orw_yaml *source; /* NULL for a one-line rule */
    const orw_yaml *params, *select;

    const orw_block *match, *where;
    ORW_VEC(orw_variable) variables;
    ORW_VEC(const orw_expr *) root_calls; /* the alternatives of the last statement */
    /* The other statements that nothing reads. Each shares a name with the last statement or with one before it here.
     */
    ORW_VEC(const orw_statement *) further_roots;
    int64_t lowest_opset, highest_opset; /* 0: no bound */
    int64_t version_from, version_to;    /* 0 unless it is a version step */
    bool allows_shared;                  /* inner values may have other readers */

    bool retypes;             /* a result may differ from the matched value in type or shape */
    bool has_further_results; /* some variable `is_result` */

    /* One of these three. */
    const orw_block *replace;
    ORW_VEC(orw_derivative) derivatives;
    const orw_action *action;
    const orw_yaml *action_options;
    bool is_derivative;

    orw_imports imports;
    const char *assumes;
    bool is_approximate;
    const orw_yaml *expect; /* or NULL */
    ORW_VEC(orw_example) examples;
} orw_rule;

typedef ORW_VEC(const orw_rule *) orw_rule_list;

typedef struct orw_step {
    const orw_yaml *use, *with, *select, *expect;
    const orw_rule_file *file; /* if `use` names another file */
} orw_step;

/* What a result must satisfy. Zeroed, it allows everything. */
typedef struct orw_requirements {
    int64_t opset, ir_version, max_rank; /* at most */
    orw_strings domains, ops, denied_ops;
    orw_rule_list denied_patterns;
    uint64_t types;       /* a bit for each allowed element type; 0 allows all */
    orw_map denied_nodes; /* by address; `convert` names these to get at a denied pattern */
    bool forbids_functions, needs_static_shapes;
    bool frees_reshapes;                      /* from `max_rank`, while `convert` lowers the ranks between them */
    const struct orw_requirements *preferred; /* the same with what `avoid` lists denied too, or NULL */
} orw_requirements;

struct orw_rule_file {
    const char *path, *doc; /* `doc` may be NULL */
    const char *stem;
    bool is_builtin;
    const orw_yaml *root, *params;
    orw_rule_list own_rules;
    orw_rule_list rules; /* those of the files that it includes, then its own */
    orw_map macros;      /* by name; its own, and those of the files that it includes or uses */
    ORW_VEC(const orw_macro *) macro_list;
    ORW_VEC(orw_step) steps;
    const orw_requirements *require; /* with its params at their defaults; NULL if there is none, or no default */
};

/* The statement that a pattern ends in. */
const orw_statement *orw_rule_root(const orw_rule *rule);
/* The op_types that the root may have, each once. ORW_ANY_OPERATOR stands alone, for any. */
orw_strings orw_rule_root_operators(orw_arena *arena, const orw_rule *rule);
#define ORW_ANY_OPERATOR ""
/* The version of the operator that a rule means, if it holds up to this opset of ai.onnx (0 for no bound). */
const orw_schema *orw_schema_meant(const orw_operator *op, int64_t opset);
/* Whether this is its name or one of its aliases. */
bool orw_rule_is_named(const orw_rule *rule, const char *name);
/* The index among the rule's variables, or -1. Accepts NULL. */
int orw_rule_variable(const orw_rule *rule, const char *name);

#endif
