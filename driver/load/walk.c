#include "driver/load/walk.h"

#include <stdlib.h>

#include "driver/load/load.h"

struct follower {
    struct watcher base;
    struct walk *walk;
    bool is_through;
};

static void follower_on_hop(struct watcher *watcher, const struct sighting *sighting)
{
    struct follower *follower = (struct follower *)watcher;
    struct walk *walk = follower->walk;
    if (walk->watcher)
        walk->watcher->on_hop(walk->watcher, sighting);
    if (sighting->is_ok && !sighting->step->has_next) {
        follower->is_through = true;
        visit_copy(&walk->visit, sighting->visit);
    } else if (sighting->has_ended && !sighting->is_ok) {
        walk->failed_step = sighting->step;
        walk->status = sighting->reply->status;
    }
}

static enum walk_end walk_explain(struct walk *walk, struct engine *engine,
                                  const struct engine_spec *spec)
{
    struct tally *tally = engine_spec_create_tally(spec);
    engine->ops->collect(engine, walk->phase.arm, tally);
    enum walk_end end = WALK_NOT_ATTEMPTED;
    error_set(&walk->cause, "the driver could not send a request");
    for (size_t class = 0; class < ERROR_CLASS_COUNT; class ++) {
        if (tally->causes[class][0]) {
            error_set(&walk->cause, "%s", tally->causes[class]);
            end = WALK_FAILED;
        }
    }
    memcpy(walk->excerpt, tally->examples->excerpt, sizeof walk->excerpt);
    free(tally);
    return end;
}

static enum walk_end walk_send(struct walk *walk, struct engine *engine,
                               const struct engine_spec *spec, const struct follower *follower)
{
    struct engine_phase phase = walk->phase;
    phase.schedule.duration_ns = NEVER;
    phase.schedule.requests = 1;
    struct engine_contact contact = engine->ops->prepare(engine, &phase);
    if (!contact.is_made) {
        error_set(&walk->cause, "%s", contact.failure.cause);
        return contact.failure.is_drivers ? WALK_NOT_ATTEMPTED : WALK_UNREACHED;
    }
    struct slice slice = {phase.arm, {0, NEVER, NEVER}, true, walk->time_left_ns, 0};
    struct slice_outcome outcome = engine->ops->run_slice(engine, &slice);
    if (follower->is_through)
        return WALK_DONE;
    return outcome.was_cut_short && !outcome.failed ? WALK_STOPPED
                                                    : walk_explain(walk, engine, spec);
}

enum walk_end walk_run(struct walk *walk, const struct engine_spec *spec)
{
    struct follower follower = {{follower_on_hop}, walk, false};
    struct engine_spec own = engine_spec_aside(spec, walk->steps, walk->step_count);
    own.watcher = &follower.base;
    struct engine *engine = load_create(&own, &walk->cause);
    if (!engine)
        return WALK_NOT_ATTEMPTED;
    enum walk_end end = walk_send(walk, engine, &own, &follower);
    engine->ops->destroy(engine);
    return end;
}
