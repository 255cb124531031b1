/* The lexer that the ONNX text syntax and the rule language share. */
#ifndef ORW_TEXT_LEXER_H
#define ORW_TEXT_LEXER_H

#include "base/diag.h"

/* A single punctuation mark is its own character. */
enum {
    ORW_TOKEN_END = 0, /* also after an error */
    ORW_TOKEN_NAME = 256,
    ORW_TOKEN_INTEGER, /* numbers have no sign */
    ORW_TOKEN_REAL,
    ORW_TOKEN_STRING,
    ORW_TOKEN_ARROW,    /* -> */
    ORW_TOKEN_RETURNS,  /* => */
    ORW_TOKEN_EQUAL,    /* == */
    ORW_TOKEN_UNEQUAL,  /* != */
    ORW_TOKEN_AT_MOST,  /* <= */
    ORW_TOKEN_AT_LEAST, /* >= */
    ORW_TOKEN_ELLIPSIS  /* ... */
};

/* Starts a comment that says what the syntax cannot. */
#define ORW_NOTE_MARK "#onnxrw:"

typedef struct orw_token {
    int kind;
    size_t offset, size; /* in the lexer's text */
    bool starts_line;
    size_t note; /* the offset after the last ORW_NOTE_MARK between this token and the one before, or 0 */
} orw_token;

/* Text, and where it stands in a file, which differs for a scalar inside YAML. */
typedef struct orw_text {
    orw_bytes content;
    const char *file;
    orw_bytes file_content;  /* empty: the same as `content` */
    const uint32_t *offsets; /* for each byte of `content`, and its end, the offset in `file_content`; or NULL */
} orw_text;

/* A plain value: copy it to look ahead. */
typedef struct orw_lexer {
    const orw_text *text;
    orw_arena *arena;
    orw_diags *diags;
    orw_token token; /* the current one */
    bool failed;
} orw_lexer;

orw_lexer orw_lexer_start(orw_arena *arena, const orw_text *text, orw_diags *diags);
/* Returns the current token and moves on. A stray character or an open string is an error. */
orw_token orw_lexer_next(orw_lexer *lexer);
/* The token `ahead` places after the current one. Reports nothing. */
orw_token orw_lexer_peek(const orw_lexer *lexer, size_t ahead);
bool orw_lexer_accept(orw_lexer *lexer, int kind);
bool orw_lexer_at_word(const orw_lexer *lexer, const char *word);
/* Accepts the token or reports "expected ')' but found ...". */
bool orw_lexer_expect(orw_lexer *lexer, int kind);
/* Reports "expected <what> but found ...". */
orw_diag *orw_lexer_unexpected(orw_lexer *lexer, const char *what);
/* The token's text in the lexer's arena, with a NUL after it. A string loses its quotes and escapes. */
orw_bytes orw_token_text(const orw_lexer *lexer, orw_token token);
/* How much of the start of `text` would be one ORW_TOKEN_NAME. */
size_t orw_identifier_length(const char *text);

/* Fails the lexer, so that it gives only ORW_TOKEN_END. Only the first error is reported, but each call returns a
 * diagnostic that may be given help. */
orw_diag *orw_lexer_error(orw_lexer *lexer, size_t offset, const char *code, const char *pattern, ...) ORW_PRINTF(4, 5);
/* Places a diagnostic at an offset of the text. */
void orw_text_locate(const orw_text *text, size_t offset, orw_diag *diag);

#endif
