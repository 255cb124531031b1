/* What a search has learnt about a runner, which amounts to a target. */
#ifndef ORW_FIT_LESSONS_H
#define ORW_FIT_LESSONS_H

#include "fit/ruling.h"
#include "rule/rule.h"

/* One form of an operator to avoid. */
typedef struct orw_denial {
    const char *op;            /* as a target names it */
    const char *match, *where; /* NULL: every form, and no condition */
    const char *doc;
    const orw_requirements *alone; /* denies this and nothing else */
    enum {
        ORW_FAILS_ALONE,
        ORW_MENDS_A_PIECE,
        ORW_GUESSED
    } ground;
    bool holds_graphs;
    bool is_for_all_forms; /* as far as was seen */
} orw_denial;

typedef struct orw_lessons {
    int64_t opset; /* the highest; 0 for any */
    bool inlines, simplifies;
    const orw_data *sizes; /* the inputs whose shapes the model is fixed to, or NULL */
    ORW_VEC(const orw_denial *) denials;
} orw_lessons;

/* What applying lessons takes from the user and from the commands. */
typedef struct orw_workshop {
    orw_strings rule_files; /* join the search for replacements */
    bool allows_approximate;
    orw_status (*simplify)(orw_context *context, orw_model *model);
} orw_workshop;

/* denial.c */

/* The node's attributes, and the types, ranks and constness of its inputs. NULL if a target cannot name it. */
orw_denial *orw_denial_of(orw_context *context, orw_node *node);
/* Equal for nodes of one form. The node must have been inferred. */
const char *orw_form_of(orw_arena *arena, orw_node *node);
const char *orw_denial_text(orw_arena *arena, const orw_denial *denial);
/* The first node that it denies, or NULL. */
orw_node *orw_denial_find(orw_context *context, const orw_denial *denial, orw_model *model);
/* An item of `deny` or `avoid`, with its indentation. */
void orw_put_denial(orw_buffer *out, const orw_denial *denial);
void orw_put_yaml_string(orw_buffer *out, const char *text);

/* lessons.c */

/* Each leaves `lessons` as they are. */
orw_lessons orw_lessons_with(orw_arena *arena, orw_lessons lessons, const orw_denial *denial);
orw_lessons orw_lessons_without(orw_arena *arena, orw_lessons lessons, size_t index);
bool orw_lessons_deny(const orw_lessons *lessons, const orw_denial *denial);

/* Rewrites the model by them. A denied node for which there is no replacement stays. */
orw_status orw_lessons_apply(orw_context *context, orw_model *model, const orw_lessons *lessons,
                             const orw_workshop *workshop);
/* The target file for `path`. What `fitted` still has is only avoided, and the rest is denied. */
orw_bytes orw_lessons_as_target(orw_context *context, const orw_lessons *lessons, const orw_workshop *workshop,
                                orw_model *fitted, const char *runner, const char *path);

#endif
