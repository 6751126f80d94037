/** Answers a stock kube-scheduler's calls. */
@NullMarked
package io.migslot.placement.extender;

import org.jspecify.annotations.NullMarked;
