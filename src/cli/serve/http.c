#include "cli/serve/http.h"

#include "base/strings.h"
#include "cli/library.h"

#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define CALLS(X)                       \
    X(MHD_start_daemon)                \
    X(MHD_stop_daemon)                 \
    X(MHD_create_response_from_buffer) \
    X(MHD_add_response_header)         \
    X(MHD_queue_response)              \
    X(MHD_destroy_response)
PMK_LIBRARY(httpd, CALLS);

/* Together these bound what clients can hold: a buffer and one page for each connection. */
enum { MOST_CONNECTIONS = 128, REQUEST_BYTES = 16 * 1024, IDLE_SECONDS = 10 };

struct pmk_http {
    struct MHD_Daemon *daemon;
    pthread_mutex_t lock; /* for `page` */
    struct MHD_Response *page, *signpost;
    const char *url;
};

static struct MHD_Response *make_response(const char *bytes, size_t length)
{
    struct MHD_Response *response =
        httpd.calls.MHD_create_response_from_buffer(length, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    if (response &&
        httpd.calls.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                                            "text/plain; version=0.0.4; charset=utf-8") == MHD_YES)
        return response;
    httpd.calls.MHD_destroy_response(response);
    pmk_out_of_memory();
}

void pmk_http_publish(struct pmk_http *server, const struct pmk_text *page)
{
    struct MHD_Response *fresh = make_response(page->bytes, page->length);
    pthread_mutex_lock(&server->lock);
    struct MHD_Response *stale = server->page;
    server->page = fresh;
    pthread_mutex_unlock(&server->lock);
    httpd.calls.MHD_destroy_response(stale);
}

/* Answers as soon as the headers are in, so a body is never read and the connection then closes. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *, const char *, size_t *, void **)
{
    struct pmk_http *server = context;
    unsigned status = MHD_HTTP_OK;
    if (!pmk_equal(method, MHD_HTTP_METHOD_GET) && !pmk_equal(method, MHD_HTTP_METHOD_HEAD))
        status = MHD_HTTP_METHOD_NOT_ALLOWED;
    else if (!pmk_equal(url, "/metrics") && !pmk_equal(url, "/"))
        status = MHD_HTTP_NOT_FOUND;
    bool wants_page = status == MHD_HTTP_OK && pmk_equal(url, "/metrics");
    pthread_mutex_lock(&server->lock);
    enum MHD_Result queued = httpd.calls.MHD_queue_response(
        connection, status, wants_page ? server->page : server->signpost);
    pthread_mutex_unlock(&server->lock);
    return queued;
}

static void free_addresses(void *addresses)
{
    freeaddrinfo(addresses);
}

static bool resolve(struct pmk_arena *arena, const char *address, struct addrinfo **found,
                    struct pmk_error *error)
{
    char *host = pmk_string(arena, address), *colon = strrchr(host, ':');
    const char *port = colon ? colon + 1 : address;
    *(colon ? colon : host) = '\0';
    if (*host == '[' && pmk_ends_with(host, "]")) {
        host++;
        host[strlen(host) - 1] = '\0';
    }
    uint64_t number;
    if (!pmk_parse_unsigned(port, &number) || number > UINT16_MAX)
        return pmk_fail(error, EINVAL, "'%s' is not ADDRESS:PORT, such as 127.0.0.1:9838", address);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICSERV | AI_NUMERICHOST};
    bool loopback = !*host || pmk_equal(host, "localhost");
    int failure = getaddrinfo(loopback ? "127.0.0.1" : host, port, &hints, found);
    if (failure)
        return pmk_fail(error, EINVAL, "'%s' is not a numeric address: %s", host,
                        gai_strerror(failure));
    pmk_arena_defer(arena, free_addresses, *found);
    return true;
}

/* Sets the server's URL, and returns the socket or -1. */
static int listen_on(struct pmk_arena *arena, const char *address, struct pmk_http *server,
                     struct pmk_error *error)
{
    struct addrinfo *found;
    if (!resolve(arena, address, &found, error))
        return -1;
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0)
        pmk_arena_own_fd(arena, fd);
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, found->ai_addr, &found->ai_addrlen) != 0 ||
        getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        pmk_error_set(error, errno, "cannot listen on %s: %m", address);
        return -1;
    }
    server->url = pmk_format(
        arena, found->ai_family == AF_INET6 ? "http://[%s]:%s/metrics" : "http://%s:%s/metrics",
        host, port);
    return fd;
}

static void stop(void *context)
{
    struct pmk_http *server = context;
    if (server->daemon)
        httpd.calls.MHD_stop_daemon(server->daemon);
    httpd.calls.MHD_destroy_response(server->page);
    httpd.calls.MHD_destroy_response(server->signpost);
}

/* The daemon closes the socket that it is given. Its thread starts with every signal blocked, which
 * leaves them all to the counting loop. */
static struct MHD_Daemon *start_daemon(struct pmk_http *server, int fd)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    struct MHD_Daemon *daemon = httpd.calls.MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, answer, server,
        MHD_OPTION_LISTEN_SOCKET, fcntl(fd, F_DUPFD_CLOEXEC, 0), MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return daemon;
}

bool pmk_http_start(struct pmk_arena *arena, const char *address, const struct pmk_text *first_page,
                    struct pmk_http **server, struct pmk_error *error)
{
    static const char signpost[] = "pmukit serves GET /metrics\n";
    if (!pmk_library_load(&httpd, "libmicrohttpd.so.12", "libmicrohttpd12", error))
        return false;
    struct pmk_http *made = pmk_new(arena, struct pmk_http);
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    int fd = listen_on(arena, address, made, error);
    if (fd < 0)
        return false;
    pmk_arena_defer(arena, stop, made);
    made->signpost = make_response(signpost, strlen(signpost));
    pmk_http_publish(made, first_page);
    made->daemon = start_daemon(made, fd);
    if (!made->daemon)
        return pmk_fail(error, EIO, "cannot start the HTTP server on %s: %m", address);
    *server = made;
    return true;
}

const char *pmk_http_url(const struct pmk_http *server)
{
    return server->url;
}
