package io.migslot.placement.fabric;

import io.migslot.core.control.Loop;
import io.migslot.core.control.Signal;
import io.migslot.placement.state.WaitingPod;
import java.util.List;
import java.util.function.Supplier;

/** Reads and writes a fabric in the background. */
public final class FabricLoops implements AutoCloseable {
  private final List<Loop> loops;

  public FabricLoops(FabricParts parts, Supplier<List<WaitingPod>> waiting) {
    var changes = parts.cluster().changes();
    Loop.Pass read =
        () -> {
          parts.read();
          return parts.timing().poll();
        };
    loops =
        List.of(
            Loop.start("fabric-stock", new Signal(), read),
            Loop.start("fabric-free", changes, new FreeList(parts)::pass),
            Loop.start("fabric-writer", changes, new FabricWriter(parts)::pass),
            Loop.start("fabric-pool", new Signal(), new PoolKeeper(parts, waiting)::pass),
            Loop.start("fabric-gauges", new Signal(), new FabricGauges(parts)::pass));
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
  }
}
