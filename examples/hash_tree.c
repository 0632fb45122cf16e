/* hash_tree FOLDER...: the SHA-256 of every file below, eight at a time, in sha256sum's format and
 * in no fixed order. It stops at the first file that it cannot read. Link with -lmd. */
#define _FILE_OFFSET_BITS 64
#include <waitgroup.h>

#include <errno.h>
#include <fts.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FILES = 8 };

static waitgroup_errgroup_t *hashing;

static int report(const char *path, int error)
{
    fprintf(stderr, "hash_tree: %s: %s\n", path, strerror(error));
    return error;
}

/* A cancelled task still runs, so it can free its path. */
static int hash_file(void *path)
{
    char digest[SHA256_DIGEST_STRING_LENGTH];
    int error = 0;
    if (!waitgroup_errgroup_cancelled(hashing)) {
        if (SHA256File(path, digest))
            printf("%s  %s\n", digest, (const char *)path);
        else
            error = report(path, errno);
    }
    free(path);
    return error;
}

/* Blocks while eight files are open, so the walk never runs far ahead. */
static int start_hashing(const char *path)
{
    char *const copy = strdup(path);
    const int error = copy ? waitgroup_errgroup_go(hashing, hash_file, copy) : ENOMEM;
    if (error)
        free(copy);
    return error;
}

static int walk(FTS *tree)
{
    for (FTSENT *entry; !waitgroup_errgroup_cancelled(hashing) && (entry = fts_read(tree));) {
        const int error =
            entry->fts_info == FTS_F ? start_hashing(entry->fts_path) : entry->fts_errno;
        if (error)
            return report(entry->fts_path, error);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: hash_tree FOLDER...\n", stderr);
        return 2;
    }
    FTS *const tree = fts_open(argv + 1, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    hashing = waitgroup_errgroup_new(OPEN_FILES);
    if (!tree || !hashing)
        return report(argv[1], errno) != 0;

    const int walk_error = walk(tree);
    if (walk_error)
        waitgroup_errgroup_cancel(hashing);
    const int hash_error = waitgroup_errgroup_wait(hashing);
    waitgroup_errgroup_free(hashing);
    fts_close(tree);
    return walk_error || hash_error ? EXIT_FAILURE : EXIT_SUCCESS;
}
