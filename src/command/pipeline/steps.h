/* Running rule files: their rules or their steps, and then their requirements. */
#ifndef ORW_COMMAND_PIPELINE_STEPS_H
#define ORW_COMMAND_PIPELINE_STEPS_H

#include "command/command.h"
#include "rule/load/library.h"

/* Runs a file, or one rule, that the user named. What it runs may come from any library, and is only read.
 * `with` has values for params; those that it does not declare are ignored. */
orw_status orw_use_rules(orw_context *context, orw_model *model, orw_found what, const orw_options *with);

/* The same for a job, to whose `joints` the steps add. */
orw_status orw_job_use_rules(const orw_job *job, orw_model *model, orw_found what, const orw_options *with);

/* The same, limited to the selected nodes, like a step with `select`. `selector` may be NULL. */
orw_status orw_job_use_rules_on(const orw_job *job, orw_model *model, const orw_selector *selector, orw_found what,
                                const orw_options *with);

/* Reports the first of `with` that none of `all` declares as a param. */
orw_status orw_check_params(orw_context *context, const orw_found *all, size_t count, const orw_options *with);

/* Applies one rule of any kind but a derivative, and says how often it fired. A version step converts the model. */
orw_status orw_apply_rule(size_t *fired, orw_context *context, orw_model *model, const orw_rule *rule,
                          const orw_options *with);

/* A rule file or built-in name from a job's options, with a relative path taken from the job's folder. */
const char *orw_job_rules(const orw_job *job, const char *name);

#endif
