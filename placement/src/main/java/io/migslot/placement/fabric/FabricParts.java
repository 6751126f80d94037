package io.migslot.placement.fabric;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.migslot.core.crd.AttachmentReason;
import io.migslot.placement.state.ClusterState;
import io.migslot.placement.state.Placer;
import java.time.InstantSource;

/** What all the work on a fabric has to hand. */
public record FabricParts(
    Fabric fabric,
    Stock stock,
    Attachments attachments,
    KubernetesClient client,
    ClusterState cluster,
    Placer placer,
    FabricTiming timing,
    InstantSource clock,
    MeterRegistry meters) {
  /** Reads the inventory now, and tells the planner if it has changed. */
  Stock.View read() {
    var before = stock.view();
    var view = stock.refresh(fabric);
    if (view.problem() != null)
      attachments.countFailure("read", AttachmentReason.FABRIC_UNAVAILABLE.code());
    if (!view.equals(before)) cluster.changes().raise();
    return view;
  }

  /** Like {@link #read}, for a step that must not go on without it. */
  Stock.View readOrThrow() {
    var view = read();
    if (view.problem() != null)
      throw new FabricException(FabricException.Kind.UNAVAILABLE, view.problem(), null);
    return view;
  }
}
