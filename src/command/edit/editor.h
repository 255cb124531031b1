/* What the parts of the `edit` command share. */
#ifndef ORW_COMMAND_EDIT_EDITOR_H
#define ORW_COMMAND_EDIT_EDITOR_H

#include "command/pipeline/assignment.h"
#include "pass/edit/edit.h"

enum {
    ORW_EDIT_DIM,
    ORW_EDIT_SHAPE,
    ORW_EDIT_BATCH,
    ORW_EDIT_RULES,
    ORW_EDIT_TYPE,
    ORW_EDIT_LAYOUT,
    ORW_EDIT_FREEZE,
    ORW_EDIT_INFER_SHAPES,
    ORW_EDIT_RENAME,
    ORW_EDIT_METADATA,
    ORW_EDIT_STRIP,
    ORW_EDIT_INITIALIZERS
};

extern const orw_flag orw_edit_flags[];

/* A shape for an output that is declared without one. */
typedef struct orw_stated_shape {
    orw_declaration *output;
    const orw_type *type;
} orw_stated_shape;

typedef struct orw_frozen_input {
    orw_declaration *input;
    const orw_tensor *tensor;
} orw_frozen_input;

typedef struct orw_editor {
    orw_job *job;
    orw_model *model;
    orw_arena *arena;
    orw_diags *diags;
    orw_resizing resizing;
    ORW_VEC(orw_stated_shape) stated;
    ORW_VEC(orw_frozen_input) frozen;
} orw_editor;

/* sizes.c */

/* NULL, with an error, if there is none. */
orw_declaration *orw_editor_input(const orw_editor *editing, const char *name);
/* Wishes for the input to have this type's shape, and for its symbols to follow. */
orw_status orw_editor_set_shape(orw_editor *editing, const orw_declaration *input, const orw_type *type);
/* --dim and --shape, together with the wishes so far. */
orw_status orw_editor_resize(orw_editor *editing);
orw_status orw_editor_batch(const orw_editor *editing);

/* formulas.c */

/* Binds each size such as "past+seq" in which a bound symbol occurs. */
orw_status orw_editor_bind_formulas(orw_editor *editing);

/* freeze.c */

/* Reads --freeze into `frozen`, and wishes for the values' shapes. */
orw_status orw_editor_read_frozen(orw_editor *editing);
orw_status orw_editor_freeze(const orw_editor *editing);

/* ports.c */

orw_status orw_editor_set_types(const orw_editor *editing);
orw_status orw_editor_set_layouts(const orw_editor *editing);

/* joint.c */

orw_status orw_editor_begin_joint(orw_joint *joint, const orw_editor *editing);
/* Says that `inner` now holds what the port did. */
void orw_editor_joint_names(const orw_joint *joint, const orw_editor *editing, const orw_value *port,
                            const orw_value *inner);
orw_status orw_editor_end_joint(orw_joint *joint, const orw_editor *editing);

#endif
