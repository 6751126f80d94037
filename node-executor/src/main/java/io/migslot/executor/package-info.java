/** The node executor. */
@NullMarked
package io.migslot.executor;

import org.jspecify.annotations.NullMarked;
