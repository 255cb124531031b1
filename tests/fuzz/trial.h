/* What the targets share: one run for each input, and the promises that must hold in it. */
#ifndef ORW_FUZZ_TRIAL_H
#define ORW_FUZZ_TRIAL_H

#include "command/command.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A run with every built-in rule parsed already. Freeing its arena ends it. */
orw_context *fuzz_start(void);

/* Aborts unless `holds`, after printing the errors of the run. */
void fuzz_require(const orw_context *context, bool holds, const char *promise);
/* Returns whether a call succeeded. One that did not must have added an error to the `errors` before it. */
bool fuzz_succeeded(const orw_context *context, size_t errors, orw_status status);

/* A text that ends in a NUL, as that of a file does. */
orw_bytes fuzz_text(const orw_context *context, const uint8_t *data, size_t size);

/* Writes the model. If it is valid, so must be what was written. */
void fuzz_write(orw_context *context, orw_model *model);
/* Reports on the model, rewrites it in a way that `variant` picks, and writes it. */
void fuzz_model(orw_context *context, orw_model *model, size_t variant);

#endif
