/* Arenas, and the way out when memory runs out. */
#define _DEFAULT_SOURCE /* NOLINT: madvise, where there is one */
#include "base/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ORW_ASAN 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ORW_ASAN)
#include <sanitizer/asan_interface.h>
enum {
    RED_ZONE = 8
};
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum {
    RED_ZONE = 0
};
#endif

enum {
    FIRST_CHUNK = 8 << 10,
    HUGE_PAGE = 2 << 20,
    WORTH_HUGE_PAGE = HUGE_PAGE / 4, /* zeroing a whole one takes less time than faulting in this much */
    LARGEST_TABLE = 8 * HUGE_PAGE,   /* a larger block is zeroed only where it is used */
    MOST_GUARDED = 8
};

typedef struct block {
    struct block *next, **link;
    size_t mapped; /* its size, or 0 if it is from malloc */
} block;

typedef struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
} deferred;

struct orw_arena {
    orw_arena_room room;
    char *end;
    size_t chunk_size;
    block *blocks;
    deferred *deferred;
    orw_arena *root, *children, *sibling, **link;
    jmp_buf *escape;  /* of a root */
    orw_arena *spare; /* a root's latest freed descendant, as many live for only one node */
    _Alignas(8) char first_chunk[FIRST_CHUNK];
};

static void use_chunk(orw_arena *arena, char *start, size_t size)
{
    arena->room.cursor = start;
    arena->end = start + size;
    arena->room.limit = RED_ZONE ? start : arena->end; /* the inlined case leaves no red zones */
    arena->chunk_size = size;
    ASAN_POISON_MEMORY_REGION(start, size);
}

static orw_arena *as_root(orw_arena *arena)
{
    if (arena) {
        memset(arena, 0, offsetof(orw_arena, first_chunk));
        arena->root = arena;
        use_chunk(arena, arena->first_chunk, FIRST_CHUNK);
    }
    return arena;
}

orw_arena *orw_arena_root(void)
{
    return as_root(malloc(sizeof(orw_arena)));
}

orw_arena *orw_arena_new(orw_arena *parent)
{
    orw_arena *arena = parent->root->spare ? as_root(parent->root->spare) : orw_arena_root();
    parent->root->spare = NULL;
    if (!arena) {
        orw_out_of_memory(parent);
    }
    arena->root = parent->root;
    arena->sibling = parent->children;
    if (arena->sibling) {
        arena->sibling->link = &arena->sibling;
    }
    arena->link = &parent->children;
    parent->children = arena;
    return arena;
}

static void free_block(block *own)
{
    if (own->mapped) {
        (void)munmap(own, own->mapped);
    } else {
        free(own);
    }
}

void orw_arena_reset(orw_arena *arena)
{
    for (orw_arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        orw_arena_free(child);
    }
    for (; arena->deferred; arena->deferred = arena->deferred->next) {
        arena->deferred->release(arena->deferred->resource);
    }
    for (block *next; arena->blocks; arena->blocks = next) {
        next = arena->blocks->next;
        free_block(arena->blocks);
    }
    use_chunk(arena, arena->first_chunk, FIRST_CHUNK);
}

void orw_arena_free(orw_arena *arena)
{
    if (!arena) {
        return;
    }
    orw_arena_reset(arena);
    if (arena->link) {
        *arena->link = arena->sibling;
        if (arena->sibling) {
            arena->sibling->link = arena->link;
        }
    }
    free(arena->spare);
    if (arena->link && !arena->root->spare && !RED_ZONE) {
        arena->root->spare = arena;
    } else {
        free(arena);
    }
}

void orw_arena_defer(orw_arena *arena, void (*release)(void *), void *resource)
{
    deferred *entry = ORW_NEW(arena, deferred);
    *entry = (deferred){arena->deferred, release, resource};
    arena->deferred = entry;
}

static orw_status run_until_escape(jmp_buf *escape, orw_status (*work)(void *), void *closure)
{
    if (setjmp(*escape) != 0) {
        return ORW_NO_MEMORY;
    }
    return work(closure);
}

orw_status orw_guard(orw_arena *const *arenas, size_t count, orw_status (*work)(void *), void *closure)
{
    jmp_buf escape;
    jmp_buf *outer[MOST_GUARDED];
    assert(count <= MOST_GUARDED);
    for (size_t i = 0; i < count; i++) {
        outer[i] = arenas[i]->root->escape;
        arenas[i]->root->escape = &escape;
    }
    orw_status status = run_until_escape(&escape, work, closure);
    for (size_t i = count; i-- > 0;) {
        arenas[i]->root->escape = outer[i];
    }
    return status;
}

void orw_out_of_memory(orw_arena *arena)
{
    if (!arena->root->escape) {
        abort(); /* an entry point without a guard is our own mistake */
    }
    longjmp(*arena->root->escape, 1);
}

static void *adopt_block(orw_arena *arena, block *fresh)
{
    if (!fresh) {
        orw_out_of_memory(arena);
    }
    *fresh = (block){arena->blocks, &arena->blocks, 0};
    if (fresh->next) {
        fresh->next->link = &fresh->next;
    }
    arena->blocks = fresh;
    return fresh + 1;
}

/* Zeroed, and in huge pages where there are any: faulting in a large graph page by page, and missing the TLB on it,
 * costs about as much as building it. aligned_alloc() would take twice the addresses, which count under `ulimit -v`. */
static void *add_large_block(orw_arena *arena, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (!RED_ZONE) {
        size_t whole = sizeof(block) + size;
        size_t mapped = (whole + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
        char *start = mmap(NULL, mapped + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED) {
            orw_out_of_memory(arena);
        }
        size_t lead = -(uintptr_t)start % HUGE_PAGE;
        if (lead > 0) {
            (void)munmap(start, lead);
        }
        (void)munmap(start + lead + mapped, HUGE_PAGE - lead);
        block *fresh = (block *)(void *)(start + lead);
        (void)madvise(fresh, (whole + HUGE_PAGE - WORTH_HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
        void *content = adopt_block(arena, fresh);
        fresh->mapped = mapped;
        return content;
    }
#endif
    return adopt_block(arena, calloc(1, sizeof(block) + size));
}

__attribute__((noinline)) static void add_chunk(orw_arena *arena)
{
    size_t size = arena->chunk_size < WORTH_HUGE_PAGE ? 2 * arena->chunk_size : HUGE_PAGE;
    size_t room = size - sizeof(block);
    use_chunk(arena, size < HUGE_PAGE ? adopt_block(arena, malloc(size)) : add_large_block(arena, room), room);
    arena->chunk_size = size;
}

static inline void *take_small(orw_arena *arena, size_t size)
{
    size_t padded = (size + RED_ZONE + 7) & ~(size_t)7;
    if (padded > (size_t)(arena->end - arena->room.cursor)) {
        add_chunk(arena);
    }
    void *start = arena->room.cursor;
    arena->room.cursor += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

void *orw_alloc_any(orw_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 4) {
        orw_out_of_memory(arena);
    }
    if (total >= WORTH_HUGE_PAGE && total <= LARGEST_TABLE) {
        return add_large_block(arena, total);
    }
    if (total >= ORW_OWN_BLOCK) {
        return adopt_block(arena, calloc(1, sizeof(block) + total));
    }
    return memset(take_small(arena, total), 0, total);
}

void *orw_grow(orw_arena *arena, void *old, size_t old_size, size_t new_size)
{
    if (new_size > SIZE_MAX / 4) {
        orw_out_of_memory(arena);
    }
    if (old_size < ORW_OWN_BLOCK) {
        void *fresh = new_size < ORW_OWN_BLOCK ? take_small(arena, new_size)
                                               : adopt_block(arena, malloc(sizeof(block) + new_size));
        return old_size ? memcpy(fresh, old, old_size) : fresh;
    }
    assert(*((block *)old - 1)->link == (block *)old - 1); /* `old_size` is its real size */
    bool suits_huge_pages = new_size >= WORTH_HUGE_PAGE && new_size <= LARGEST_TABLE && new_size / 2 >= old_size;
    if (suits_huge_pages || ((block *)old - 1)->mapped) {
        void *fresh = suits_huge_pages ? add_large_block(arena, new_size) : orw_grow(arena, NULL, 0, new_size);
        memcpy(fresh, old, old_size < new_size ? old_size : new_size);
        orw_discard(arena, old, old_size);
        return fresh;
    }
    block *moved = realloc((block *)old - 1, sizeof(block) + new_size);
    if (!moved) {
        orw_out_of_memory(arena);
    }
    *moved->link = moved;
    if (moved->next) {
        moved->next->link = &moved->next;
    }
    return moved + 1;
}

void orw_discard(orw_arena *arena, void *old, size_t size)
{
    (void)arena;
    if (size >= ORW_OWN_BLOCK) {
        block *own = (block *)old - 1;
        assert(*own->link == own);
        *own->link = own->next;
        if (own->next) {
            own->next->link = own->link;
        }
        free_block(own);
    }
}

void *orw_copy(orw_arena *arena, const void *data, size_t size)
{
    void *copy = size < ORW_OWN_BLOCK ? take_small(arena, size) : orw_grow(arena, NULL, 0, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *orw_strdup(orw_arena *arena, const char *text)
{
    return text ? orw_copy(arena, text, strlen(text) + 1) : NULL;
}

char *orw_strndup(orw_arena *arena, const char *text, size_t size)
{
    char *copy = orw_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, text, size) : copy;
}

char *orw_vformat(orw_arena *arena, const char *pattern, va_list arguments)
{
    char first_try[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(first_try, sizeof first_try, pattern, again);
    va_end(again);
    if (length < 0) {
        orw_out_of_memory(arena);
    }
    size_t size = (size_t)length + 1;
    if (size <= sizeof first_try) {
        return orw_copy(arena, first_try, size);
    }
    char *text = orw_alloc(arena, size, 1);
    (void)vsnprintf(text, size, pattern, arguments);
    return text;
}

char *orw_format(orw_arena *arena, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = orw_vformat(arena, pattern, arguments);
    va_end(arguments);
    return text;
}
