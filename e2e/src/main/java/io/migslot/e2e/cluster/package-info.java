/** A real cluster with migslot on it, inside a sandbox. */
@NullMarked
package io.migslot.e2e.cluster;

import org.jspecify.annotations.NullMarked;
