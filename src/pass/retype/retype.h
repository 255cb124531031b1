/* Changing the element type that a whole model computes in, with the fewest Casts. Needs topological order, and
 * keeps it. After a refusal the model must not be written. */
#ifndef ORW_PASS_RETYPE_RETYPE_H
#define ORW_PASS_RETYPE_RETYPE_H

#include "rule/action.h"

typedef struct orw_retyping {
    orw_dtype to;
    orw_dtype from;         /* ORW_UNDEFINED: every other float type, or int64 */
    bool changes_interface; /* else the inputs and outputs keep their types */
    bool is_weights_only;   /* constants are stored in the new type, and cast back before anything reads them */
    bool is_thorough;       /* every node that can must change, even if that costs a Cast or risks an overflow */
    orw_nodes kept;         /* they keep their types, as does all that they hold or call */
    /* What runs have shown. */
    orw_map magnitudes;  /* by orw_value_key(): the largest of each value, as a double */
    orw_nodes imprecise; /* they lose too much in the new type */
} orw_retyping;

/* Inlines the functions whose types depend on the call. Do that before choosing nodes to keep, or measuring. */
orw_status orw_retype_prepare(orw_context *context, orw_model *model);
/* Leaves notes on what changed, and on what kept its type and why. */
orw_status orw_retype(orw_context *context, orw_model *model, const orw_retyping *retyping);

/* Whether it changes values of this type. */
bool orw_retyping_takes(const orw_retyping *retyping, orw_dtype dtype);

#endif
