package io.migslot.executor.gpu;

import io.migslot.core.Reason;
import io.migslot.core.Text;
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
  private Duration next = FIRST;

  Setback(InstantSource clock) {
    this.clock = clock;
  }

  void record(Reason reason, @Nullable String message) {
    fault = new GpuStatus.Fault(reason.code(), Text.line(message, 400));
    until = clock.instant().plus(next);
    next = Collections.min(List.of(next.multipliedBy(2), LONGEST));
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
