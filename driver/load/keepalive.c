#include "driver/load/keepalive.h"

#include "driver/os/clock.h"

/* A close that comes later than this did not cross the request on the wire: the server dropped it.
 */
#define CROSSING_MAX_NS (500 * NS_PER_MS)
/* No server times a connection out sooner than this after a reply, or after accepting it. */
#define IDLE_MIN_NS NS_PER_MS
#define UNUSED_IDLE_MIN_NS (100 * NS_PER_MS)
/* A rest this long may outlast a timeout, though the server has replied after longer ones. */
#define LONG_REST_NS (500 * NS_PER_MS)

/* An idle timeout that was seen no longer counts once the server has replied after far longer. */
static bool keepalive_knows_timeout(const struct keepalive *keepalive)
{
    return keepalive->closed_idle_ns > keepalive->kept_idle_ns / 2;
}

void keepalive_note_close(struct keepalive *keepalive, struct connection_use use)
{
    if (use.idle_ns < IDLE_MIN_NS || use.idle_ns <= keepalive->kept_idle_ns / 2)
        keepalive->closed_replies = use.replies;
    else if (!keepalive_knows_timeout(keepalive) || use.idle_ns < keepalive->closed_idle_ns)
        keepalive->closed_idle_ns = use.idle_ns;
}

static bool keepalive_fits_timeout(const struct keepalive *keepalive, struct connection_use use,
                                   uint64_t after_ns)
{
    if (use.idle_ns < IDLE_MIN_NS)
        return false;
    /* A close is seen a little late, so the timeout may be shorter than it looked. */
    bool reaches_timeout = keepalive_knows_timeout(keepalive) &&
                           use.idle_ns + after_ns >= keepalive->closed_idle_ns / 4 * 3;
    uint64_t kept_ns =
        use.follows_rest ? least(keepalive->kept_rest_ns, LONG_REST_NS) : keepalive->kept_idle_ns;
    return reaches_timeout || use.idle_ns > kept_ns;
}

static bool keepalive_fits_count(const struct keepalive *keepalive, struct connection_use use,
                                 enum receipt receipt)
{
    return use.replies > keepalive->kept_replies &&
           (receipt == RECEIPT_UNCLEAR || use.replies == keepalive->closed_replies);
}

bool keepalive_explains_close(const struct keepalive *keepalive, struct connection_use use,
                              enum receipt receipt, uint64_t after_ns)
{
    if (after_ns >= CROSSING_MAX_NS || (use.replies == 0 && use.idle_ns < UNUSED_IDLE_MIN_NS))
        return false;
    return receipt == RECEIPT_NONE || keepalive_fits_timeout(keepalive, use, after_ns) ||
           keepalive_fits_count(keepalive, use, receipt);
}
