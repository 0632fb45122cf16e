/* The whole reader, on one file in memory. It runs no go command. */
#ifndef TESTS_LAYOUT_GO_READ_TEXT_H
#define TESTS_LAYOUT_GO_READ_TEXT_H

#include "layout/go/resolver.h"

/* Initializes `reading`. `text[size]` is NUL. */
static inline void read_text(struct reading *reading, const char *goarch, const char *text,
                             size_t size)
{
    struct go_sources sources = {0};
    struct go_loader loader;
    struct go_resolver resolver;
    reading_init(reading, typelayout_target(goarch), TYPELAYOUT_GO);
    go_loader_init(&loader, &sources, reading);
    go_resolver_init(&resolver, &loader);
    go_report(&resolver, go_load_text(&loader, "x.go", text, size), "");
    go_resolver_free(&resolver);
    go_loader_free(&loader);
    go_sources_free(&sources);
}

#endif
