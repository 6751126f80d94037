package io.migslot.placement.fabric;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus.Evidence;
import io.migslot.core.crd.AttachmentStatus.Link;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.Slot;
import io.migslot.placement.state.ClusterState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of one node's GPUs each fabric device is. A wrong link would have us drain one GPU and pull
 * out another, so any doubt forbids a detach.
 */
record Links(List<Gpu> gpus, List<GpuAttachment> attachments, FabricModels models) {
  static Links on(String node, ClusterState cluster, Stock.View stock) {
    return new Links(cluster.gpusOf(node), cluster.attachmentsOf(node), stock.models());
  }

  /** By serial where the two sides agree on one; otherwise the only new GPU of that product. */
  Optional<Link> find(GpuAttachment attachment) {
    var bySerial = unlinked().filter(gpu -> sameSerial(attachment, gpu).orElse(false)).toList();
    if (bySerial.size() == 1)
      return Optional.of(new Link(bySerial.getFirst().name(), Evidence.SERIAL));
    var fresh = newSince(attachment).toList();
    if (fresh.size() != 1 || !sameModel(attachment, fresh.getFirst()).orElse(false))
      return Optional.empty();
    // It could be another's GPU, or the late arrival of one that was given up on.
    boolean doubt =
        sameSerial(attachment, fresh.getFirst()).isPresent()
            || attachments.stream()
                .anyMatch(each -> each.progress().gives(AttachmentReason.NOT_SEEN_ON_NODE));
    return Optional.of(
        new Link(fresh.getFirst().name(), doubt ? Evidence.GUESS : Evidence.ARRIVAL));
  }

  /** Why detaching this device might not take out the GPU that it is linked to. */
  Optional<String> doubt(GpuAttachment attachment, Stock.View stock) {
    var link = attachment.progress().link();
    var device = stock.device(attachment).orElse(null);
    if (link == null || link.evidence() == Evidence.GUESS) {
      return Optional.of(
          "its serial number differs from the GPU's, or another device was awaited on the node");
    }
    if (device == null) return Optional.of("the fabric no longer lists the device");
    if (stock.showsElsewhere(attachment))
      return Optional.of("the node has the GPU, but the fabric shows the device elsewhere");
    if (!same(device.serial(), attachment.getSpec().serial()).orElse(true))
      return Optional.of("the fabric now gives the device another serial number");
    if (link.evidence() == Evidence.SERIAL
        || attachments.stream().anyMatch(each -> each.phase().started())) return Optional.empty();
    return newSince(attachment)
        .filter(gpu -> sameModel(attachment, gpu).orElse(true))
        .findFirst()
        .map(gpu -> gpu.uuid() + " has appeared on the node since, and could be this device");
  }

  /**
   * The empty entry of a GPU that has left another node, and seems to be this device. While it
   * exists, no other node can enter that GPU in the ledger.
   *
   * @param overdue whether the wait has been long enough to go by the model alone
   */
  Optional<Gpu> leftBehind(GpuAttachment attachment, List<Gpu> all, boolean overdue) {
    var candidates =
        all.stream()
            .filter(gpu -> !gpu.getSpec().node().equals(attachment.node()) && vanished(gpu))
            .filter(gpu -> !gpu.getSpec().unschedulable() && !gpu.getSpec().draining())
            .filter(gpu -> sameModel(attachment, gpu).orElse(false))
            .filter(
                gpu ->
                    sameSerial(attachment, gpu)
                        .orElse(overdue && gpu.getSpec().slots().stream().noneMatch(Slot::keep)))
            .toList();
    return candidates.size() == 1 ? Optional.of(candidates.getFirst()) : Optional.empty();
  }

  static boolean there(Gpu gpu) {
    return !gpu.getSpec().draining() && !vanished(gpu);
  }

  private static boolean vanished(Gpu gpu) {
    return gpu.getSpec().slots().stream().allMatch(slot -> slot.holder() == null)
        && gpu.reported()
            .filter(status -> status.bus().presence() == Bus.Presence.MISSING)
            .isPresent();
  }

  private Stream<Gpu> newSince(GpuAttachment attachment) {
    return unlinked().filter(gpu -> !attachment.progress().earlierGpus().contains(gpu.name()));
  }

  private Stream<Gpu> unlinked() {
    var linked = attachments.stream().flatMap(each -> each.gpu().stream()).toList();
    return gpus.stream().filter(gpu -> !linked.contains(gpu.name()) && there(gpu));
  }

  /** By PCI id, since drivers differ in how they spell a product. Empty until it is reported. */
  private Optional<Boolean> sameModel(GpuAttachment attachment, Gpu gpu) {
    return gpu.reported()
        .map(
            status ->
                models
                    .byPciDeviceId(status.model().pciDeviceId())
                    .filter(model -> model.product().equals(attachment.getSpec().product()))
                    .isPresent());
  }

  private static Optional<Boolean> sameSerial(GpuAttachment attachment, Gpu gpu) {
    return gpu.reported().flatMap(status -> same(status.serial(), attachment.getSpec().serial()));
  }

  /** Empty unless both sides have a serial number. */
  private static Optional<Boolean> same(@Nullable String one, @Nullable String other) {
    if (plain(one).isEmpty() || plain(other).isEmpty()) return Optional.empty();
    return Optional.of(plain(one).equalsIgnoreCase(plain(other)));
  }

  private static String plain(@Nullable String serial) {
    return serial == null ? "" : serial.strip().replaceFirst("^0+", "");
  }
}
