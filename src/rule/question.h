/* A question: a lower-case function of the rule language, such as rank(X). build/questions.c holds the table. */
#ifndef ORW_RULE_QUESTION_H
#define ORW_RULE_QUESTION_H

#include "rule/term.h"

struct orw_builder;

typedef enum orw_question_trait {
    /* It reads only what the draft cache's key holds: its arguments' types, numbers and counts of readers, and the
     * host graph. Without this trait, a replacement that asks the question is built anew at every match. */
    ORW_CACHEABLE = 1,
    /* It is asked even if an argument is unknown. */
    ORW_TAKES_UNKNOWN = 2,
    /* The operators in its argument fold whatever their size, or become nodes. */
    ORW_FOLDS = 4,
    ORW_UNFOLDS = 8
} orw_question_trait;

typedef struct orw_question {
    const char *name;
    size_t least, most; /* arguments */
    const orw_term *(*answer)(struct orw_builder *builder, const orw_term *const *arguments, size_t count);
    unsigned traits;
} orw_question;

/* Ends with a zeroed row. */
extern const orw_question orw_questions[];

#endif
