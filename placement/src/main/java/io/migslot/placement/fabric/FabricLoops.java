package io.migslot.placement.fabric;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.migslot.core.control.Loop;
import io.migslot.core.control.Signal;
import io.migslot.placement.state.ClusterState;
import java.time.InstantSource;
import java.util.List;

/** Reads and writes a fabric in the background. */
public final class FabricLoops implements AutoCloseable {
  private final List<Loop> loops;

  public FabricLoops(
      Fabric fabric,
      Stock stock,
      KubernetesClient client,
      ClusterState cluster,
      FabricTiming timing,
      InstantSource clock,
      MeterRegistry meters) {
    stock.expect(fabric);
    Gauge.builder("migslot.fabric.spare.gpus", () -> stock.view().free().size())
        .description("Free GPUs of known models in the fabric")
        .register(meters);
    var attacher =
        new Attacher(fabric, stock.view().models(), client, cluster, timing, clock, meters);
    Loop.Pass read =
        () -> {
          if (stock.refresh(fabric)) cluster.changes().raise();
          return timing.poll();
        };
    loops =
        List.of(
            Loop.start("fabric-stock", new Signal(), read),
            Loop.start("fabric-attach", cluster.changes(), attacher::pass));
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
  }
}
