package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Judges Leases by when we saw them change, since the nodes' clocks may differ from ours. */
final class Heartbeats {
  private record Beat(String version, Instant validUntil) {}

  private final InstantSource clock;
  private final Map<String, Beat> beats = new ConcurrentHashMap<>();

  Heartbeats(InstantSource clock) {
    this.clock = clock;
  }

  void seen(Lease lease) {
    var seconds = lease.getSpec() == null ? null : lease.getSpec().getLeaseDurationSeconds();
    var beat =
        new Beat(
            lease.getMetadata().getResourceVersion(),
            clock.instant().plusSeconds(seconds == null ? 0 : seconds));
    beats.merge(
        lease.getMetadata().getName(),
        beat,
        (before, now) -> before.version().equals(now.version()) ? before : now);
  }

  boolean alive(String lease) {
    var beat = beats.get(lease);
    return beat != null && clock.instant().isBefore(beat.validUntil());
  }
}
