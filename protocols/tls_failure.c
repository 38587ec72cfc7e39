/* OpenSSL's errors in plain words, with the flag that helps. */
#include <openssl/err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "protocols/tls_private.h"

bool tls_cause_set(char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, TLS_CAUSE_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

const char *tls_take_reason(void)
{
    unsigned long error = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    ERR_clear_error();
    return reason ? reason : "no reason given";
}

static const char *verification_advice(long result)
{
    switch (result) {
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
        return "is self-signed: use --cacert or -k";
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        return "is signed by an unknown authority: use --cacert or -k";
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return "has expired: renew it, or use -k";
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return "is not valid yet: check the clocks, or use -k";
    default:
        return NULL;
    }
}

static void peer_explain_verification(struct tls_peer *peer, long result)
{
    const char *advice = verification_advice(result);
    if (advice)
        snprintf(peer->failure, TLS_CAUSE_SIZE, "the server's certificate %s", advice);
    else if (result == X509_V_ERR_HOSTNAME_MISMATCH || result == X509_V_ERR_IP_ADDRESS_MISMATCH)
        snprintf(peer->failure, TLS_CAUSE_SIZE,
                 "the server's certificate is not for %.150s: use --sni with its name, or -k",
                 peer->name);
    else
        snprintf(peer->failure, TLS_CAUSE_SIZE,
                 "the server's certificate cannot be verified (%s): use --cacert or -k",
                 X509_verify_cert_error_string(result));
}

static const char *certificate_advice(const struct tls *tls)
{
    if (tls->peer->context->has_certificate)
        return "the server refused the client certificate: check --cert and --key";
    return "the server wants a client certificate: use --cert and --key";
}

/* NULL for a reason that no flag helps with. */
static const char *reason_advice(const struct tls *tls, int reason)
{
    const struct protocol_ops *protocol = tls->peer->context->protocol;
    switch (reason) {
    case SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL:
        return protocol->alpn_refusal;
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
    case SSL_R_UNSUPPORTED_PROTOCOL:
        return "the server shares no TLS version with us: see --tls-version and --ciphers";
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
    case SSL_R_TLSV1_ALERT_INSUFFICIENT_SECURITY:
        if (tls->was_asked_for_certificate)
            return certificate_advice(tls);
        if (tls->is_established)
            return protocol->renegotiation_refusal
                       ? protocol->renegotiation_refusal
                       : "the server asked to renegotiate, and then refused the new handshake";
        return "the server refused the handshake, most likely for want of a shared cipher or "
               "group: see --ciphers, --tls-groups, --tls-version and --sni";
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_REVOKED:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
    case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
        return certificate_advice(tls);
    case SSL_R_TLSV1_UNRECOGNIZED_NAME:
        return "the server does not know the name that we asked for: use --sni";
    default:
        return NULL;
    }
}

void tls_explain_failure(const struct tls *tls)
{
    struct tls_peer *peer = tls->peer;
    unsigned long error = ERR_peek_error();
    const char *advice =
        ERR_GET_LIB(error) == ERR_LIB_SSL ? reason_advice(tls, ERR_GET_REASON(error)) : NULL;
    const char *reason = tls_take_reason();
    long verification = SSL_get_verify_result(tls->library);
    if (peer->context->verifies && verification != X509_V_OK)
        peer_explain_verification(peer, verification);
    else if (advice)
        snprintf(peer->failure, TLS_CAUSE_SIZE, "%s", advice);
    else
        snprintf(peer->failure, TLS_CAUSE_SIZE, "TLS failed (%s)", reason);
}
