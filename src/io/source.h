/* The files that a model is read from: its own, and its side files. */
#ifndef ORW_IO_SOURCE_H
#define ORW_IO_SOURCE_H

#include "base/diag.h"
#include "ir/model.h"

/* Start with `(orw_files){.arena = arena}`. */
typedef struct orw_files {
    orw_arena *arena;
    ORW_VEC(orw_file *) list;
    orw_map known;
} orw_files;

/* Accepts NULL, and a file that is there already. */
void orw_files_add(orw_files *files, orw_file *file);
/* Whether `path` leads to one of them. */
bool orw_files_include(const orw_files *files, const char *path);
/* Fails if a read of one has failed, or it has changed since it was opened. */
orw_status orw_files_verify(const orw_files *files, orw_diags *diags);
/* Fails if its path no longer leads to it. */
orw_status orw_file_verify_name(const orw_file *file, orw_diags *diags);

typedef struct orw_source {
    orw_file *file; /* NULL if the model did not come from a file */
    orw_files side_files;
    orw_files imported;           /* files of other formats that it takes weights from */
    ORW_VEC(orw_model *) lenders; /* other models that it has parts of */
    orw_map locations;
    orw_map stored_names;     /* from each tensor that the reader made to its name in the file */
    bool has_fixed_locations; /* a tensor in training_info has external data */
    bool is_replaced;         /* by our own output */
} orw_source;

orw_source *orw_source_of(orw_model *model);
/* Adds every file that the model was read from or has spilled to. */
void orw_source_list(orw_model *model, orw_files *files);

/* Whether `path` leads to a side file of the model, or of one that it borrows from. */
bool orw_source_has_weights_in(orw_model *model, const char *path);

#endif
