/* The flags that commands share. */
#include "command/line/arguments.h"
#include "command/pipeline/flags.h"

const orw_flag_group orw_rewriting_flags = {
    "Flags of every rewriting command",
    (const orw_flag[]){
        {"output", 'o', "FILE", "write here, not to MODEL.rw.onnx; - is standard output; a folder takes many models"},
        {"in-place", 'i', NULL, "replace the input"},
        {"jobs", 'j', "N", "rewrite this many models at once"},
        {"dry-run", 0, NULL, "do everything but write"},
        {"diff", 0, NULL, "show what changed"},
        {"explain", 0, NULL, "say why rules did not fire"},
        {"verify", 0, NULL, "write only if ONNX Runtime gives the same results before and after"},
        {"rtol", 0, "NUMBER", "the relative tolerance of --verify"},
        {"atol", 0, "NUMBER", "the absolute tolerance of --verify"},
        {"input", 0, "NAME=FILE.npy", "an input for --verify; the others are random", true},
        {"inputs", 0, "FILE.npz", "inputs for --verify, under the keys NAME or in/NAME"},
        {"dim", 0, "NAME=N", "the size that --verify gives a symbolic dimension", true},
        {"seed", 0, "N", "for the random inputs of --verify (default: 0)"},
        {"ops-library", 0, "FILE", "a library of custom operators that --verify loads", true},
        {"force", 0, NULL, "write the result even if it is invalid"},
        {"external-data", 0, NULL, "put the weights in a side file"},
        {"embed-data", 0, NULL, "put the weights inside the model"},
        {0},
    },
};

const orw_flag_group orw_general_flags = {
    "Flags of every command",
    (const orw_flag[]){
        {"format", 0, "text|json|github", "write for people, for programs or for GitHub Actions"},
        {"quiet", 'q', NULL, "leave out the notes on what was done"},
        {"help", 'h', NULL, "show the help"},
        {0},
    },
};

const orw_flag_group orw_program_flags = {
    "Flags without a command",
    (const orw_flag[]){
        {"help", 'h', NULL, "list the commands"},
        {"version", 'V', NULL, "show the version, and the ONNX release that it knows"},
        {"generate", 0, "man|markdown|json|bash|zsh|fish",
         "print the manual, the table of commands, or a shell's completions"},
        {0},
    },
};

static void add_flags(orw_arena *arena, orw_flag_list *list, const orw_flag *flags, const orw_flag *hiding)
{
    for (const orw_flag *flag = flags; flag && flag->name; flag++) {
        if (!orw_flag_find(hiding, flag->name)) {
            ORW_PUSH(arena, list, flag);
        }
    }
}

orw_flag_list orw_flags_of(orw_arena *arena, const orw_command *command)
{
    orw_flag_list list = {0};
    if (!command) {
        add_flags(arena, &list, orw_program_flags.flags, NULL);
        return list;
    }
    add_flags(arena, &list, command->flags, NULL);
    if (command->rewrite) {
        add_flags(arena, &list, orw_rewriting_flags.flags, command->flags);
    }
    add_flags(arena, &list, orw_general_flags.flags, command->flags);
    return list;
}
