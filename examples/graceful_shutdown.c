/* A server on a loopback port, which it prints. A client sends a number of milliseconds and is
 * answered that much later. On SIGTERM or SIGINT the server stops accepting, and gives the requests
 * in flight five seconds to finish. */
#include <waitgroup.h>

#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define GRACE_NANOSECONDS UINT64_C(5000000000)

static waitgroup_wide_t *in_flight;

static void *serve(void *arg)
{
    const int client = (int)(intptr_t)arg;
    char request[8] = "";
    dprintf(client, "accepted\n");
    if (read(client, request, sizeof request - 1) > 0) {
        poll(NULL, 0, abs(atoi(request)));
        dprintf(client, "served\n");
    }
    close(client);
    waitgroup_wide_done(in_flight);
    return NULL;
}

static void accept_one(int listener)
{
    const int client = accept(listener, NULL, NULL);
    if (client < 0)
        return;
    pthread_t thread;
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    waitgroup_wide_add(in_flight, 1);
    if (pthread_create(&thread, &detached, serve, (void *)(intptr_t)client) != 0) {
        close(client);
        waitgroup_wide_done(in_flight);
    }
    pthread_attr_destroy(&detached);
}

static int listen_on_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address, length) || listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &length))
        return -1;
    dprintf(STDOUT_FILENO, "listening on port %d\n", ntohs(address.sin_port));
    return listener;
}

int main(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);

    in_flight = waitgroup_wide_new();
    struct pollfd watched[] = {{signalfd(-1, &stop, 0), POLLIN, 0},
                               {listen_on_loopback(), POLLIN, 0}};
    if (!in_flight || watched[0].fd < 0 || watched[1].fd < 0) {
        perror("graceful_shutdown");
        return EXIT_FAILURE;
    }
    while (poll(watched, 2, -1) < 0 || !watched[0].revents)
        accept_one(watched[1].fd);

    close(watched[1].fd);
    if (waitgroup_wide_wait_for(in_flight, GRACE_NANOSECONDS) != 0) {
        puts("gave up on some requests");
        return EXIT_FAILURE;
    }
    waitgroup_wide_free(in_flight);
    puts("drained");
    return EXIT_SUCCESS;
}
