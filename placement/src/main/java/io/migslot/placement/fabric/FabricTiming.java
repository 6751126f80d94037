package io.migslot.placement.fabric;

import java.time.Duration;

/**
 * How patient placement is with a fabric.
 *
 * @param poll how often the inventory is read, and a failed attach is tried again
 * @param arrivalTimeout how long a node may take to report a GPU that the fabric has connected
 */
public record FabricTiming(Duration poll, Duration arrivalTimeout) {}
