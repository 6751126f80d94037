/** Lives beside NVIDIA's GPU Operator. */
@NullMarked
package io.migslot.placement.operator;

import org.jspecify.annotations.NullMarked;
