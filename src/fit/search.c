/* The search: ever larger changes, each followed by rounds of finding and denying what the runner fails on. */
#include "fit/search.h"

enum {
    MOST_ROUNDS = 16
};

static const int64_t usual_opsets[] = {17, 13};

static bool is_done(const orw_hunt *hunt)
{
    return hunt->latest.model && hunt->latest.ruling.kind == ORW_RIGHT;
}

/* Makes the attempt the latest, if it gives another model. Otherwise only its lessons are kept. */
static orw_status go_on_with(bool *moved, orw_hunt *hunt, orw_lessons lessons)
{
    orw_attempt attempt;
    ORW_TRY(orw_attempt_make(&attempt, hunt->fitter, lessons));
    *moved = attempt.model && (!hunt->latest.model || attempt.digest != hunt->latest.digest);
    if (*moved) {
        orw_arena_free(hunt->latest.arena);
        hunt->latest = attempt;
        hunt->subject = NULL;
        hunt->piece.has = NULL;
        return ORW_OK;
    }
    if (attempt.model) {
        hunt->latest.lessons = lessons;
    }
    orw_arena_free(attempt.arena);
    return ORW_OK;
}

/* Makes the attempt the latest only if the runner gets it right. */
static orw_status take_if_right(bool *taken, orw_hunt *hunt, orw_lessons lessons)
{
    orw_attempt attempt;
    ORW_TRY(orw_attempt_make(&attempt, hunt->fitter, lessons));
    *taken = attempt.ruling.kind == ORW_RIGHT;
    if (*taken) {
        orw_arena_free(hunt->latest.arena);
        *hunt = (orw_hunt){hunt->fitter, attempt};
    } else {
        orw_arena_free(attempt.arena);
    }
    return ORW_OK;
}

static orw_status examine(orw_hunt *hunt)
{
    if (hunt->subject) {
        return ORW_OK;
    }
    orw_attempt *latest = &hunt->latest;
    hunt->subject = ORW_NEW(latest->arena, orw_fit_subject);
    return orw_subject_open(hunt->subject, latest->arena, &hunt->fitter->bench, latest->model, &latest->sample->inputs);
}

orw_status orw_hunt_corner(orw_hunt *hunt)
{
    ORW_TRY(examine(hunt));
    if (hunt->piece.has || !orw_subject_observe(hunt->subject, NULL)) {
        return ORW_OK;
    }
    hunt->piece_ruling = hunt->latest.ruling;
    return orw_reduce(&hunt->piece, &hunt->piece_ruling, hunt->subject);
}

/* From the cheapest way of learning to the dearest, until one leads to another model. */
static orw_status play_round(bool *moved, orw_hunt *hunt)
{
    enum {
        NAMED_NODES,
        ALL_NODES,
        PIECE
    };
    *moved = false;
    ORW_TRY(examine(hunt));
    for (int way = NAMED_NODES; way <= PIECE && !*moved; way++) {
        orw_lessons lessons = hunt->latest.lessons;
        if (way == PIECE) {
            ORW_TRY(orw_hunt_corner(hunt));
        } else {
            ORW_TRY(orw_probe_nodes(&lessons, hunt->fitter, hunt->subject, &hunt->latest.ruling, way == NAMED_NODES));
        }
        if (way == PIECE && hunt->piece.has) {
            ORW_TRY(orw_mend_piece(&lessons, hunt->fitter, hunt->subject, &hunt->piece, &hunt->piece_ruling));
        }
        if (lessons.denials.count > hunt->latest.lessons.denials.count) {
            ORW_TRY(go_on_with(moved, hunt, lessons));
        }
    }
    return ORW_OK;
}

static orw_status play_rounds(orw_hunt *hunt)
{
    bool moved = true;
    for (int round = 0; round < MOST_ROUNDS && moved && !is_done(hunt); round++) {
        ORW_TRY(play_round(&moved, hunt));
    }
    return ORW_OK;
}

static orw_lessons without_guesses(orw_arena *arena, orw_lessons lessons)
{
    for (size_t i = lessons.denials.count; i-- > 0;) {
        if (lessons.denials.items[i]->ground == ORW_GUESSED) {
            lessons = orw_lessons_without(arena, lessons, i);
        }
    }
    return lessons;
}

/* Starts anew from `stage`, with the denials that were well founded. */
static orw_status play_stage(orw_hunt *hunt, orw_lessons stage)
{
    if (is_done(hunt)) {
        return ORW_OK;
    }
    bool moved;
    stage.denials = without_guesses(hunt->fitter->arena, hunt->latest.lessons).denials;
    ORW_TRY(go_on_with(&moved, hunt, stage));
    if (!moved || is_done(hunt)) {
        return ORW_OK;
    }
    return play_rounds(hunt);
}

static int64_t opset_of(const orw_hunt *hunt)
{
    return orw_graph_opset(hunt->latest.model->graph, "");
}

static orw_status try_plain_changes(orw_hunt *hunt)
{
    orw_lessons lessons = hunt->latest.lessons;
    bool changed;
    if (hunt->latest.model->function_count > 0) {
        lessons.inlines = true;
        ORW_TRY(go_on_with(&changed, hunt, lessons));
        lessons = hunt->latest.lessons;
    }
    for (size_t i = 0; i < ORW_COUNT(usual_opsets) && !is_done(hunt); i++) {
        lessons.opset = usual_opsets[i];
        if (lessons.opset < opset_of(hunt)) {
            ORW_TRY(take_if_right(&changed, hunt, lessons));
        }
    }
    return ORW_OK;
}

static orw_status try_fixed_shapes(orw_hunt *hunt, orw_lessons stage)
{
    stage.sizes = &hunt->fitter->samples.items[0].inputs;
    stage.simplifies = true;
    return play_stage(hunt, stage);
}

static orw_status play_stages(orw_hunt *hunt)
{
    bool may_fix = hunt->fitter->fitting->may_fix_shapes && !orw_has_fixed_inputs(hunt->fitter->original);
    orw_lessons stage = hunt->latest.lessons;
    int64_t opset = opset_of(hunt);
    ORW_TRY(play_rounds(hunt));
    stage.simplifies = true;
    ORW_TRY(play_stage(hunt, stage));
    if (may_fix) {
        ORW_TRY(try_fixed_shapes(hunt, stage));
    }
    stage.opset = usual_opsets[ORW_COUNT(usual_opsets) - 1];
    if (stage.opset >= opset) {
        return ORW_OK;
    }
    return may_fix ? try_fixed_shapes(hunt, stage) : play_stage(hunt, stage);
}

/* A node that fails alone may be right in its place, and a later lesson may make an earlier one needless. */
static orw_status unlearn(orw_hunt *hunt)
{
    bool taken;
    for (size_t i = hunt->latest.lessons.denials.count; i-- > 0;) {
        ORW_TRY(take_if_right(&taken, hunt, orw_lessons_without(hunt->fitter->arena, hunt->latest.lessons, i)));
    }
    orw_lessons lessons = hunt->latest.lessons;
    if (lessons.simplifies) {
        lessons.simplifies = false;
        ORW_TRY(take_if_right(&taken, hunt, lessons));
    }
    return ORW_OK;
}

orw_status orw_hunt_search(orw_hunt *hunt)
{
    orw_fitter *fitter = hunt->fitter;
    orw_lessons lessons = fitter->opening;
    int64_t highest;
    bool moved;
    ORW_TRY(orw_find_highest_opset(&highest, fitter));
    hunt->is_hopeless = highest == 0;
    if (hunt->is_hopeless) {
        return ORW_OK;
    }
    if (highest < opset_of(hunt)) {
        lessons.opset = highest;
    }
    ORW_TRY(go_on_with(&moved, hunt, lessons));
    if (!is_done(hunt)) {
        ORW_TRY(try_plain_changes(hunt));
    }
    if (!is_done(hunt)) {
        ORW_TRY(play_stages(hunt));
    }
    if (is_done(hunt)) {
        return unlearn(hunt);
    }
    /* What guesses made of the model would only hide the cause. */
    return go_on_with(&moved, hunt, without_guesses(fitter->arena, hunt->latest.lessons));
}
