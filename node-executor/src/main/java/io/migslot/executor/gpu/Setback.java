package io.migslot.executor.gpu;

import io.migslot.core.Reason;
import io.migslot.core.crd.GpuStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A GPU's last failure. While it lasts the GPU gets no write, and placement goes elsewhere. */
final class Setback {
  private static final Duration FIRST = Duration.ofSeconds(15);
  private static final Duration LONGEST = Duration.ofMinutes(10);

  private final InstantSource clock;
  private GpuStatus.@Nullable Fault fault;
  private Instant until = Instant.MIN;
  private Instant recorded = Instant.MIN;
  private Duration next = FIRST;

  Setback(InstantSource clock) {
    this.clock = clock;
  }

  void record(Reason reason, @Nullable String message) {
    fault = GpuStatus.Fault.of(reason, message);
    recorded = clock.instant();
    until = recorded.plus(next);
    next = Collections.min(List.of(next.multipliedBy(2), LONGEST));
  }

  /** The cause of a pending mode may be about to go, so that one lasts no longer than this. */
  void hasten(Duration longest) {
    if (fault != null && fault.gives(Reason.MODE_PENDING))
      until = Collections.min(List.of(until, recorded.plus(longest)));
  }

  void succeeded() {
    next = FIRST;
  }

  Optional<GpuStatus.Fault> current() {
    return left().map(_ -> fault);
  }

  Optional<Duration> left() {
    var now = clock.instant();
    return now.isBefore(until) ? Optional.of(Duration.between(now, until)) : Optional.empty();
  }
}
