/* Diagnostics for people, for programs and for GitHub Actions. */
#ifndef ORW_CLI_RENDER_H
#define ORW_CLI_RENDER_H

#include "command/command.h"

/* Each leaves out what is milder than `least`. */
void orw_render_text(orw_buffer *out, const orw_diags *diags, orw_severity least, bool colour);
void orw_render_json(orw_buffer *out, const orw_diags *diags, orw_severity least);
/* The same, after what became of the model. */
void orw_render_rewrite_json(orw_buffer *out, const orw_rewrite_record *record, const orw_diags *diags,
                             orw_severity least);
void orw_render_github(orw_buffer *out, const orw_diags *diags, orw_severity least);

#endif
