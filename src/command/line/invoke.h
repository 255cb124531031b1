/* Running the command of a parsed command line, for the program and for the public API. */
#ifndef ORW_COMMAND_LINE_INVOKE_H
#define ORW_COMMAND_LINE_INVOKE_H

#include "command/line/arguments.h"

orw_report_format orw_line_format(const orw_command_line *line);
/* Whether an operand is "-". */
bool orw_line_reads_stdin(const orw_command_line *line);
/* Whether a model is to go to standard output, so that a report cannot. */
bool orw_line_writes_stdout(orw_arena *arena, const orw_command_line *line);

/* `out` takes the report, or the diff of a rewrite. `record` may be NULL. Gives the context its library. */
orw_status orw_invoke(orw_context *context, const orw_command_line *line, orw_buffer *out, bool colour,
                      orw_rewrite_record *record);

#endif
