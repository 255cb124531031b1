/* A model under examination, the values that flow through it, and the pieces that can be cut out of it. */
#ifndef ORW_FIT_SUBJECT_H
#define ORW_FIT_SUBJECT_H

#include "fit/runner.h"

/* What every trial needs. */
typedef struct orw_bench {
    orw_runner *runner;
    const orw_run_options *options; /* of the reference, which is ONNX Runtime */
    orw_diags *diags;
    orw_leeway leeway; /* of the whole model */
} orw_bench;

typedef struct orw_fit_subject {
    const orw_bench *bench;
    orw_arena *arena;
    const char *path;
    orw_model *model; /* inferred */
    orw_nodes nodes;  /* of its main graph */
    orw_map places;   /* from each of those nodes to its entry in `nodes` */
    orw_data inputs;
    orw_map values;  /* by name: the orw_datum of each value that was observed */
    orw_map settled; /* by name: the values that depend only on constants and shapes */
} orw_fit_subject;

/* Some nodes of a subject. */
typedef struct orw_piece {
    bool *has;       /* for each of the subject's nodes */
    bool is_dynamic; /* its inputs keep their open sizes, instead of those of the sample */
} orw_piece;

/* A piece as a model of its own, in an arena of its own. */
typedef struct orw_specimen {
    orw_model *model;
    orw_sample sample;
} orw_specimen;

/* Examines a copy of the model, which lasts as long as the arena. */
orw_status orw_subject_open(orw_fit_subject *out, orw_arena *arena, const orw_bench *bench, orw_model *model,
                            const orw_data *inputs);
/* Runs the reference to learn the values around the chosen nodes, or around all for NULL. False if it fails. */
bool orw_subject_observe(orw_fit_subject *subject, const bool *chosen);
size_t orw_subject_place(const orw_fit_subject *subject, const orw_node *node);
bool orw_is_settled(const orw_fit_subject *subject, const orw_value *value);
bool orw_has_fixed_inputs(const orw_model *model);

/* piece.c */

orw_piece orw_piece_new(const orw_fit_subject *subject, size_t first, size_t end);
/* Adds the nodes without which it cannot be cut out, and drops those that nothing in it needs. */
void orw_piece_complete(orw_piece *piece, const orw_fit_subject *subject);
/* Without the Constant nodes. */
orw_nodes orw_piece_nodes(orw_arena *arena, const orw_piece *piece, const orw_fit_subject *subject);
/* Cuts a model that equals the subject down to a complete piece. False if that has no usable inputs or outputs. */
bool orw_piece_cut(orw_sample *out, orw_model *model, const orw_piece *piece, const orw_fit_subject *subject);
/* The same on a new copy. Leaves the model NULL where the cut fails. */
orw_status orw_specimen_make(orw_specimen *out, const orw_piece *piece, const orw_fit_subject *subject);
/* Completes the piece and tries it. One that cannot be cut out counts as right. */
orw_status orw_piece_try(orw_ruling *out, orw_piece *piece, const orw_fit_subject *subject);

/* reduce.c */

/* Finds a small piece that fails in the same way as the whole subject, whose ruling is given and then updated. */
orw_status orw_reduce(orw_piece *out, orw_ruling *ruling, const orw_fit_subject *subject);

#endif
