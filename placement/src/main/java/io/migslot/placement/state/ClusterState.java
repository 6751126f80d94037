package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.migslot.core.Names;
import io.migslot.core.Reason;
import io.migslot.core.control.PodRef;
import io.migslot.core.control.Pods;
import io.migslot.core.control.Signal;
import io.migslot.core.control.Watched;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.placement.planner.Decision;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Everything that placement watches. */
public final class ClusterState implements AutoCloseable {
  private final Signal changes = new Signal();
  private final Watched<Gpu> gpus;
  private final Watched<GpuAttachment> attachments;
  private final Watched<Node> nodes;
  private final Watched<Pod> pods;
  private final Watched<Lease> leases;
  private final Heartbeats heartbeats;
  private final WaitingPins waitingPins = new WaitingPins();

  public ClusterState(KubernetesClient client, String namespace, InstantSource clock) {
    heartbeats = new Heartbeats(clock);
    gpus = new Watched<>(client.resources(Gpu.class), _ -> changes.raise());
    attachments = new Watched<>(client.resources(GpuAttachment.class), _ -> changes.raise());
    nodes = new Watched<>(client.nodes(), _ -> changes.raise());
    pods = new Watched<>(client.pods().inAnyNamespace(), this::podChanged);
    leases = new Watched<>(client.leases().inNamespace(namespace), heartbeats::seen);
  }

  public void start() {
    all().forEach(Watched::start);
    leases.list().forEach(heartbeats::seen);
    pods.list().forEach(this::podChanged);
  }

  private synchronized void podChanged(Pod pod) {
    if (!ours(pod)) return;
    var ref = PodRef.of(pod);
    waitingPins.update(ref.namespace(), ref.name(), pods.get(ref.namespace(), ref.name()));
    changes.raise();
  }

  /** Whether the pod is ours and has yet to be bound. */
  public static boolean pending(Pod pod) {
    return ours(pod) && Pods.node(pod).isEmpty() && !Pods.terminal(pod);
  }

  public Set<String> pinnedByWaiting() {
    return waitingPins.all();
  }

  private static boolean ours(Pod pod) {
    return Names.SCHEDULER.equals(pod.getSpec().getSchedulerName());
  }

  /** Raised when anything that a plan depends on may have changed, apart from the time. */
  public Signal changes() {
    return changes;
  }

  public Watched<Gpu> gpus() {
    return gpus;
  }

  public Watched<GpuAttachment> attachments() {
    return attachments;
  }

  public Watched<Node> nodes() {
    return nodes;
  }

  public Watched<Pod> pods() {
    return pods;
  }

  public Optional<Pod> pod(PodRef ref) {
    return pods.get(ref.namespace(), ref.name()).filter(pod -> Pods.uid(pod).equals(ref.uid()));
  }

  public List<Gpu> gpusOf(String node) {
    return gpus.list().stream().filter(gpu -> gpu.getSpec().node().equals(node)).toList();
  }

  /** Empty also if someone has moved the GPU to another node. */
  public Optional<Gpu> gpuOf(GpuAttachment attachment) {
    return attachment
        .gpu()
        .flatMap(gpus::get)
        .filter(gpu -> gpu.getSpec().node().equals(attachment.node()));
  }

  public List<GpuAttachment> attachmentsOf(String node) {
    return attachments.list().stream().filter(each -> each.node().equals(node)).toList();
  }

  /** What holds up the node's attaches. They go one at a time, so one's trouble is that of all. */
  public Optional<Decision.Wait> fabricTrouble(String node) {
    return attachmentsOf(node).stream()
        .filter(each -> each.phase().arriving() || each.phase().leaving())
        .sorted(Comparator.comparing(GpuAttachment::name))
        .map(GpuAttachment::progress)
        .flatMap(
            status ->
                Stream.of(Reason.FABRIC_BUSY, Reason.FABRIC_UNAVAILABLE)
                    .filter(reason -> reason.code().equals(status.reason()))
                    .map(reason -> new Decision.Wait(reason, String.valueOf(status.message()))))
        .findFirst();
  }

  /** The pods that take up room on a node. */
  public List<Pod> podsOn(String node) {
    return pods.list().stream()
        .filter(pod -> node.equals(pod.getSpec().getNodeName()) && !Pods.terminal(pod))
        .toList();
  }

  public Optional<Instant> executorAliveSince(String node) {
    return heartbeats.aliveSince(Names.executorLease(node));
  }

  private List<Watched<?>> all() {
    return List.of(gpus, attachments, nodes, pods, leases);
  }

  @Override
  public void close() {
    all().forEach(Watched::close);
  }
}
