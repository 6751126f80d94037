/** The kubelet's device plugin. */
@NullMarked
package io.migslot.executor.plugin;

import org.jspecify.annotations.NullMarked;
