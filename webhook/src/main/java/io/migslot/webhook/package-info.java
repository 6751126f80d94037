/** Hands GPU pods to migslot's scheduler. */
@NullMarked
package io.migslot.webhook;

import org.jspecify.annotations.NullMarked;
