/* count [FILE...]: the lines and bytes of the files (by default the system's headers), counted by
 * a few threads and joined by a wait group. */
#define _FILE_OFFSET_BITS 64
#include <waitgroup.h>

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4 };

struct job {
    char **paths;
    size_t path_count;
    atomic_size_t next_path;
    waitgroup_t counting;
};

/* Plain data: the wait makes it visible to main. */
struct tally {
    struct job *job;
    uint64_t lines, bytes;
    bool failed;
};

static bool count_file(const char *path, struct tally *tally)
{
    FILE *const file = fopen(path, "rb");
    if (!file)
        return false;
    char block[32768];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;) {
        tally->bytes += length;
        for (size_t i = 0; i < length; i++)
            tally->lines += block[i] == '\n';
    }
    const bool whole = !ferror(file);
    fclose(file);
    return whole;
}

static void *count_files(void *arg)
{
    struct tally *const tally = arg;
    struct job *const job = tally->job;
    for (size_t i; (i = job->next_path++) < job->path_count;) {
        if (!count_file(job->paths[i], tally)) {
            fprintf(stderr, "count: %s: %s\n", job->paths[i], strerror(errno));
            tally->failed = true;
        }
    }
    waitgroup_done(&job->counting);
    return NULL;
}

int main(int argc, char **argv)
{
    struct job job = {argv + 1, (size_t)argc - 1, 0, WAITGROUP_INIT};
    glob_t headers = {0};
    if (argc == 1 && glob("/usr/include/*.h", 0, NULL, &headers) == 0) {
        job.paths = headers.gl_pathv;
        job.path_count = headers.gl_pathc;
    }

    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);

    struct tally tallies[THREADS];
    waitgroup_add(&job.counting, THREADS);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        tallies[i] = (struct tally){.job = &job};
        if (pthread_create(&thread, &detached, count_files, &tallies[i]) != 0)
            count_files(&tallies[i]);
    }
    pthread_attr_destroy(&detached);
    waitgroup_wait(&job.counting);

    struct tally total = {0};
    for (int i = 0; i < THREADS; i++) {
        total.lines += tallies[i].lines;
        total.bytes += tallies[i].bytes;
        total.failed |= tallies[i].failed;
    }
    printf("%" PRIu64 " lines, %" PRIu64 " bytes\n", total.lines, total.bytes);
    globfree(&headers);
    return total.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
