#include "driver/simulation/model.h"

#include <math.h>

#include "scenarios/base/random.h"

double model_normal(uint64_t key)
{
    double radius = sqrt(-2 * log(random_fraction(random_at(key, 0))));
    return radius * cos(2 * M_PI * random_fraction(random_at(key, 1)));
}

/* With a mean of 0 and a deviation of 1. */
static double model_draw_start(enum start_shape shape, uint64_t key)
{
    double first = random_fraction(random_at(key, 2)), second = random_fraction(random_at(key, 3));
    switch (shape) {
    case STARTS_SKEWED:
        return -log(first) - 1;
    case STARTS_HEAVY_TAILED:
        return model_normal(key) / sqrt(-log(first * second));
    case STARTS_TWO_SPEEDS:
        return 0.96 * (first < 0.2 ? 2 : -0.5) + 0.28 * model_normal(key);
    default:
        return model_normal(key);
    }
}

struct model_server model_start(const struct model *model, uint64_t key, uint64_t now_ns)
{
    double offset = model->start_noise * model_draw_start(model->start_shape, random_at(key, 0));
    return (struct model_server){.model = model,
                                 .key = random_at(key, 2),
                                 .speed_factor = exp(offset),
                                 .grown_ns = now_ns + model->young_ns,
                                 .free_ns = now_ns,
                                 .token_time_ns = -INFINITY};
}

uint64_t model_awake_ns(const struct model *model, uint64_t time_ns)
{
    uint64_t period_ns = model->stall_every_ns;
    if (period_ns && period_ns - time_ns % period_ns <= model->stall_ns)
        time_ns += period_ns - time_ns % period_ns;
    bool hangs = time_ns >= model->hang_from_ns && time_ns - model->hang_from_ns < model->hang_ns;
    return hangs ? model->hang_from_ns + model->hang_ns : time_ns;
}

/* When a token is there for a request that is ready at `time_ns`. */
static uint64_t model_take_token(struct model_server *server, uint64_t time_ns)
{
    const struct model *model = server->model;
    if (model->bucket_rate == 0)
        return time_ns;
    double gap_ns = (double)NS_PER_S / model->bucket_rate;
    double if_full_ns = (double)time_ns - model->bucket_size * gap_ns;
    server->token_time_ns = fmax(server->token_time_ns, if_full_ns) + gap_ns;
    return (uint64_t)fmax((double)time_ns, server->token_time_ns);
}

struct model_reply model_serve(struct model_server *server, uint32_t request, uint64_t arrival_ns,
                               double slowdown)
{
    const struct model *model = server->model;
    double earlier = (double)server->exposed;
    server->exposed += !model->failing_request || model->failing_request == request + 1;
    uint64_t bits = random_at(server->key, server->requests++);
    bool fails =
        floor((double)server->exposed * model->error_share) > floor(earlier * model->error_share);
    server->free_ns = model_awake_ns(model, greatest(arrival_ns, server->free_ns));
    if (fails)
        return (struct model_reply){server->free_ns + model->delay_ns, 503};

    double work_ns = model->service_ns * server->speed_factor * slowdown *
                     (model->costs ? model->costs[request] : 1) *
                     (1 + model->noise * (2 * random_fraction(bits) - 1));
    if (server->work_ns < model->cold_ns)
        work_ns *= 1 + (model->cold_factor - 1) * (1 - server->work_ns / model->cold_ns);
    server->work_ns += work_ns;
    server->free_ns = model_take_token(server, server->free_ns + (uint64_t)work_ns);
    /* Replies keep their order, so the longer delay fades instead of ending. */
    uint64_t young_ns = least(model->young_delay_ns, elapsed(server->free_ns, server->grown_ns));
    return (struct model_reply){server->free_ns + model->delay_ns + young_ns, 200};
}
