/* An intrusive ring. Where a struct's first member is its link, a cast leads back to the struct. */
#ifndef WAITGROUP_LIST_H
#define WAITGROUP_LIST_H

#include <stddef.h>

struct link {
    struct link *next, *previous;
};

/* All zeros is an empty list. The last link is first->previous. */
struct list {
    struct link *first;
    size_t length;
};

static inline void list_prepend(struct list *list, struct link *link)
{
    link->next = list->first ? list->first : link;
    link->previous = list->first ? list->first->previous : link;
    link->next->previous = link->previous->next = link;
    list->first = link;
    list->length++;
}

static inline void list_append(struct list *list, struct link *link)
{
    list_prepend(list, link);
    list->first = link->next;
}

static inline void list_remove(struct list *list, struct link *link)
{
    link->next->previous = link->previous;
    link->previous->next = link->next;
    if (--list->length == 0)
        list->first = NULL;
    else if (list->first == link)
        list->first = link->next;
}

/* Moves the first link to the end and returns it. `length` calls visit each link once, even if
 * the caller removes those that it is given. */
static inline struct link *list_rotate(struct list *list)
{
    struct link *const link = list->first;
    list->first = link->next;
    return link;
}

#endif
