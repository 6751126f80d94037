package io.migslot.placement.fabric;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.migslot.core.Reason;
import io.migslot.core.Text;
import io.migslot.core.crd.AttachmentSpec;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.AttachmentStatus.Phase;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.GpuStatus;
import io.migslot.placement.state.ClusterState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries each GpuAttachment from intent to a linked GPU. All that it needs after a crash is in the
 * object's status. It is the fabric's only writer, and runs on one thread.
 */
final class Attacher {
  private static final Logger LOG = LoggerFactory.getLogger(Attacher.class);
  private static final Duration TICK = Duration.ofSeconds(1);

  private final Fabric fabric;
  private final FabricModels models;
  private final KubernetesClient client;
  private final ClusterState cluster;
  private final FabricTiming timing;
  private final InstantSource clock;
  private final Timer attachTime;
  private final Map<String, Instant> firstSeen = new HashMap<>();
  private Instant retryAt = Instant.MIN;

  Attacher(
      Fabric fabric,
      FabricModels models,
      KubernetesClient client,
      ClusterState cluster,
      FabricTiming timing,
      InstantSource clock,
      MeterRegistry meters) {
    this.fabric = fabric;
    this.models = models;
    this.client = client;
    this.cluster = cluster;
    this.timing = timing;
    this.clock = clock;
    attachTime =
        Timer.builder("migslot.attach.duration")
            .description("From the decision to attach a GPU until its node reports it")
            .register(meters);
  }

  Duration pass() {
    var open =
        cluster.attachments().list().stream()
            .filter(each -> each.progress().phase().underWay())
            // An edit that we left open blocks every other.
            .sorted(
                Comparator.comparing((GpuAttachment each) -> !each.progress().editOpen())
                    .thenComparing(each -> each.getMetadata().getCreationTimestamp())
                    .thenComparing(GpuAttachment::name))
            .toList();
    firstSeen.keySet().retainAll(open.stream().map(GpuAttachment::name).toList());
    for (var attachment : open) {
      firstSeen.putIfAbsent(attachment.name(), clock.instant());
      switch (attachment.progress().phase()) {
        case PENDING -> begin(attachment);
        case ATTACHING -> connect(attachment);
        case CONNECTED -> link(attachment);
        case ATTACHED, FAILED -> {}
      }
    }
    return TICK;
  }

  /** One at a time for a node: the fabric knows no UUID, so the one new GPU must be this device. */
  private void begin(GpuAttachment attachment) {
    var node = attachment.getSpec().node();
    if (cluster.attachments().list().stream()
        .noneMatch(
            each -> each.getSpec().node().equals(node) && each.progress().phase().started())) {
      var earlier = cluster.gpusOf(node).stream().map(Gpu::name).sorted().toList();
      write(attachment, AttachmentStatus.attaching(earlier, clock.instant()));
    }
  }

  private void connect(GpuAttachment attachment) {
    if (clock.instant().isBefore(retryAt)) return;
    var journal = new StatusJournal(attachment);
    try {
      fabric.attach(
          new Fabric.Change(attachment.getSpec().device(), attachment.getSpec().machine(), null),
          journal);
      journal.update(status -> status.entering(Phase.CONNECTED, clock.instant()));
    } catch (FabricException e) {
      var message = Text.line(e.getMessage(), 400);
      LOG.warn("attach {}: {}", attachment.name(), message);
      journal.update(
          status ->
              switch (e.kind()) {
                case BUSY -> status.withProblem(Reason.FABRIC_BUSY.code(), message);
                case UNAVAILABLE -> status.withProblem(Reason.FABRIC_UNAVAILABLE.code(), message);
                case REFUSED -> failed(status, "Refused", message);
              });
      if (e.kind() != FabricException.Kind.REFUSED) retryAt = clock.instant().plus(timing.poll());
    }
  }

  private void link(GpuAttachment attachment) {
    var status = attachment.progress();
    var gpu = arrived(attachment, cluster.gpusOf(attachment.getSpec().node()), models);
    var now = clock.instant();
    if (gpu.isPresent()) {
      write(attachment, status.withGpu(gpu.get().name()).entering(Phase.ATTACHED, now));
      attachTime.record(Duration.between(firstSeen.getOrDefault(attachment.name(), now), now));
      LOG.info("{} is {} on {}", attachment.name(), gpu.get().uuid(), attachment.getSpec().node());
    } else if (status.since() != null
        && now.isAfter(status.since().plus(timing.arrivalTimeout()))) {
      var message =
          "the fabric connected the device, but the node did not report it as its one new GPU"
              + " within %d s; check the host, then delete this object"
                  .formatted(timing.arrivalTimeout().toSeconds());
      write(attachment, failed(status, "NotSeenOnNode", message));
    }
  }

  /** By serial where the two sides agree on one; otherwise the only new GPU of that product. */
  static Optional<Gpu> arrived(GpuAttachment attachment, List<Gpu> gpus, FabricModels models) {
    var spec = attachment.getSpec();
    var fresh =
        gpus.stream()
            .filter(gpu -> !attachment.progress().earlierGpus().contains(gpu.name()))
            .toList();
    var bySerial =
        gpus.stream()
            .filter(
                gpu ->
                    gpu.reported()
                        .map(GpuStatus::serial)
                        .filter(s -> s.equals(spec.serial()))
                        .isPresent())
            .toList();
    if (bySerial.size() == 1) return Optional.of(bySerial.getFirst());
    return fresh.size() != 1
        ? Optional.empty()
        : Optional.of(fresh.getFirst())
            .filter(
                gpu ->
                    gpu.reported().filter(status -> sameModel(status, spec, models)).isPresent());
  }

  /** By PCI id, since drivers differ in how they spell a product. */
  private static boolean sameModel(GpuStatus status, AttachmentSpec spec, FabricModels models) {
    return models
        .byPciDeviceId(status.model().pciDeviceId())
        .filter(model -> model.product().equals(spec.product()))
        .isPresent();
  }

  private AttachmentStatus failed(AttachmentStatus status, String reason, String message) {
    return status.entering(Phase.FAILED, clock.instant()).withProblem(reason, message);
  }

  private GpuAttachment write(GpuAttachment attachment, AttachmentStatus status) {
    return status.equals(attachment.getStatus())
        ? attachment
        : cluster
            .attachments()
            .wrote(client.resource(attachment.withStatus(status)).updateStatus());
  }

  private final class StatusJournal implements Fabric.Journal {
    private GpuAttachment attachment;

    StatusJournal(GpuAttachment attachment) {
      this.attachment = attachment;
    }

    @Override
    public @Nullable String edit() {
      return attachment.progress().editOpen() ? "machine" : null;
    }

    @Override
    public void edit(@Nullable String note) {
      update(status -> status.withEditOpen(note != null));
    }

    void update(UnaryOperator<AttachmentStatus> change) {
      attachment = write(attachment, change.apply(attachment.progress()));
    }
  }
}
