/* Hands out the caller's scratch. Without any, it only counts, so one piece of code both sizes and lays out. */

enum { MF_CACHE_LINE = 64 }; /* which is also enough for any vector */

typedef struct {
    char *start;
    size_t used;
} mf_room;

static mf_room mf_room_in(void *scratch)
{
    const mf_room room = {(char *)scratch + (0 - (uintptr_t)scratch) % MF_CACHE_LINE, 0};
    return room;
}

static void *mf_take(mf_room *room, size_t bytes)
{
    const size_t offset = room->used;
    room->used += bytes + (0 - bytes) % MF_CACHE_LINE;
    return room->start ? room->start + offset : NULL;
}
