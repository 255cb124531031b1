/* The flags that `run` and `verify` share. */
#ifndef ORW_COMMAND_RUN_FLAGS_H
#define ORW_COMMAND_RUN_FLAGS_H

/* clang-format off */
#define ORW_RUN_FLAGS \
    {"input", 0, "NAME=FILE.npy", "take this input from a file; the others are random", true}, \
    {"inputs", 0, "FILE.npz", "take inputs from an archive, under the keys NAME or in/NAME", false}, \
    {"dim", 0, "NAME=N", "the size of a symbolic dimension (default: 3, or what the model accepts)", true}, \
    {"seed", 0, "N", "for the random inputs (default: 0)", false}, \
    {"ops-library", 0, "FILE", "load custom operators from a shared library", true}
/* clang-format on */

#endif
