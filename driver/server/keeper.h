/* The keeper: a small process between abload and one server. It adopts the server's orphans, so
 * that its descendants are the whole server, and ends them when its channel to abload closes. */
#pragma once

/* main() calls this first. If the process was started as a keeper it does that job and exits. */
void keeper_main(int argc, char **argv);
