/* Signals, received through a descriptor that can be waited on with others. */
#pragma once

/* Blocks SIGINT, SIGTERM and SIGHUP, in the threads started later too, so that what was measured
 * can still be written. The descriptor is readable once one has come; -1 on failure. */
int signals_open_stop(void);

/* The one of those that has come, or 0. */
int signals_pending_stop(void);

/* Forgets one that has come, and lets the next end the program at once. */
void signals_close_stop(int descriptor);

/* A descriptor that never becomes readable, for work that no signal is to stop. */
int signals_open_none(void);

/* Blocks every signal. The descriptor is readable once a child has ended; -1 on failure. */
int signals_open_children(void);

/* Forgets the signals that have come, so that the descriptor is no longer readable. */
void signals_clear(int descriptor);

/* "SEGV" for SIGSEGV; NULL if the number has no name. */
const char *signals_name(int number);
