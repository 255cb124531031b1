/* The inputs of a run: what the user gave, and seeded values for the rest. */
#ifndef ORW_RUNTIME_INPUTS_H
#define ORW_RUNTIME_INPUTS_H

#include "ir/model.h"
#include "runtime/run_options.h"

typedef enum orw_spread {
    ORW_SPREAD_USUAL,   /* standard normal; integers are 0 or 1, which suits indices and masks */
    ORW_SPREAD_ONES,    /* the same, but integers are 1, which suits lengths and sizes */
    ORW_SPREAD_WIDE,    /* larger, with zeros, ties and negative integers */
    ORW_SPREAD_POSITIVE /* between 0 and 1, where logarithms, roots and inverse functions exist; integers are 1 */
} orw_spread;

typedef struct orw_recipe {
    orw_spread spread;
    int64_t free_size; /* of a dimension that nothing fixes */
    bool is_uneven;    /* free dimensions take other sizes instead, which differ from symbol to symbol */
    bool has_cache;    /* a mask is as long as the other inputs together: the cached tokens and the new ones */
} orw_recipe;

/* An input to fill, and the same input of the model that it will be compared with, which may fix more sizes. */
typedef struct orw_input_demand {
    const orw_declaration *input, *twin; /* `twin` may be NULL */
} orw_input_demand;

typedef ORW_VEC(orw_input_demand) orw_demands;

/* The model's inputs, without those that have a default and were not given. */
orw_demands orw_demands_of(orw_arena *arena, const orw_model *model, const orw_run_options *options);
/* Fails if a given input or size is not one of the demands', or does not fit, or if an input cannot be made up. */
orw_status orw_demands_check(const orw_demands *demands, const orw_model *model, const orw_run_options *options,
                             orw_diags *diags);

/* One datum for each of the checked demands. Returns false if they would be unreasonably large, or if the recipe is
 * uneven and no dimension is free. */
bool orw_make_inputs(orw_data *out, orw_arena *arena, const orw_demands *demands, const orw_run_options *options,
                     orw_recipe recipe);

/* The inputs, each cast to the element type that the model declares for its name. */
orw_data orw_data_cast_for(orw_arena *arena, const orw_data *inputs, const orw_model *model);

#endif
