/* The plan for changing one element type into another. Private to pass/retype/.
 *
 * A group is the inputs and outputs that must have one type: those of a node, or a value on both sides of the border
 * of a subgraph or function. A flow is a value of the old type, from the group that makes it to those that read it.
 * The plan gives each group the old type or the new, and a flow between groups that differ takes a Cast.
 *
 *     groups.c finds them, hazards.c holds groups at the old type, cut.c decides the rest, and apply.c edits. */
#ifndef ORW_PASS_RETYPE_PLAN_H
#define ORW_PASS_RETYPE_PLAN_H

#include "op/numeric.h"
#include "pass/retype/retype.h"

/* Why a group keeps the old type. */
typedef enum orw_hold {
    ORW_NOT_HELD,
    ORW_HELD_QUIETLY,      /* by the interface, or by a formal that has only one type */
    ORW_HELD_BY_USER,      /* --keep-op or --keep-node */
    ORW_HELD_BY_SIGNATURE, /* the operator is unknown, or lacks the new type */
    ORW_HELD_FOR_QUANTIZATION,
    ORW_HELD_FOR_POSITIONS,
    ORW_HELD_FOR_CONSTANT, /* which does not fit, here or upstream */
    ORW_HELD_FOR_RANGE,    /* as measured */
    ORW_HELD_FOR_PRECISION,
    ORW_HELD_ON_SUSPICION,
    ORW_HOLD_COUNT
} orw_hold;

typedef ORW_VEC(struct orw_flow *) orw_flows;

typedef struct orw_group {
    orw_node *node;   /* NULL for the interface */
    unsigned numeric; /* of orw_numeric_trait */
    orw_flows read, made;
    struct orw_group *cast_result; /* for the input of a cast between values of the old type */
    orw_hold hold;
    const struct orw_flow *culprit; /* the flow that it is held for, or NULL */
    bool wants_new;                 /* unless it is held; otherwise whichever type saves Casts */
    struct orw_group *leader;       /* of the groups that no Cast may come between; NULL for the leader itself */
    uint32_t vertex;                /* in cut.c, from 1 */
    bool is_new;                    /* the decision */
} orw_group;

/* How likely a flow is to leave the range of the new type. */
typedef enum orw_risk {
    ORW_SAFE,
    ORW_SUSPECT,
    ORW_UNFIT
} orw_risk;

typedef struct orw_flow {
    orw_value *value;
    orw_group *maker;
    const orw_tensor *constant; /* its value, or what a node fills it with; or NULL */
    bool is_stored;             /* it is an initializer or a Constant, so a copy in the new type needs no Cast */
    double magnitude;           /* the largest, if it is constant or was measured; otherwise negative */
    double limit;               /* to which the constant is clamped, or 0 */
    orw_risk risk;
    bool is_sentinel; /* it holds a constant that is clamped in the new type, so no Cast may take it there */
    bool is_position;
    uint32_t visit;
} orw_flow;

typedef struct orw_type_plan {
    orw_context *context;
    orw_arena *arena;
    orw_model *model;
    const orw_retyping *retyping;
    orw_dtype from, to;
    orw_graphs graphs; /* all but the functions that nothing calls, each before its subgraphs */
    ORW_VEC(orw_group *) groups;
    orw_flows flows;
    orw_map flow_of_value, group_of_use;
    orw_map borders;  /* by function: a group for each input, and then for each output */
    orw_map data;     /* has the values that depend on the elements of inputs or weights of the old type's class */
    orw_map inputs;   /* has those that depend on the elements of any input or weight */
    orw_group *fixed; /* makes and reads what no other group does */
    uint32_t visits;
    size_t converted_constants, clamped_constants, added_casts, removed_casts;
} orw_type_plan;

void orw_find_groups(orw_type_plan *plan);
/* Three parts of the next. */
void orw_find_wants(orw_type_plan *plan);
void orw_hold_positions(orw_type_plan *plan);
void orw_foresee_overflows(orw_type_plan *plan);
/* Refuses an integer constant that would have to change and does not fit. */
orw_status orw_find_hazards(orw_type_plan *plan);
void orw_choose_types(orw_type_plan *plan);
void orw_apply_types(orw_type_plan *plan);
void orw_report_types(const orw_type_plan *plan);

/* NULL for a value of another type, and for NULL. */
orw_flow *orw_flow_of(const orw_type_plan *plan, const orw_value *value);
orw_group *orw_reader_at(const orw_type_plan *plan, const orw_use *use);
/* Whether it is a constant that can be had in both types without a Cast. */
bool orw_flow_is_copied(const orw_flow *flow);
/* The first reason stands. */
void orw_group_hold(orw_group *group, orw_hold hold, const orw_flow *culprit);
/* Whether the constant is large enough that a second copy, or the old type, would cost more than a Cast. */
bool orw_is_weight(const orw_tensor *tensor);

#endif
