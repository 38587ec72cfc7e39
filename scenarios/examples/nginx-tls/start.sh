#!/bin/sh
# Makes a certificate and a file to serve, then becomes nginx.
set -e
cd "$ABLOAD_TMP"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost \
    -keyout key.pem -out certificate.pem
mkdir www
head -c 65536 /dev/zero >www/64k.bin
PATH=$PATH:/usr/sbin
exec nginx -e stderr -p "$ABLOAD_TMP" -c nginx.conf
