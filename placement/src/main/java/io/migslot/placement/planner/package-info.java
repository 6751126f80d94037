/** Decides where a request goes. No client, framework, file or clock may be used here. */
@NullMarked
package io.migslot.placement.planner;

import org.jspecify.annotations.NullMarked;
