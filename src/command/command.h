/* Commands as data. One table of these yields the argument parser, the help, and the steps that `use` can name. */
#ifndef ORW_COMMAND_COMMAND_H
#define ORW_COMMAND_COMMAND_H

#include "pass/compose/compose.h"
#include "rule/action.h"

typedef struct orw_flag {
    const char *name;     /* long, without its dashes */
    char letter;          /* or 0 */
    const char *argument; /* as the help shows it, such as "FILE" or "inputs|outputs"; NULL for a switch */
    const char *help;
    bool repeats;
} orw_flag;

typedef enum orw_report_format {
    ORW_FORMAT_TEXT,
    ORW_FORMAT_JSON,
    ORW_FORMAT_GITHUB
} orw_report_format;

/* One joining of models. Results change across it on purpose, so --verify compares on either side of it. */
typedef struct orw_joint {
    orw_parts parts;
    orw_model *before, *after;          /* copies of the model, made only in a step */
    uint64_t edits_before, edits_after; /* of the model itself */
} orw_joint;

typedef ORW_VEC(orw_joint) orw_joints;

/* What became of one model of a rewriting command, for `--format json`. */
typedef struct orw_rewrite_record {
    bool has_company; /* set by the caller: other models get the same flags */
    const char *input, *output;
    bool is_rewritten; /* the next three are known */
    bool is_changed;
    size_t nodes_before, nodes_after;
    bool is_written;
    const char *diff; /* a JSON document, or NULL */
} orw_rewrite_record;

/* One use of a command, from the command line or from a step. */
typedef struct orw_job {
    orw_context *context;
    orw_options options;
    orw_strings operands; /* for a rewriting command, those before the model */
    const char *folder;   /* what relative paths in the options start from; NULL for the working folder */
    orw_buffer *out;      /* standard output; NULL in a step */
    const char *output;   /* the file that the result goes to; NULL for none, for a stream and in a step */
    orw_report_format format;
    bool colour;
    orw_joints *joints;         /* where a command leaves a record for --verify; NULL without that flag */
    orw_rewrite_record *record; /* NULL if none is wanted */
} orw_job;

typedef struct orw_command {
    const char *name;
    const char *summary;   /* one line, in lower case */
    const char *operands;  /* as the help shows them, which also fixes their number: "PATTERN [MODEL]", "A B ..." */
    const char *example;   /* a command line for the help */
    const orw_flag *flags; /* its own; ends with a zeroed row */
    const char *rewriting_flag; /* of a command that reports unless it is given this flag */
    /* A rewriting command gets a sorted model that passed orw_check_structure(). */
    orw_status (*rewrite)(orw_job *job, orw_model *model);
    /* A reporting command loads its operands itself. With no model named and piped input, it finds "-" there. */
    orw_status (*report)(orw_job *job);
    const char *operand_flag; /* a flag that takes the place of the first of several operands, or NULL */
} orw_command;

/* Ends with NULL. */
extern const orw_command *const orw_commands[];
extern const orw_action *const orw_actions[];

const orw_command *orw_command_find(const char *name);

/* Reads a model in either format into a new child of the context's arena. */
orw_status orw_load_model(orw_model **out, orw_context *context, const char *path);

/* Runs a built-in rule or pack, with `with` for its params. */
orw_status orw_use_builtin(orw_context *context, orw_model *model, const char *name, const orw_options *with);

#endif
