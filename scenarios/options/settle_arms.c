#include <string.h>
#include <strings.h>

#include "scenarios/input/warnings.h"
#include "scenarios/options/settle.h"

static void url_settle(struct draft *draft, size_t index)
{
    struct arm *arm = &draft->scenario->arms[index];
    bool is_tls = draft->scenario->protocol == PROTOCOL_H2;
    if (draft_origin(draft, &arm->url) || draft_is_refused(draft, &arm->start))
        return;
    if (arm->start)
        arm->url = (struct url){.is_tls = is_tls, .host = "127.0.0.1", .path = "/"};
    else if (arm->unix_socket)
        arm->url = (struct url){
            .is_tls = is_tls, .host = "localhost", .port = is_tls ? 443 : 80, .path = "/"};
    else if (draft->arm_places[index].source)
        problems_add(draft->problems, draft->arm_places[index], "the %s needs `url` or `start`",
                     arm->name);
    else if (draft->kind == COMMAND_RUN)
        problems_add(draft->problems, draft->arm_places[index],
                     "%s needs a URL, a scenario file or --start COMMAND",
                     draft->is_capacity ? "capacity" : "run");
    else
        problems_add(draft->problems, draft->arm_places[index],
                     "compare needs two URLs, scenario files, or --baseline-start and "
                     "--candidate-start");
}

static void scheme_check(struct draft *draft, const struct arm *arm)
{
    const struct scenario *scenario = draft->scenario;
    const struct url *first = &scenario->arms[0].url;
    struct place place = draft_place(draft, &scenario->protocol, &arm->url);
    if (first->host && first->is_tls != arm->url.is_tls)
        problems_add(draft->problems, draft_place(draft, first, &arm->url),
                     "both arms must use the same scheme, but one is http and the other https");
    else if (scenario->protocol == PROTOCOL_H2 && !arm->url.is_tls)
        problems_add(draft->problems, place,
                     "protocol h2 needs an https URL; HTTP/2 without TLS is h2c");
    else if (scenario->protocol >= PROTOCOL_H2C && arm->url.is_tls)
        problems_add(draft->problems, place, "protocol %s needs an http URL; HTTP/2 over TLS is h2",
                     protocol_name(scenario->protocol));
}

static bool socket_is_per_start(const char *path)
{
    return path && (strstr(path, "${ABLOAD_TMP}") || strstr(path, "${PORT}"));
}

static void start_require(struct draft *draft, const struct arm *arm, const void *field,
                          const char *what)
{
    if (!draft_origin(draft, &arm->start))
        problems_add(draft->problems, draft_place(draft, field, NULL),
                     "%s needs a `start` command for the %s", what, arm->name);
}

static void arm_check(struct draft *draft, const struct arm *arm)
{
    if (arm->url.host)
        scheme_check(draft, arm);
    if (arm->url.host && !arm->url.port)
        start_require(draft, arm, &arm->url, "${PORT}");
    if (socket_is_per_start(arm->unix_socket))
        start_require(draft, arm, &arm->unix_socket, "${PORT} or ${ABLOAD_TMP}");
    if (arm->stop)
        start_require(draft, arm, &arm->stop, "`stop`");
    if (arm->templates.count)
        start_require(draft, arm, &arm->templates, "`templates`");
    if (arm->start && arm->pid)
        problems_add(draft->problems, draft_place(draft, &arm->pid, NULL),
                     "a started server has a new pid each time; leave it out, or use pid_command");
    if (!!arm->pid + !!arm->pid_command + !!arm->cgroup + !!arm->metrics_url > 1)
        problems_add(draft->problems, draft->arm_places[arm - draft->scenario->arms],
                     "the %s can have only one of pid, pid_command, cgroup and metrics_url",
                     arm->name);
    if (arm->resolve && arm->unix_socket)
        problems_add(draft->problems, draft_place(draft, &arm->resolve, &arm->unix_socket),
                     "the %s can have `resolve` or a Unix socket, not both", arm->name);
    if (arm->unix_socket && draft->scenario->load.source_addresses.count)
        problems_add(draft->problems, draft_place(draft, &arm->unix_socket, NULL),
                     "a Unix socket takes no source addresses");
}

static bool redirect_matches(const struct redirect *redirect)
{
    const struct url *url = &redirect->arm->url;
    /* An arm without a URL is already a problem. */
    if (!redirect->host || !url->host)
        return true;
    return strcasecmp(redirect->host, url->host) == 0 &&
           (!redirect->port || redirect->port == url->port);
}

static void redirects_settle(struct draft *draft)
{
    for (size_t i = 0; i < draft->redirect_count; i++) {
        const struct redirect *redirect = &draft->redirects[i];
        bool is_used = false;
        if (redirect_matches(redirect))
            redirect->arm->resolve = redirect->address;
        /* One flag makes a redirect for each arm, all with the same string. */
        for (size_t j = 0; j < draft->redirect_count; j++)
            is_used |= strcmp(draft->redirects[j].text, redirect->text) == 0 &&
                       redirect_matches(&draft->redirects[j]);
        if (!is_used)
            problems_add(draft->problems, redirect->place,
                         "\"%s\" matches the host and port of no URL", redirect->text);
    }
}

static bool arms_collide(const struct arm *a, const struct arm *b)
{
    if (a->unix_socket || b->unix_socket)
        return a->unix_socket && b->unix_socket && !socket_is_per_start(a->unix_socket) &&
               strcmp(a->unix_socket, b->unix_socket) == 0;
    return a->url.port && a->url.port == b->url.port;
}

static void exclusive_settle(struct draft *draft)
{
    struct experiment_settings *experiment = &draft->scenario->experiment;
    const struct arm *arms = draft->scenario->arms;
    bool both_start = arms[ARM_BASELINE].start && arms[ARM_CANDIDATE].start;
    bool collide = both_start && arms_collide(&arms[ARM_BASELINE], &arms[ARM_CANDIDATE]);
    struct place place = draft_place(draft, &experiment->exclusive, &experiment->restart);
    if (collide && !experiment->exclusive && draft_origin(draft, &experiment->exclusive))
        problems_add(draft->problems, place,
                     "both arms listen in one place, so exclusive cannot be off; use ${PORT}");
    experiment->exclusive |= collide;
    if (experiment->exclusive && !both_start)
        problems_add(draft->problems, place, "exclusive needs a `start` command for both arms");
    if (experiment->exclusive && experiment->restart == RESTART_NEVER)
        problems_add(draft->problems, place,
                     "%s keeps one server alive at a time, so restart cannot be never",
                     collide ? "one port or socket for both arms" : "exclusive");
}

void settle_arms(struct draft *draft)
{
    struct scenario *scenario = draft->scenario;
    settle_url_list(draft);
    for (size_t i = 0; i < scenario->arm_count; i++)
        url_settle(draft, i);
    redirects_settle(draft);
    for (size_t i = 0; i < scenario->arm_count; i++)
        arm_check(draft, &scenario->arms[i]);
    exclusive_settle(draft);
}

static bool strings_match(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool arms_are_one_server(const struct arm *a, const struct arm *b)
{
    return !a->start && !b->start && arms_collide(a, b) &&
           strings_match(a->url.host, b->url.host) && strings_match(a->resolve, b->resolve);
}

/* On one server the path is all that tells the arms apart, so it is what is being compared. */
void settle_arm_paths(struct draft *draft)
{
    struct scenario *scenario = draft->scenario;
    const struct arm *arms = scenario->arms;
    bool is_allowed = scenario->paths_may_differ;
    scenario->paths_may_differ = scenario_paths_differ(scenario);
    if (!scenario->paths_may_differ || is_allowed)
        return;
    struct place place = draft_place(draft, &arms[ARM_BASELINE].url, &arms[ARM_CANDIDATE].url);
    if (arms_are_one_server(&arms[ARM_BASELINE], &arms[ARM_CANDIDATE]))
        warnings_add(draft->warnings, place,
                     "the URLs differ only in path or query, so this compares two requests to one "
                     "server; if that is meant, say --may-differ path");
    else
        problems_add(draft->problems, place,
                     "the arms' URLs differ in path or query, so the servers would get different "
                     "requests; give both the same, or if that is meant, say --may-differ path");
}
