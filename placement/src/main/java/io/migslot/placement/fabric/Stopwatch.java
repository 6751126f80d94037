package io.migslot.placement.fabric;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Times the attachments that this process sees from start to end. For one thread. */
final class Stopwatch {
  private final FabricParts parts;
  private final Timer timer;
  private final Map<String, Instant> began = new HashMap<>();

  Stopwatch(FabricParts parts, String name, String description) {
    this.parts = parts;
    timer = Timer.builder(name).description(description).register(parts.meters());
  }

  void start(Job job) {
    began.put(
        job.attachment().name(), requireNonNullElse(job.status().since(), parts.clock().instant()));
  }

  void stop(Job job) {
    var start = began.remove(job.attachment().name());
    if (start != null) timer.record(Duration.between(start, parts.clock().instant()));
  }
}
