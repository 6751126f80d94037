package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Node;
import io.migslot.core.OperatorLabels;
import io.migslot.core.crd.Gpu;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Whether pausing the GPU Operator's monitors is still worth a try for a GPU. Thread-safe. */
public final class Monitors {
  private static final Duration AFTER_A_VAIN_PAUSE = Duration.ofHours(1);

  private final boolean allowed;
  private final Function<String, Optional<Node>> nodes;
  private final InstantSource clock;
  private final Map<String, Instant> vainUntil = new ConcurrentHashMap<>();

  public Monitors(boolean allowed, Function<String, Optional<Node>> nodes, InstantSource clock) {
    this.allowed = allowed;
    this.nodes = nodes;
    this.clock = clock;
  }

  public boolean mayFree(Gpu gpu) {
    return allowed
        && !clock.instant().isBefore(vainUntil.getOrDefault(gpu.name(), Instant.MIN))
        && nodes
            .apply(gpu.getSpec().node())
            .map(node -> node.getMetadata().getLabels())
            .filter(
                labels ->
                    OperatorLabels.monitorsPaused(labels)
                        || !OperatorLabels.toPause(labels).isEmpty())
            .isPresent();
  }

  public void pausedInVain(Gpu gpu) {
    var now = clock.instant();
    vainUntil.values().removeIf(now::isAfter);
    vainUntil.put(gpu.name(), now.plus(AFTER_A_VAIN_PAUSE));
  }
}
