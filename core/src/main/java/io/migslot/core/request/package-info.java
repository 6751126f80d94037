/** What a pod asks of GPUs, read the same way by every service. */
@NullMarked
package io.migslot.core.request;

import org.jspecify.annotations.NullMarked;
