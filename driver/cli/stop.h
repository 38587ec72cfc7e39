/* SIGINT, SIGTERM and SIGHUP as a descriptor, so that what was measured can still be written. */
#pragma once

/* Blocks the signals, in the threads started later too. The descriptor is readable once one has
 * come; -1 on failure. */
int stop_open(void);

/* The signal that has come, or 0. */
int stop_signal(void);

/* Forgets a signal that has come, and lets the next one end the program at once. */
void stop_close(int descriptor);
