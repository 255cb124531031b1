/* The only files that a fuzzed input can reach: those of a scratch folder, which is removed at exit. */
#ifndef ORW_FUZZ_FILES_H
#define ORW_FUZZ_FILES_H

#include "base/arena.h"

/* The path of the model that goes in, after filling it with `content`. */
const char *fuzz_write_input(orw_bytes content);
const char *fuzz_input_path(void);
const char *fuzz_output_path(void);

#endif
