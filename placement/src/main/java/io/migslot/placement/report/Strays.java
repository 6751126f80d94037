package io.migslot.placement.report;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.migslot.core.Names;
import io.migslot.core.control.PodRef;
import io.migslot.core.control.Pods;
import io.migslot.core.request.GpuRequest;
import io.migslot.core.request.PodDemand;
import io.migslot.core.request.RequestParser;
import io.migslot.placement.planner.NodeView;
import io.migslot.placement.state.ClusterState;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells the owners of GPU pods that never met the webhook why those cannot start. */
public final class Strays {
  private static final Duration TICK = Duration.ofSeconds(2);

  private final ClusterState cluster;
  private final Events events;
  private Set<PodRef> told = Set.of();

  public Strays(ClusterState cluster, Events events) {
    this.cluster = cluster;
    this.events = events;
  }

  public Duration pass() {
    if (cluster.nodes().list().stream()
        .noneMatch(node -> NodeView.managed(node.getMetadata().getLabels()))) return TICK;
    var strays =
        cluster.pods().list().stream()
            .filter(this::stuck)
            .filter(Strays::missed)
            .map(PodRef::of)
            .collect(Collectors.toSet());
    for (var pod : strays) {
      if (told.contains(pod)) continue;
      events.record(
          pod,
          true,
          "NotServed",
          "this pod did not pass migslot's webhook, so it cannot get a GPU on a node that migslot manages."
              + " Delete it and create it again, in a namespace that migslot serves");
    }
    told = strays;
    return TICK;
  }

  private boolean stuck(Pod pod) {
    if (pod.getStatus() == null || Names.SCHEDULER.equals(pod.getSpec().getSchedulerName()))
      return false;
    if (Pods.node(pod).isEmpty())
      return pod.getStatus().getConditions().stream()
          .anyMatch(each -> "Unschedulable".equals(each.getReason()));
    var reason = requireNonNullElse(pod.getStatus().getReason(), "");
    return (reason.equals("UnexpectedAdmissionError")
            || reason.startsWith("OutOf" + Names.NVIDIA_PREFIX))
        && Pods.node(pod)
            .flatMap(cluster.nodes()::get)
            .filter(node -> NodeView.managed(node.getMetadata().getLabels()))
            .isPresent();
  }

  /** The webhook gives a GPU pod either our scheduler or a term that keeps it off our nodes. */
  private static boolean missed(Pod pod) {
    var tree = Pods.tree(pod);
    return PodDemand.of(tree).entrySet().stream()
            .anyMatch(each -> GpuRequest.serves(each.getKey()) && each.getValue().signum() > 0)
        && !tree.at(RequestParser.REQUIRED_TERMS).findValuesAsString("key").contains(Names.MANAGED);
  }
}
