/** Loops, watches and pod lifecycle, for the services that talk to the API server. */
@NullMarked
package io.migslot.core.control;

import org.jspecify.annotations.NullMarked;
