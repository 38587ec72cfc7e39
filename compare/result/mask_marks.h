/* What a mask notes of each fragment. For mask.c and mask_values.c alone. */
#pragma once

#define MASK_SHOWN "(secret)"

enum {
    MASK_TINY_MAX = 3 /* "1", "on", "new": as likely to be anything else */
};

enum {
    MARK_WHOLE = 1,  /* a value of up to one fragment's length */
    MARK_INSIDE = 2, /* any fragment of a longer value */
    MARK_FIRST = 4,  /* the one with which it starts */
    MARK_LAST = 8,   /* and ends */
    MARK_HEAD = 16,  /* what is left of a value whose end was cut off */
    MARK_TAIL = 32,  /* and of one whose start was */
    /* The program may put it into a sentence of its own. Other values only go to a server. */
    MARK_SETTING = 64,
};
