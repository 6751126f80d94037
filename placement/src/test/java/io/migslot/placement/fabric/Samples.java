package io.migslot.placement.fabric;

import io.migslot.core.crd.AttachmentSpec;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.geometry.Catalogue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * One A100, device {@code d}, which was asked for on node {@code n} when that had {@code gpu-old}.
 */
final class Samples {
  static final PoolPolicy POLICY = new PoolPolicy(null, List.of(), Duration.ZERO, 0);

  private Samples() {}

  static GpuAttachment connected(String serial) {
    var pending =
        GpuAttachment.of(new AttachmentSpec("d", "NVIDIA-A100-PCIE-40GB", serial, null, "n", "m"));
    return pending.withStatus(
        pending
            .progress()
            .attaching(List.of("gpu-old"), Instant.EPOCH)
            .in(Phase.CONNECTED, Instant.EPOCH));
  }

  static GpuAttachment linked(String serial, AttachmentStatus.Evidence evidence) {
    var attachment = connected(serial);
    return attachment.withStatus(
        attachment
            .progress()
            .withLink(new AttachmentStatus.Link("gpu-0", evidence))
            .in(Phase.IDLE, Instant.EPOCH));
  }

  /** The description is PCI id, slash, serial. */
  static Gpu gpu(String name, String description) {
    return gpu(name, "n", description, Bus.Presence.PRESENT, List.of(), null);
  }

  static Gpu gpu(
      String name,
      String node,
      String description,
      Bus.Presence presence,
      List<GpuStatus.Instance> instances,
      GpuStatus.Fault fault) {
    var parts = description.split("/", -1);
    var model = Catalogue.byPciDeviceId(parts[0]).orElseThrow();
    var bus = Bus.at("0000:01:00.0").with(presence);
    return Gpu.of(name, node)
        .withStatus(
            new GpuStatus(
                1,
                model,
                parts[1],
                bus,
                GpuStatus.MigMode.ENABLED,
                instances,
                List.of(),
                fault,
                null));
  }

  static Stock.View showing(String id, String serial, String machine) {
    var device = new Fabric.Device(id, "20f1", serial, machine, null, Set.of("m"));
    return new Stock.View(FabricModels.BUILT_IN, POLICY, "machine", List.of(device), null);
  }
}
