/** Certificates for the webhook. */
@NullMarked
package io.migslot.certs;

import org.jspecify.annotations.NullMarked;
