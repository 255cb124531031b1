/* Parses a command line by the table of commands. */
#include "command/line/arguments.h"

#include "base/number.h"
#include "base/suggest.h"
#include "command/pipeline/files.h"
#include "command/pipeline/flags.h"

#include <string.h>

typedef struct parser {
    orw_command_line *out;
    orw_context *context;
    char *const *next;
    orw_flag_list flags;
} parser;

orw_diag *orw_usage_error(orw_context *context, const orw_command *command, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(context->diags, ORW_ERROR, "usage", NULL, pattern, arguments);
    va_end(arguments);
    if (command) {
        orw_diag_help(diag, "see `onnxrw %s --help`", command->name);
    } else {
        orw_diag_help(diag, "see `onnxrw --help`");
    }
    return diag;
}

static orw_status find_command(parser *parsing, const char *name)
{
    parsing->out->command = orw_command_find(name);
    if (parsing->out->command) {
        return ORW_OK;
    }
    orw_nearest nearest = {.typed = name};
    const char *completed = NULL;
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_nearest_offer(&nearest, (*command)->name);
        if (!completed && *name && strncmp((*command)->name, name, strlen(name)) == 0) {
            completed = (*command)->name;
        }
    }
    orw_diag_suggest(orw_usage_error(parsing->context, NULL, "there is no command '%s'", name),
                     completed ? completed : nearest.best);
    return ORW_FAILED;
}

static orw_status unknown_flag(parser *parsing, const char *label, const char *word)
{
    const orw_command *command = parsing->out->command;
    orw_diag *diag =
        orw_usage_error(parsing->context, command, "`%s` has no flag %s", command ? command->name : "onnxrw", label);
    orw_nearest nearest = {.typed = word + strspn(word, "-")};
    for (size_t i = 0; i < parsing->flags.count; i++) {
        orw_nearest_offer(&nearest, parsing->flags.items[i]->name);
    }
    bool wants_file = strcmp(label, "-o") == 0 || strcmp(label, "--output") == 0;
    if (command && command->report && wants_file) {
        orw_diag_help(diag, "a report goes to standard output; add `> FILE` to keep it");
    } else if (command && strcmp(label, "--json") == 0) {
        orw_diag_help(diag, "did you mean --format json?");
    } else if (nearest.best && strlen(nearest.typed) > 1) {
        orw_diag_help(diag, "did you mean --%s?", nearest.best);
    } else if (!command && *parsing->next) {
        orw_diag_help(diag, "put the command first, and its flags after it");
    }
    return ORW_FAILED;
}

/* `value` is what was joined to the flag, or NULL. */
static orw_status set_flag(parser *parsing, const orw_flag *flag, const char *label, const char *value)
{
    const orw_command *command = parsing->out->command;
    /* What looks like another long flag is a forgotten value. Such a value can still be joined with "=". */
    if (!value && flag->argument && (!*parsing->next || strncmp(*parsing->next, "--", 2) == 0)) {
        orw_usage_error(parsing->context, command, "%s needs a value: %s", label, flag->argument);
        return ORW_FAILED;
    }
    if (!value) {
        value = flag->argument ? *parsing->next++ : "true";
    }
    bool is_own = command && orw_flag_find(command->flags, flag->name);
    orw_options *options = is_own ? &parsing->out->own : &parsing->out->shared;
    if (orw_flag_set(parsing->context, options, flag, label, value)) {
        return ORW_FAILED;
    }
    return ORW_OK;
}

/* By its long name, or by its letter if `name` is NULL. */
static const orw_flag *find_flag(const parser *parsing, const char *name, char letter)
{
    for (size_t i = 0; i < parsing->flags.count; i++) {
        const orw_flag *flag = parsing->flags.items[i];
        if (name ? strcmp(flag->name, name) == 0 : flag->letter == letter) {
            return flag;
        }
    }
    return NULL;
}

static orw_status parse_long_flag(parser *parsing, const char *word)
{
    size_t size = strcspn(word, "=");
    const char *label = orw_strndup(parsing->context->arena, word, size);
    const orw_flag *flag = find_flag(parsing, label + 2, 0);
    if (!flag) {
        return unknown_flag(parsing, label, label);
    }
    const char *joined = word[size] == '=' ? word + size + 1 : NULL;
    return set_flag(parsing, flag, label, joined);
}

/* Switches may share a dash, and a value may follow its letter directly: -qoFILE. */
static orw_status parse_short_flags(parser *parsing, const char *word)
{
    if (word[2] && find_flag(parsing, word + 1, 0)) {
        return unknown_flag(parsing, word, word);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const char label[] = {'-', *letter, '\0'};
        const orw_flag *flag = find_flag(parsing, NULL, *letter);
        if (!flag) {
            return unknown_flag(parsing, letter == word + 1 ? word : label, word);
        }
        if (flag->argument) {
            return set_flag(parsing, flag, label, letter[1] ? letter + 1 + (letter[1] == '=') : NULL);
        }
        ORW_TRY(set_flag(parsing, flag, label, NULL));
    }
    return ORW_OK;
}

static orw_status parse_words(parser *parsing)
{
    for (bool flags_ended = false; *parsing->next;) {
        const char *word = *parsing->next++;
        if (flags_ended || word[0] != '-' || !word[1]) {
            ORW_PUSH(parsing->context->arena, &parsing->out->operands, word);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (word[1] == '-') {
            ORW_TRY(parse_long_flag(parsing, word));
        } else {
            ORW_TRY(parse_short_flags(parsing, word));
        }
    }
    return ORW_OK;
}

typedef struct operand_range {
    size_t least, most;
    bool ends_with_model;
} operand_range;

/* Reads the operands as the help shows them. A command with several forms, split by '|', counts for itself. */
static operand_range range_of(const char *form)
{
    operand_range range = {0};
    if (strchr(form, '|')) {
        return (operand_range){0, SIZE_MAX, false};
    }
    for (const char *word = form; *word; word += strcspn(word, " "), word += strspn(word, " ")) {
        range.ends_with_model = strncmp(word + (*word == '['), "MODEL", strlen("MODEL")) == 0;
        range.least += range.ends_with_model || (*word != '[' && *word != '.');
        range.most++;
    }
    if (strstr(form, "...")) {
        range.most = SIZE_MAX;
    }
    return range;
}

/* Without one of these flags a second model is more likely a misplaced output, and without a folder a mistaken glob. */
static bool is_for_many(const orw_command_line *line, size_t first_model)
{
    const char *output = orw_options_get(&line->shared, "output");
    bool has_many = line->operands.count > first_model + 1 || orw_path_is_folder(line->operands.items[first_model]);
    if (!output) {
        return has_many && (orw_options_on(&line->shared, "in-place") || orw_options_on(&line->shared, "dry-run"));
    }
    if (orw_path_is_folder(output) || orw_has_suffix(output, "/")) {
        return true;
    }
    return has_many && *output && !orw_is_model_path(output) && !orw_path_is_stream(output);
}

static orw_status check_jobs(const orw_command_line *line, orw_context *context)
{
    const char *text = orw_options_get(&line->shared, "jobs");
    int64_t jobs;
    if (text && (!orw_parse_int(text, &jobs) || jobs < 1)) {
        orw_error(context->diags, "bad-value", NULL, "`--jobs` takes a number from 1, not '%s'", text);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status check_operands(orw_command_line *out, orw_context *context, bool input_is_piped)
{
    const orw_command *command = out->command;
    const char *form = out->rewrites && command->report ? "MODEL" : command->operands;
    if (command->operand_flag && orw_options_get(&out->own, command->operand_flag)) {
        form += strcspn(form, " ") + 1;
    }
    operand_range range = range_of(form);
    if (range.ends_with_model && out->operands.count + 1 == range.least && input_is_piped) {
        ORW_PUSH(context->arena, &out->operands, "-");
    }
    if (out->operands.count < range.least) {
        bool lacks_model = range.ends_with_model && range.least == 1;
        orw_usage_error(context, command, "`%s` needs %s", command->name, lacks_model ? "a model" : form);
        return ORW_FAILED;
    }
    if (out->rewrites) {
        out->first_model = range.most == SIZE_MAX ? out->operands.count - 1 : range.most - 1;
        out->is_for_many = is_for_many(out, out->first_model);
    }
    if (out->operands.count > range.most && !out->is_for_many) {
        orw_diag *diag = orw_usage_error(context, command, "`%s` takes %s, so '%s' is one too many", command->name,
                                         range.most == 1 && range.ends_with_model ? "one model" : form,
                                         out->operands.items[range.most]);
        if (out->rewrites && !orw_options_get(&out->shared, "output")) {
            orw_diag_help(diag, "name the output with -o, or a folder for many models, and quote any glob");
        } else if (out->rewrites) {
            orw_diag_help(diag, "for many models, -o must name a folder");
        }
        return ORW_FAILED;
    }
    return ORW_OK;
}

/* Refuses a flag that would be ignored, or that contradicts another. */
static orw_status check_combination(const orw_command_line *out, orw_context *context)
{
    static const char *const rivals[][2] = {{"output", "in-place"}, {"external-data", "embed-data"}};
    static const char *const of_verify[] = {"rtol", "atol", "input", "inputs", "dim", "seed", "ops-library"};
    for (size_t i = 0; i < out->shared.count && !out->rewrites; i++) {
        if (orw_flag_find(orw_rewriting_flags.flags, out->shared.items[i].name)) {
            orw_usage_error(context, out->command, "--%s needs --%s", out->shared.items[i].name,
                            out->command->rewriting_flag);
            return ORW_FAILED;
        }
    }
    for (size_t i = 0; i < ORW_COUNT(rivals); i++) {
        if (orw_options_get(&out->shared, rivals[i][0]) && orw_options_on(&out->shared, rivals[i][1])) {
            orw_usage_error(context, out->command, "--%s and --%s exclude each other", rivals[i][0], rivals[i][1]);
            return ORW_FAILED;
        }
    }
    for (size_t i = 0; i < ORW_COUNT(of_verify); i++) {
        if (orw_options_get(&out->shared, of_verify[i]) && !orw_options_on(&out->shared, "verify")) {
            orw_usage_error(context, out->command, "--%s needs --verify", of_verify[i]);
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static bool has_rewriting_flag(const orw_command_line *line)
{
    const orw_flag *flag = orw_flag_find(line->command->flags, line->command->rewriting_flag);
    if (flag->argument) {
        return orw_options_get(&line->own, flag->name) != NULL;
    }
    return orw_options_on(&line->own, flag->name);
}

orw_status orw_parse_arguments(orw_command_line *out, orw_context *context, char *const *words, bool input_is_piped)
{
    parser parsing = {out, context, words};
    *out = (orw_command_line){0};
    if (*parsing.next && strcmp(*parsing.next, "help") == 0) {
        ORW_PUSH(context->arena, &out->shared, (orw_option){"help", "true"});
        parsing.next++;
    }
    if (*parsing.next && **parsing.next != '-') {
        ORW_TRY(find_command(&parsing, *parsing.next++));
    }
    parsing.flags = orw_flags_of(context->arena, out->command);
    ORW_TRY(parse_words(&parsing));
    if (!out->command || orw_options_on(&out->shared, "help")) {
        return ORW_OK;
    }
    out->rewrites = out->command->rewrite && (!out->command->report || has_rewriting_flag(out));
    ORW_TRY(check_combination(out, context));
    ORW_TRY(check_jobs(out, context));
    return check_operands(out, context, input_is_piped);
}
