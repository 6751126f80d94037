package io.migslot.placement.fabric;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishes the pool as {@code kubectl get gpuattachments} shows it. */
final class FabricGauges {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final FabricParts parts;
  private final MultiGauge gpus;

  /** A count that drops to nothing reads 0, and does not vanish. */
  private final Map<Tags, AtomicInteger> counts = new HashMap<>();

  FabricGauges(FabricParts parts) {
    this.parts = parts;
    Gauge.builder("migslot.fabric.up", () -> parts.stock().view().problem() == null ? 1 : 0)
        .description("Whether the last reading of the fabric succeeded")
        .register(parts.meters());
    gpus =
        MultiGauge.builder("migslot.fabric.gpus")
            .description("Fabric devices that are free, or that migslot has attached")
            .register(parts.meters());
  }

  Duration pass() {
    var now = new HashMap<Tags, Integer>();
    for (var each : parts.cluster().attachments().list()) {
      var tags =
          Tags.of(
              "phase",
              each.phase().code(),
              "product",
              each.getSpec().product(),
              "reason",
              requireNonNullElse(each.progress().reason(), ""));
      now.merge(tags, 1, Integer::sum);
      counts.putIfAbsent(tags, new AtomicInteger());
    }
    var rows = new ArrayList<MultiGauge.Row<?>>();
    counts.forEach(
        (tags, count) -> {
          count.set(now.getOrDefault(tags, 0));
          rows.add(MultiGauge.Row.of(tags, count));
        });
    gpus.register(rows);
    return TICK;
  }
}
