/* Allocation that never returns null, an arena, and a growable vector. */
#ifndef PRENTICE_MEMORY_H
#define PRENTICE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* When memory runs out, `restore` runs (to give the terminal back), a message is printed and the
 * program exits with status 1. Check counts read from a file before allocating by them. */
void memory_on_exhaustion(void (*restore)(void));
/* Names a half-written file that is to be removed if memory runs out; null for none. There is only
 * one at a time, and the path is not copied. */
void memory_remove_on_exhaustion(const char *path);
_Noreturn void memory_exhausted(void);

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *block, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);

/* Many small blocks that are freed together. A zeroed arena is empty. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

/* The block is zeroed and aligned for pointers and doubles. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
NEVER_NULL char *arena_copy(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text); /* null stays null */
NEVER_NULL char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);

/* A zeroed vector is empty. Growing it moves its items; release it with free(vector.items).
 * The macros evaluate their first argument more than once. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

NEVER_NULL void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define vec_reserve(vector, needed)                                                                \
    ((vector)->items == NULL || (needed) > (vector)->capacity                                      \
         ? (void)((vector)->items = vec_grow((vector)->items, &(vector)->capacity, (needed),       \
                                             sizeof *(vector)->items))                             \
         : (void)0)

/* Appends a value, whose expression must not read the vector's own count. */
#define vec_push(vector, ...)                                                                      \
    (vec_reserve(vector, (vector)->count + 1),                                                     \
     (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))

/* qsort that accepts an empty, null array. `context` is passed on to `compare`. */
void sort_items(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *, void *), void *context);

#endif
