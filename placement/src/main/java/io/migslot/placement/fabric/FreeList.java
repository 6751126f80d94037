package io.migslot.placement.fabric;

import io.migslot.core.control.Conflicts;
import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentSpec;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.geometry.GpuModel;
import java.time.Duration;

/**
 * Keeps a GpuAttachment for each free device, which shows the pool and is what an attach claims.
 */
final class FreeList {
  private static final Duration TICK = Duration.ofSeconds(10);

  private final FabricParts parts;

  FreeList(FabricParts parts) {
    this.parts = parts;
  }

  Duration pass() {
    var stock = parts.stock().view();
    var attachments = parts.cluster().attachments();
    for (var attachment : attachments.list()) {
      if (attachment.node().isEmpty()) update(attachment, stock);
    }
    for (var device : stock.devices()) {
      if (device.machine() == null
          && attachments.get(GpuAttachment.nameOf(device.id())).isEmpty()) {
        Conflicts.createIfAbsent(parts.client(), GpuAttachment.of(spec(device, stock)));
      }
    }
    return TICK;
  }

  private void update(GpuAttachment attachment, Stock.View stock) {
    var status = attachment.progress().in(AttachmentStatus.Phase.FREE, parts.clock().instant());
    var device =
        stock
            .device(attachment)
            .filter(
                each -> each.machine() == null && spec(each, stock).equals(attachment.getSpec()));
    if (stock.problem() != null) {
      parts
          .attachments()
          .write(attachment, status.because(AttachmentReason.FABRIC_UNAVAILABLE, stock.problem()));
    } else if (device.isPresent()) {
      parts.attachments().write(attachment, explained(status, device.get(), stock));
    } else {
      parts.attachments().delete(attachment);
    }
  }

  private static AttachmentStatus explained(
      AttachmentStatus free, Fabric.Device device, Stock.View stock) {
    var model = stock.models().byPciDeviceId(device.pciDeviceId());
    if (model.isEmpty()) {
      return free.because(
          AttachmentReason.UNKNOWN_MODEL,
          device.pciDeviceId() == null
              ? "the fabric does not tell its model; see the fabric's page in the docs"
              : "add PCI device id " + device.pciDeviceId() + " to migslot.fabric.catalogue");
    }
    if (!stock.policy().allows(model.get().product())) {
      return free.because(
          AttachmentReason.NOT_ALLOWED, "migslot.fabric.allowed-models leaves it out");
    }
    return device.reachableBy().isEmpty()
        ? free.because(
            AttachmentReason.UNUSABLE, "it is unhealthy or reserved, or no machine can reach it")
        : free;
  }

  private static AttachmentSpec spec(Fabric.Device device, Stock.View stock) {
    var product =
        stock.models().byPciDeviceId(device.pciDeviceId()).map(GpuModel::product).orElse("unknown");
    return new AttachmentSpec(device.id(), product, device.serial(), device.pool(), null, null);
  }
}
