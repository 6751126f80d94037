/** Makes each of the node's GPUs match its ledger entry. */
@NullMarked
package io.migslot.executor.gpu;

import org.jspecify.annotations.NullMarked;
