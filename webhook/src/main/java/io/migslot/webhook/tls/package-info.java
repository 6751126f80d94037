/** Keeps the webhook's listener supplied with a certificate that the API server trusts. */
@NullMarked
package io.migslot.webhook.tls;

import org.jspecify.annotations.NullMarked;
