package io.migslot.placement.fabric;

import java.time.Duration;

/**
 * How patient placement is with a fabric.
 *
 * @param poll how often the inventory is read, and a failed write is tried again
 * @param arrivalTimeout how long a node may take to report a GPU that the fabric has connected
 * @param drainTimeout how long a node may take to let go of a GPU, or a busy fabric to take it;
 *     also the pause after a failed return
 */
public record FabricTiming(Duration poll, Duration arrivalTimeout, Duration drainTimeout) {}
