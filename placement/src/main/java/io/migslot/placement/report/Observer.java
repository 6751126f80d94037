package io.migslot.placement.report;

import io.fabric8.kubernetes.api.model.Pod;
import io.migslot.core.Names;
import io.migslot.core.control.PodRef;
import io.migslot.core.control.Pods;
import io.migslot.core.request.InvalidRequestException;
import io.migslot.core.request.RequestParser;
import io.migslot.placement.planner.Decision;
import io.migslot.placement.planner.NodeView;
import io.migslot.placement.state.ClusterState;
import io.migslot.placement.state.NodeRoom;
import io.migslot.placement.state.Placer;
import io.migslot.placement.state.Rehearsal;
import io.migslot.placement.state.WaitingPod;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Says what placement would do for each GPU pod that has no node, and does none of it. */
public final class Observer {
  private static final Duration TICK = Duration.ofSeconds(2);

  private final ClusterState cluster;
  private final Placer placer;
  private final Reporter reporter;

  public Observer(ClusterState cluster, Placer placer, Reporter reporter) {
    this.cluster = cluster;
    this.placer = placer;
    this.reporter = reporter;
  }

  public Duration pass() {
    var rehearsal = placer.rehearsal();
    var gone = new HashSet<>(reporter.known());
    var pods =
        cluster.pods().list().stream()
            .filter(pod -> Pods.node(pod).isEmpty() && !Pods.terminal(pod))
            .sorted(
                Comparator.comparing((Pod pod) -> pod.getMetadata().getCreationTimestamp())
                    .thenComparing(Pods::uid))
            .toList();
    for (var pod : pods) {
      var ref = PodRef.of(pod);
      gone.remove(ref);
      try {
        var request = RequestParser.parse(Pods.tree(pod));
        if (!request.devices().isEmpty())
          rehearse(rehearsal, new WaitingPod(ref, request, nodesFor(pod)));
      } catch (InvalidRequestException e) {
        reporter.would(ref, "Refuse", String.valueOf(e.getMessage()));
      }
    }
    gone.forEach(reporter::forget);
    return TICK;
  }

  private void rehearse(Rehearsal rehearsal, WaitingPod waiting) {
    if (waiting.nodes().isEmpty()) {
      reporter.would(waiting.pod(), "Wait", "no managed node is open to this pod");
      return;
    }
    switch (rehearsal.decide(waiting, Set.of())) {
      case Decision.Wait wait ->
          reporter.would(waiting.pod(), "Wait", wait.reason().code() + ": " + wait.detail());
      case Decision.Place place -> {
        rehearsal.assume(waiting, place);
        reporter.would(
            waiting.pod(),
            place.needsFabric() ? "Attach" : "Place",
            "migslot would book " + place.describe());
      }
    }
  }

  /** No scheduler of ours runs, so only labels, taints and cordons are judged. */
  private List<String> nodesFor(Pod pod) {
    return cluster.nodes().list().stream()
        .filter(
            node ->
                NodeView.managed(node.getMetadata().getLabels())
                    && NodeRoom.closed(pod, node).isEmpty())
        .filter(
            node ->
                pod.getSpec().getNodeSelector().entrySet().stream()
                    .allMatch(
                        term ->
                            term.getKey().startsWith(Names.NVIDIA_PREFIX)
                                || term.getValue()
                                    .equals(node.getMetadata().getLabels().get(term.getKey()))))
        .map(node -> node.getMetadata().getName())
        .toList();
  }
}
