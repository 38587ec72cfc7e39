#include "driver/load/dial.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/os/clock.h"

static enum driver_fault dial_fault(int code)
{
    switch (code) {
    case EMFILE:
    case ENFILE:
        return FAULT_DESCRIPTORS;
    case EADDRNOTAVAIL:
    case EADDRINUSE:
        return FAULT_PORTS;
    case ENOMEM:
    case ENOBUFS:
    case ENOSPC:
        return FAULT_MEMORY;
    default:
        return FAULT_COUNT;
    }
}

static const char *dial_reason(int code, char *buffer, size_t size)
{
    switch (code) {
    case EAGAIN:
        return "its queue of connections is full";
    case ENOENT:
        return "there is no such socket file";
    case EAFNOSUPPORT:
        return "no --source-address has the same IP version";
    case EADDRNOTAVAIL:
    case EADDRINUSE:
        return "abload has no local port left";
    case EMFILE:
    case ENFILE:
        return "abload has no file descriptor left";
    default:
        return strerror_r(code, buffer, size);
    }
}

void dial_explain(struct route *route, int code)
{
    struct connection_failure *failure = &route->failure;
    struct address_name name = address_name(&route->address);
    failure->fault = dial_fault(code);
    failure->is_drivers = failure->fault != FAULT_COUNT;
    failure->class = ERROR_CONNECT;
    route->dial_code = code;
    char buffer[96];
    if (code == ECONNREFUSED)
        snprintf(failure->cause, sizeof failure->cause, "connection refused: nothing listens on %s",
                 name.text);
    else
        snprintf(failure->cause, sizeof failure->cause, "cannot connect to %s: %s", name.text,
                 dial_reason(code, buffer, sizeof buffer));
}

static int dial_configure(struct route *route, int descriptor)
{
    const int on = 1;
    sa_family_t family = route->address.storage.ss_family;
    if (family == AF_UNIX)
        return 0;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    for (size_t tried = 0; tried < route->source_count; tried++) {
        const struct address *source = &route->sources[route->next_source++ % route->source_count];
        if (source->storage.ss_family != family)
            continue;
        /* Leaves the choice of port to connect(), which can use one port for many peers. */
        setsockopt(descriptor, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
        return bind(descriptor, address_socket(source), source->length);
    }
    errno = EAFNOSUPPORT;
    return route->source_count > 0 ? -1 : 0;
}

/* EADDRNOTAVAIL also means that this machine has no address to reach the server from, as with
 * IPv6 turned off. A datagram socket, which sends nothing and has ports of its own, tells which. */
static bool dial_has_route(const struct address *address)
{
    int probe = socket(address->storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return true;
    bool has_route =
        connect(probe, address_socket(address), address->length) == 0 || errno != EADDRNOTAVAIL;
    close(probe);
    return has_route;
}

int dial_start(struct route *route)
{
    const struct address *address = &route->address;
    int descriptor =
        socket(address->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && dial_configure(route, descriptor) == 0 &&
        (connect(descriptor, address_socket(address), address->length) == 0 ||
         errno == EINPROGRESS))
        return descriptor;
    int code = errno;
    if (descriptor >= 0)
        close(descriptor);
    dial_explain(route, code == EADDRNOTAVAIL && !dial_has_route(address) ? ENETUNREACH : code);
    return -1;
}

bool dial_is_pending(int descriptor)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, 0) == 0;
}

/* With nothing listening on a local port, TCP can connect a socket to itself. */
static bool dial_met_itself(const struct route *route, int descriptor)
{
    struct address own = {.length = sizeof own.storage};
    return getsockname(descriptor, (struct sockaddr *)&own.storage, &own.length) == 0 &&
           own.length == route->address.length &&
           memcmp(&own.storage, &route->address.storage, own.length) == 0;
}

bool dial_finish(struct route *route, int descriptor)
{
    int code = 0;
    socklen_t length = sizeof code;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &length) != 0)
        code = errno;
    if (code == 0 && dial_met_itself(route, descriptor))
        code = ECONNREFUSED;
    if (code != 0)
        dial_explain(route, code);
    return code == 0;
}

bool dial_reserve(uint64_t sockets, uint64_t spares, struct error *error)
{
    enum {
        OTHER_DESCRIPTORS = 32
    };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return true;
    uint64_t needed = sockets + OTHER_DESCRIPTORS;
    if (needed > limit.rlim_max)
        return error_set(error,
                         "these connections need %" PRIu64 " file descriptors, but abload's own "
                         "limit on open files is %" PRIu64 ": raise it (ulimit -n), or use fewer "
                         "--connections",
                         needed, (uint64_t)limit.rlim_max);
    limit.rlim_cur = greatest(limit.rlim_cur, least(needed + spares, limit.rlim_max));
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_set(error, "cannot raise the limit on open files (ulimit -n) to %" PRIu64,
                         needed);
    return true;
}
