/* What the parts of `compose` share. */
#ifndef ORW_PASS_COMPOSE_COMPOSER_H
#define ORW_PASS_COMPOSE_COMPOSER_H

#include "ir/clone.h"
#include "pass/compose/compose.h"

typedef struct orw_stage {
    orw_model *model;
    orw_cloner cloner;
    orw_map feeds;                    /* from the value of each connected input to its link */
    orw_map consumed;                 /* the declarations of its connected outputs */
    orw_map new_names;                /* from each of its functions that is renamed */
    orw_map shared;                   /* its functions that the result has already */
    ORW_VEC(struct orw_link *) links; /* those that feed it */
} orw_stage;

typedef struct orw_link {
    orw_stage *source;
    orw_declaration *output, *input;
} orw_link;

typedef struct orw_composer {
    orw_context *context;
    orw_arena *arena;
    orw_model *host;
    orw_stage *stages;
    size_t count;
} orw_composer;

/* links.c */

/* Decides which output feeds which input. Edits nothing. */
orw_status orw_composer_link(orw_composer *composer, const orw_composition *composition);
/* Carries shapes along the links, refuses a mismatch, and parts the symbols that share a name by accident. */
orw_status orw_composer_fit_types(orw_composer *composer);

/* versions.c */

/* Brings every model to the newest opset of each domain, and the host to the newest IR version. */
orw_status orw_composer_fit_versions(orw_composer *composer);

/* functions.c */

/* Decides which functions are shared and which are renamed. */
orw_status orw_composer_name_functions(orw_composer *composer);
/* For a stage's cloner, whose closure is the stage: points a copied call at the renamed function. */
void orw_composer_retarget_call(orw_cloner *cloner, const orw_node *original, orw_node *copy);
void orw_composer_copy_functions(orw_composer *composer, orw_stage *stage);

#endif
