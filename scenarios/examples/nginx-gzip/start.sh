#!/bin/sh
# Writes about 20 KB of text to serve, the same each time, then becomes nginx.
set -e
mkdir -p "$ABLOAD_TMP/www"
awk 'BEGIN {
    srand(1)
    count = split("the order was not packed paid and sent on time to a shop", words)
    for (i = 1; i <= 5000; i++)
        printf "%s%s", words[1 + int(rand() * count)], i % 12 ? " " : "\n"
}' >"$ABLOAD_TMP/www/orders.txt"
PATH=$PATH:/usr/sbin
exec nginx -e stderr -p "$ABLOAD_TMP" -c nginx.conf
