/* Which inputs and outputs of two models correspond.
 *
 * They pair by name, or by position if each name is unknown to the other model. An input or output of one model may
 * also be an inner value of the other, as after `tap` or `extract`. */
#ifndef ORW_VERIFY_PAIRING_H
#define ORW_VERIFY_PAIRING_H

#include "runtime/inputs.h"

typedef struct orw_partners {
    const char *before, *after;
} orw_partners;

typedef ORW_VEC(orw_partners) orw_partner_list;

typedef struct orw_pairing {
    orw_demands demands; /* the first model's, and then those that only the second has */
    size_t shared_demands;
    orw_partner_list
        feeds; /* each input of the second, from an input or a result of the first, or from a later demand */
    orw_partner_list results;
    orw_strings exposed_before, exposed_after;
} orw_pairing;

/* If `is_strict`, refuses a second model that cannot stand in for the first, and warns of other changes. */
orw_status orw_pair_models(orw_pairing *out, orw_arena *arena, const orw_model *before, const orw_model *after,
                           const orw_run_options *options, bool is_strict, orw_diags *diags);

/* For a second model that is a part of the first. `names` leads from its inputs and outputs to values of the whole. */
orw_pairing orw_pair_part(orw_arena *arena, const orw_model *whole, const orw_model *part, const orw_map *names,
                          const orw_run_options *options);

/* The inputs of the main graph and the outputs of its nodes, by name. */
orw_map orw_values_by_name(orw_arena *arena, const orw_model *model);

#endif
