#include "driver/engine/recorder.h"

#include <stdio.h>

#include "driver/os/clock.h"

void recorder_begin_slice(struct recorder *recorder, const struct pacer *pacer, bool is_whole)
{
    recorder->totals = (struct slice_totals){0};
    recorder->is_open_loop = pacer_is_open_loop(pacer);
    recorder->is_whole = is_whole;
    recorder->ramp = &pacer->schedule.ramp;
    recorder->origin_ns = pacer->origin_ns;
    recorder->start_ns = recorder->last_send_ns = pacer->origin_ns + pacer->stretch.from_ns;
}

static void recorder_note_end(struct recorder *recorder, const struct live_request *request,
                              uint64_t now_ns)
{
    uint64_t taken_ns = now_ns - request->due_ns;
    recorder->totals.all.count++;
    recorder->totals.all.sum_ns += taken_ns;
    if (request->due_ns == recorder->start_ns && !recorder->is_open_loop) {
        recorder->totals.opening.count++;
        recorder->totals.opening.sum_ns += taken_ns;
    }
    if (request->sent_ns)
        histogram_record(&recorder->tally->send_lag, request->lag_ns);
}

static void recorder_latency(struct recorder *recorder, const struct live_request *request,
                             uint64_t latency_ns)
{
    histogram_record(&recorder->tally->requests[request->mix_index].latency, latency_ns);
    if (recorder->is_open_loop) {
        struct request_tally *stage = recorder_stage(recorder, request->due_ns);
        if (stage)
            histogram_record(&stage->latency, latency_ns);
        /* A later step may be sent when the schedule is over, and its queue gone. */
        if (request->quarter == QUARTERS)
            return;
        uint64_t *floor_ns = &recorder->tally->counts.latency_floor_ns[request->quarter];
        if (*floor_ns == 0 || latency_ns < *floor_ns)
            *floor_ns = latency_ns;
    }
}

static const char *status_hint(unsigned status)
{
    if (status / 100 == 3)
        return ": redirects are not followed; use the final URL, --follow-redirects or "
               "--expect-status";
    return status == 400 ? " (a port that expects TLS may answer so to http://)" : "";
}

static void recorder_explain(const struct recorder *recorder, const struct live_request *request,
                             enum error_class class, const char *cause, char kept[CAUSE_SIZE])
{
    unsigned status = request->exchange.status;
    if (cause)
        snprintf(kept, CAUSE_SIZE, "%s", cause);
    else if (class == ERROR_STATUS)
        snprintf(kept, CAUSE_SIZE, "%u is not an expected status%s", status, status_hint(status));
    else if (class == ERROR_CHECK)
        snprintf(kept, CAUSE_SIZE, "the body of a %u reply lacks the expected text", status);
    else
        snprintf(kept, CAUSE_SIZE, "%s within the timeout of %s",
                 !request->sent_ns ? "no connection or stream came free"
                 : status          ? "the reply did not end"
                                   : "no reply",
                 units_time((double)recorder->timeout_ns).text);
}

static void recorder_note_wait(struct recorder *recorder, const struct live_request *request,
                               uint64_t now_ns)
{
    uint64_t wait_ns = now_ns - request->due_ns;
    if (wait_ns < STREAK_SHORTEST_NS)
        return;
    struct streaks *streaks = &recorder->totals.streaks;
    streaks->longest_wait_ns = greatest(streaks->longest_wait_ns, wait_ns);
    if (request->due_ns >= recorder->served_due_ns)
        streaks->longest_silence_ns = greatest(
            streaks->longest_silence_ns, least(wait_ns, elapsed(recorder->served_ns, now_ns)));
}

static void recorder_extend_streak(struct recorder *recorder, const struct live_request *request,
                                   uint64_t now_ns)
{
    if (request->due_ns < recorder->served_due_ns)
        return;
    if (recorder->streak.failures++ == 0) {
        recorder->streak.from_ns = request->due_ns;
        recorder->streak.counted_ns = 0;
    }
    uint64_t length_ns = now_ns - recorder->streak.from_ns;
    if (length_ns < STREAK_SHORTEST_NS)
        return;
    streaks_append(&recorder->totals.streaks,
                   &(struct streaks){.longest_ns = length_ns,
                                     .longest_failures = recorder->streak.failures,
                                     .total_ns = elapsed(recorder->streak.counted_ns, length_ns)});
    recorder->streak.counted_ns = length_ns;
}

struct slice_totals recorder_totals(const struct recorder *recorder)
{
    struct slice_totals totals = recorder->totals;
    totals.streaks.ongoing_ns = recorder->streak.failures ? recorder->streak.counted_ns : 0;
    return totals;
}

void recorder_failure(struct recorder *recorder, const struct live_request *request,
                      enum error_class class, const char *cause, uint64_t now_ns)
{
    struct tally *tally = recorder->tally;
    recorder_note_end(recorder, request, now_ns);
    recorder->totals.failed++;
    recorder_note_wait(recorder, request, now_ns);
    recorder_extend_streak(recorder, request, now_ns);
    tally->requests[request->mix_index].outcomes.errors[class]++;
    struct request_tally *stage = recorder_stage(recorder, request->due_ns);
    if (stage)
        stage->outcomes.errors[class]++;
    if (recorder->is_whole)
        timeline_at(&tally->timeline, request->due_ns - recorder->origin_ns)->failed++;
    if (class == ERROR_TIMEOUT)
        recorder_latency(recorder, request, recorder->timeout_ns);
    else
        histogram_record(&tally->failure, now_ns - request->due_ns);
    if (!tally->causes[class][0])
        recorder_explain(recorder, request, class, cause, tally->causes[class]);
}

struct example_tally *recorder_rejection(struct recorder *recorder,
                                         const struct live_request *request, enum error_class class,
                                         const char *cause, uint64_t now_ns)
{
    uint16_t status = request->exchange.status;
    char words[CAUSE_SIZE];
    recorder_explain(recorder, request, class, cause, words);
    recorder->tally->statuses[status]++;
    recorder_failure(recorder, request, class, words, now_ns);
    return tally_count_kind(recorder->tally,
                            (struct reply_kind){class, status, request->mix_index, 1}, words);
}

void recorder_success(struct recorder *recorder, const struct live_request *request,
                      uint64_t now_ns)
{
    struct tally *tally = recorder->tally;
    const struct exchange *exchange = &request->exchange;
    tally->statuses[exchange->status]++;
    struct outcomes *outcomes = &tally->requests[request->mix_index].outcomes;
    outcomes->ok++;
    outcomes->body_bytes += exchange->body_bytes;
    tally->ok_statuses[exchange->status]++;
    recorder->totals.ok++;
    recorder_note_wait(recorder, request, now_ns);
    recorder->served_ns = now_ns;
    recorder->served_due_ns = greatest(recorder->served_due_ns, request->due_ns);
    recorder->streak.failures = 0;
    struct request_tally *stage = recorder_stage(recorder, request->due_ns);
    if (stage) {
        stage->outcomes.ok++;
        stage->outcomes.body_bytes += exchange->body_bytes;
    }
    if (recorder->is_whole) {
        struct moment *moment =
            timeline_at(&tally->timeline, request->due_ns - recorder->origin_ns);
        moment->ok++;
        moment->latency_sum_ns += now_ns - request->due_ns;
        moment->latency_max_ns = greatest(moment->latency_max_ns, now_ns - request->due_ns);
    }
    recorder_note_end(recorder, request, now_ns);
    recorder_latency(recorder, request, now_ns - request->due_ns);
    histogram_record(&tally->service, now_ns - request->sent_ns);
}

void recorder_unsent(struct recorder *recorder, const struct live_request *request,
                     enum driver_fault fault, uint64_t now_ns)
{
    recorder_note_end(recorder, request, now_ns);
    recorder->tally->requests[request->mix_index].outcomes.unsent[fault]++;
    struct request_tally *stage = recorder_stage(recorder, request->due_ns);
    if (stage)
        stage->outcomes.unsent[fault]++;
}

void recorder_retry(struct recorder *recorder, const struct live_request *request)
{
    recorder->tally->requests[request->mix_index].outcomes.retries++;
    struct request_tally *stage = recorder_stage(recorder, request->due_ns);
    if (stage)
        stage->outcomes.retries++;
}

void recorder_redirect(struct recorder *recorder, const struct live_request *request)
{
    recorder->tally->requests[request->mix_index].outcomes.redirects++;
    struct request_tally *stage = recorder_stage(recorder, request->due_ns);
    if (stage)
        stage->outcomes.redirects++;
}
