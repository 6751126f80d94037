/** What {@code ./dev} runs inside a sandbox. */
@NullMarked
package io.migslot.e2e.dev;

import org.jspecify.annotations.NullMarked;
