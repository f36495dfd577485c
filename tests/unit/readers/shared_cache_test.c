#include "readers/common/shared_cache.h"

#include <criterion/criterion.h>
#include <string.h>

static struct text_key key_of(const char *text)
{
    return text_key(text, strlen(text));
}

static uint32_t as_others_see(struct shared_cache *shared, const char *text)
{
    struct text_key key = key_of(text);
    uint32_t value;
    shared_cache_get_all(shared, &key, 1, &value);
    return value;
}

/* The lock is held as by another thread in the middle of its lookups. */
static void put_while_read(struct shared_cache *shared, const char *text, uint32_t value)
{
    pthread_rwlock_rdlock(&shared->lock);
    shared_cache_put(shared, key_of(text), value);
    cr_expect_eq(shared_cache_get(shared, key_of(text)), value);
    pthread_rwlock_unlock(&shared->lock);
}

Test(shared_cache, what_is_put_while_others_read_is_shared_later)
{
    struct shared_cache shared;
    shared_cache_init(&shared);
    put_while_read(&shared, "main", 1);
    put_while_read(&shared, "main;solve", 2);
    size_t size = shared_cache_size(&shared);
    cr_expect_gt(size, 0);
    cr_expect_eq(as_others_see(&shared, "main"), NO_ID);

    cr_expect_eq(shared_cache_get(&shared, key_of("main")), 1);
    cr_expect_eq(as_others_see(&shared, "main"), 1);
    cr_expect_eq(as_others_see(&shared, "main;solve"), 2);
    cr_expect_eq(shared_cache_size(&shared), size);
    shared_cache_free(&shared);
}

Test(shared_cache, clearing_forgets_what_was_postponed)
{
    struct shared_cache shared;
    shared_cache_init(&shared);
    put_while_read(&shared, "main", 1);
    shared_cache_clear(&shared);
    cr_expect_eq(shared_cache_get(&shared, key_of("main")), NO_ID);
    cr_expect_eq(shared_cache_size(&shared), 0);
    shared_cache_free(&shared);
}
