/* Shrinks a failing model: to its first failing nodes, then from the front, then by leaving out ever smaller groups. */
#include "fit/subject.h"

#include <ctype.h>

static const double least_familiar_share = 0.75;

typedef struct reducer {
    const orw_fit_subject *subject;
    orw_piece piece; /* the smallest that is known to fail */
    orw_nodes nodes; /* its nodes */
    orw_ruling ruling;
    const char *complaint; /* about the whole model */
} reducer;

static void adopt(reducer *reducing, orw_piece piece, orw_ruling ruling)
{
    const orw_fit_subject *subject = reducing->subject;
    reducing->piece = piece;
    reducing->ruling = ruling;
    reducing->nodes = orw_piece_nodes(subject->arena, &piece, subject);
    orw_progress(subject->bench->diags, "reducing", subject->nodes.count - reducing->nodes.count, subject->nodes.count);
}

/* A piece may be refused for a reason of its own, so most words of the complaint must be the whole model's too. */
static bool is_familiar(orw_arena *arena, const char *complaint, const char *original)
{
    size_t words = 0;
    size_t familiar = 0;
    for (const char *word = complaint; *word; word++) {
        size_t size = 0;
        while (isalpha((unsigned char)word[size])) {
            size++;
        }
        if (size > 0) {
            words++;
            familiar += strstr(original, orw_strndup(arena, word, size)) != NULL;
            word += size - 1;
        }
    }
    return (double)familiar >= least_familiar_share * (double)words;
}

static orw_status try_piece(bool *fails, reducer *reducing, orw_piece piece)
{
    orw_ruling ruling;
    ORW_TRY(orw_piece_try(&ruling, &piece, reducing->subject));
    *fails = ruling.kind == reducing->ruling.kind && ruling.exit_code == reducing->ruling.exit_code;
    if (*fails && ruling.kind == ORW_REJECTED) {
        *fails = is_familiar(reducing->subject->arena, ruling.printed, reducing->complaint);
    }
    if (*fails) {
        adopt(reducing, piece, ruling);
    }
    return ORW_OK;
}

/* Tries `nodes` without those from `first` up to `end`. */
static orw_status try_without(bool *fails, reducer *reducing, orw_nodes nodes, size_t first, size_t end)
{
    const orw_fit_subject *subject = reducing->subject;
    orw_piece piece = orw_piece_new(subject, 0, 0);
    piece.is_dynamic = reducing->piece.is_dynamic;
    for (size_t i = 0; i < nodes.count; i++) {
        piece.has[orw_subject_place(subject, nodes.items[i])] = i < first || i >= end;
    }
    orw_piece_complete(&piece, subject);
    *fails = false;
    if (orw_piece_nodes(subject->arena, &piece, subject).count >= reducing->nodes.count) {
        /* What was left out is needed, or was of no account. */
        *fails = memcmp(piece.has, reducing->piece.has, subject->nodes.count) == 0;
        return ORW_OK;
    }
    return try_piece(fails, reducing, piece);
}

/* Finds by bisection how many nodes can go at one end. */
static orw_status trim(reducer *reducing, bool at_front)
{
    orw_nodes nodes = reducing->nodes;
    size_t can_go = 0;
    size_t too_many = nodes.count;
    while (can_go + 1 < too_many) {
        size_t count = (can_go + too_many) / 2;
        size_t first = at_front ? 0 : nodes.count - count;
        bool fails;
        ORW_TRY(try_without(&fails, reducing, nodes, first, first + count));
        if (fails) {
            can_go = count;
        } else {
            too_many = count;
        }
    }
    return ORW_OK;
}

static orw_status thin(reducer *reducing, size_t group)
{
    for (size_t first = 0; first < reducing->nodes.count && reducing->nodes.count > 1;) {
        size_t before = reducing->nodes.count;
        bool fails;
        ORW_TRY(try_without(&fails, reducing, reducing->nodes, first, first + group));
        if (reducing->nodes.count == before) {
            first += group;
        }
    }
    return ORW_OK;
}

static orw_status close_sizes(reducer *reducing)
{
    const orw_fit_subject *subject = reducing->subject;
    bool fails;
    if (!reducing->piece.is_dynamic) {
        return ORW_OK;
    }
    orw_piece fixed = {.has = orw_copy(subject->arena, reducing->piece.has, subject->nodes.count)};
    return try_piece(&fails, reducing, fixed);
}

orw_status orw_reduce(orw_piece *out, orw_ruling *ruling, const orw_fit_subject *subject)
{
    reducer reducing = {subject, .complaint = ruling->printed};
    orw_piece whole = orw_piece_new(subject, 0, subject->nodes.count);
    whole.is_dynamic = !orw_has_fixed_inputs(subject->model);
    adopt(&reducing, whole, *ruling);
    ORW_TRY(trim(&reducing, false));
    ORW_TRY(close_sizes(&reducing));
    ORW_TRY(trim(&reducing, true));
    for (size_t group = reducing.nodes.count / 2; group > 1; group /= 2) {
        ORW_TRY(thin(&reducing, group));
    }
    for (size_t before = SIZE_MAX; reducing.nodes.count < before;) {
        before = reducing.nodes.count;
        ORW_TRY(thin(&reducing, 1));
    }
    orw_progress(subject->bench->diags, "reducing", 1, 1);
    *out = reducing.piece;
    *ruling = reducing.ruling;
    return ORW_OK;
}
