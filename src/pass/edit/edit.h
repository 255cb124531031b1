/* Changes to a model's interface. Each needs topological order. After a refusal the model must not be written. */
#ifndef ORW_PASS_EDIT_EDIT_H
#define ORW_PASS_EDIT_EDIT_H

#include "base/diag.h"
#include "ir/model.h"

/* edit/dims.c */

typedef struct orw_dim_binding {
    const char *symbol;
    orw_dim dim;
} orw_dim_binding;

/* Symbols are replaced all at once, so two may swap. What it points to must live as long as the model. */
typedef struct orw_resizing {
    orw_map bindings; /* from a symbol to its binding */
    orw_map inputs;   /* from the value of an input of the main graph to its new type */
} orw_resizing;

/* Whether the dimension has a name that stands for one size, unlike "?" or "None". */
bool orw_dim_is_named(orw_arena *scratch, orw_dim dim);
/* Each replaces an earlier wish for the same symbol or input. One resizing always takes the same arena. */
void orw_resizing_bind(orw_arena *arena, orw_resizing *resizing, const char *symbol, orw_dim dim);
void orw_resizing_set_input(orw_arena *arena, orw_resizing *resizing, const orw_value *input, const orw_type *type);
/* The binding of the dimension's symbol, or NULL. */
const orw_dim_binding *orw_resizing_find(const orw_resizing *resizing, orw_dim dim);
/* An orw_dim_map (see declared.h) whose closure is a resizing. */
orw_dim orw_resizing_apply(orw_dim dim, void *resizing);
/* The symbols in the declarations of the main graph and its subgraphs, each once. */
orw_strings orw_model_symbols(orw_arena *arena, const orw_model *model);
/* Replaces symbols and the types of inputs, and carries that through to the outputs and value_info. Refuses if a node
 * cannot take the new shapes. */
orw_status orw_model_resize(orw_model *model, const orw_resizing *resizing, orw_diags *diags);

/* edit/rename.c */

typedef struct orw_renaming {
    const char *from, *to;
} orw_renaming;

/* What the graph defines: its inputs, its initializers, and then its nodes' outputs. */
orw_values orw_graph_values(orw_arena *arena, const orw_graph *graph);
/* The main graph's defined values by name. */
orw_map orw_main_values(orw_arena *arena, const orw_model *model);
/* The names in comma-separated lists. The last of a list may hold commas, if `values` has that name. */
orw_strings orw_split_names(orw_arena *arena, const orw_map *values, orw_strings lists);
/* Reports a name that the main graph lacks, with the nearest one or the inner graph that has it. */
orw_status orw_refuse_value_name(orw_arena *arena, const orw_model *model, const char *name, orw_diags *diags);
/* Renames all at once, so two may swap. A name means the main graph's value, or else each inner one that has it. */
orw_status orw_rename_values(orw_model *model, const orw_renaming *renamings, size_t count, orw_diags *diags);

/* edit/ports.c. A port is the declaration of an input or an output of the main graph. */

/* The results stay the same for values that both types hold. */
orw_status orw_port_set_dtype(orw_declaration *port, orw_dtype dtype, orw_diags *diags);
/* Axis `i` of the port becomes what its axis `order[i]` was. `inner` gets the value that has the former layout. */
orw_status orw_port_transpose(orw_value **inner, orw_declaration *port, const int64_t *order, int rank,
                              orw_diags *diags);
void orw_freeze_input(orw_declaration *input, const orw_tensor *tensor);

/* edit/shapes.c */

typedef struct orw_inferred_types {
    size_t written;
    size_t open; /* values whose element type or rank is unknown */
} orw_inferred_types;

/* Declares what inference knows of each value that a node gives. */
orw_inferred_types orw_declare_inferred_types(orw_model *model);

/* edit/baked.c */

/* The shapes that inference gives at present, for orw_find_baked_batch(). */
orw_map orw_remember_types(orw_arena *arena, orw_model *model);
/* The first node whose constant sizes or indices hold on to the former batch, now that the inputs have another. */
const orw_node *orw_find_baked_batch(orw_model *model, const orw_map *former);

/* edit/metadata.c */

/* The entry of the model's metadata, or NULL. */
orw_property *orw_model_property(const orw_model *model, const char *key);
void orw_model_set_property(orw_model *model, const char *key, const char *value);
/* Each takes the main graph's initializers out of its inputs, or puts them in, and returns how many it moved. Both
 * leave IR version 3, in which the listing is compulsory and means nothing. */
size_t orw_unlist_initializers(orw_model *model);
size_t orw_list_initializers(orw_model *model);

#endif
