/* libonnxrw: read an ONNX model, apply rewrite rules, check it and write it.
 *
 * The library never prints or exits, and has no global state. Different threads may use different handles at once.
 * A call that can fail returns a status and adds the reason to `diags`. */
#ifndef ONNXRW_ONNXRW_H
#define ONNXRW_ONNXRW_H

#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct orw_diags orw_diags;
typedef struct orw_model orw_model;
typedef struct orw_node orw_node;
typedef struct orw_rules orw_rules;

/* The version of the library, such as "0.1.0". */
ORW_API const char *orw_version(void);

/* Diagnostics */

/* Its text is raw: it may quote a model's names, so escape it before it reaches a terminal or a page. */
typedef struct orw_diagnostic {
    orw_severity severity;
    const char *code;    /* stable, in kebab case; for a note, the rule that speaks. May be NULL */
    const char *file;    /* may be NULL */
    const char *place;   /* the path to a node, which is the subject of `message`. May be NULL */
    const char *message; /* never NULL */
    const char *help;    /* the way out. May be NULL */
    size_t line, column; /* from 1; 0 if the file is not text */
    size_t repeats;      /* further places with the same problem */
} orw_diagnostic;

/* An empty list, which the caller owns. NULL without memory. */
ORW_API orw_diags *orw_diags_new(void);
/* Accepts NULL. */
ORW_API void orw_diags_free(orw_diags *diags);
ORW_API size_t orw_diags_count(const orw_diags *diags);
/* `index` is below the count. The text lasts as long as the list. */
ORW_API orw_diagnostic orw_diags_get(const orw_diags *diags, size_t index);

/* Commands */

/* Does what the program does for these words, which follow its name and end with NULL: {"simplify", "a.onnx", NULL}.
 * Unless `report` is NULL, it gets what the program would print to standard output, but for the diagnostics. That text
 * is never NULL, and lasts as long as `diags`. The standard streams cannot be named. */
ORW_API orw_status orw_run_command(const char **report, const char *const *words, orw_diags *diags);

/* Models */

/* Reads the file at `path`, as text if its name ends in ".onnxtxt". The caller owns `*out`, which is NULL on failure.
 * Weights stay in their files, so leave those unchanged until the model is freed. */
ORW_API orw_status orw_model_read(orw_model **out, const char *path, orw_diags *diags);
/* Releases the model and every node and name borrowed from it. Accepts NULL. */
ORW_API void orw_model_free(orw_model *model);
/* Reports every problem, and gives ORW_REFUSED if one is an error. */
ORW_API orw_status orw_model_check(orw_model *model, orw_diags *diags);

enum {
    ORW_WRITE_FORCE = 1,         /* even if the model is invalid */
    ORW_WRITE_EXTERNAL_DATA = 2, /* with the weights in a side file */
    ORW_WRITE_EMBED_DATA = 4     /* with the weights inside */
};

/* Checks the model and writes it atomically, along with any files that its rules made. `flags` is 0 or the above. */
ORW_API orw_status orw_model_write(orw_model *model, const char *path, unsigned flags, orw_diags *diags);

/* Rules */

/* Loads a rule file, or a built-in rule or pack by its name. The caller owns `*out`, which is NULL on failure. */
ORW_API orw_status orw_rules_load(orw_rules **out, const char *name, orw_diags *diags);
/* The same for the text of a rule file. `path` names it in diagnostics, and relative paths start at its folder. */
ORW_API orw_status orw_rules_parse(orw_rules **out, const char *path, const char *text, orw_diags *diags);
/* Accepts NULL. */
ORW_API void orw_rules_free(orw_rules *rules);
/* `params` is NULL, or a name, its value, the next name and so on, and then NULL. Nodes borrowed before the call are
 * no longer valid. If it fails the model may be half rewritten, and orw_model_write() refuses it. */
ORW_API orw_status orw_model_apply(orw_model *model, orw_rules *rules, const char *const *params, orw_diags *diags);

/* Nodes, which are borrowed from their model */

/* Every node, and then NULL: the main graph's, then each function's, with a node's subgraphs straight after it. */
ORW_API const orw_node *orw_model_first_node(const orw_model *model);
ORW_API const orw_node *orw_node_next(const orw_node *node);
/* The node whose subgraph holds this one, or NULL. */
ORW_API const orw_node *orw_node_parent(const orw_node *node);
/* The name of the local function that holds this node, or NULL. */
ORW_API const char *orw_node_function_name(const orw_node *node);

/* "" for a node without a name, and for the domain ai.onnx. */
ORW_API const char *orw_node_name(const orw_node *node);
ORW_API const char *orw_node_domain(const orw_node *node);
ORW_API const char *orw_node_op_type(const orw_node *node);
/* "" for an omitted value, and NULL past the last one. */
ORW_API const char *orw_node_input_name(const orw_node *node, size_t index);
ORW_API const char *orw_node_output_name(const orw_node *node, size_t index);

#ifdef __cplusplus
}
#endif

#endif
