package io.migslot.placement.fabric;

import io.migslot.core.crd.AttachmentReason;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.placement.state.ClusterState;
import java.time.Instant;
import java.util.List;

/** The steps from the intent to attach a device until it is linked to a GPU. */
final class Attacher {
  private final FabricParts parts;
  private final ClusterState cluster;
  private final Stopwatch stopwatch;

  Attacher(FabricParts parts) {
    this.parts = parts;
    cluster = parts.cluster();
    stopwatch =
        new Stopwatch(
            parts,
            "migslot.attach.duration",
            "From the decision to attach a GPU until its node reports it");
  }

  /**
   * One change at a time for a node: the fabric knows no UUID, so the one new GPU must be this
   * device, and a PCI rescan would bring back a GPU that is being detached.
   */
  void begin(Job job) {
    var attachment = job.attachment();
    if (job.status().since() == null) job.write(job.status().in(Phase.PENDING, now()));
    boolean blocked = cluster.attachmentsOf(attachment.node()).stream().anyMatch(this::underWay);
    boolean spare = !blocked && parts.stock().view().policy().spareGpus() > 0;
    if (!spare && !parts.placer().rehearsal().planned().contains(attachment.name())) {
      // Its pods have gone, and the fabric has not been touched.
      parts.attachments().delete(job.attachment());
      return;
    }
    if (blocked) return;
    // Someone may have attached it since the last reading, and then it must never count as ours.
    if (parts
        .readOrThrow()
        .device(attachment)
        .filter(device -> device.machine() == null)
        .isEmpty()) {
      parts.attachments().delete(job.attachment());
      return;
    }
    stopwatch.start(job);
    job.write(
        AttachmentStatus.attaching(
            gpus(attachment).stream().map(Gpu::name).sorted().toList(), now()));
  }

  private boolean underWay(GpuAttachment other) {
    return other.phase().started()
        || (other.phase().leaving()
            && cluster.gpuOf(other).filter(gpu -> gpu.getSpec().draining()).isPresent());
  }

  void connect(Job job) {
    try {
      parts.fabric().attach(job.change(), job);
    } catch (FabricException e) {
      if (e.kind() != FabricException.Kind.REFUSED) throw e;
      fail(job, AttachmentReason.REFUSED, String.valueOf(e.getMessage()));
      return;
    }
    job.write(job.status().in(Phase.CONNECTED, now()));
    parts.read();
  }

  /** A device that was given up on is still linked if its serial number turns up. */
  void link(Job job) {
    var attachment = job.attachment();
    boolean awaited = attachment.phase() == Phase.CONNECTED;
    if (!awaited && !job.status().gives(AttachmentReason.NOT_SEEN_ON_NODE)) return;
    var links = Links.on(attachment.node(), cluster, parts.stock().view());
    var link =
        links
            .find(attachment)
            .filter(found -> awaited || found.evidence() == AttachmentStatus.Evidence.SERIAL);
    var timeout = parts.timing().arrivalTimeout();
    if (link.isPresent()) {
      job.write(job.status().withLink(link.get()).in(Phase.ATTACHED, now()));
      stopwatch.stop(job);
    } else if (awaited && job.status().lasted(timeout, now())) {
      fail(
          job,
          AttachmentReason.NOT_SEEN_ON_NODE,
          "the fabric connected the device, but the node did not report it as its one new GPU within "
              + timeout.toSeconds()
              + " s; check the host, detach the device on the fabric, then delete this object");
    } else if (awaited) {
      cluster.gpus().list().stream()
          .filter(gpu -> links.leftBehind(attachment, gpu))
          .forEach(parts.attachments()::delete);
    }
  }

  /** Without one that has just been returned, which the watch may still show. */
  private List<Gpu> gpus(GpuAttachment attachment) {
    return cluster.gpusOf(attachment.node()).stream()
        .filter(gpu -> !gpu.getSpec().draining())
        .toList();
  }

  private void fail(Job job, AttachmentReason reason, String message) {
    job.failed("attach", job.status().in(Phase.FAILED, now()).because(reason, message));
  }

  private Instant now() {
    return parts.clock().instant();
  }
}
