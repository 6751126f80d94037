package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.migslot.core.control.Pods;
import io.migslot.core.request.PodDemand;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** A last look before binding: the scheduler judged the node before a wait of perhaps minutes. */
public final class NodeRoom {
  private static final List<String> COUNTED = List.of("cpu", "memory", "ephemeral-storage");
  private static final String CORDON = "node.kubernetes.io/unschedulable";

  private NodeRoom() {}

  /** What has changed so that the pod no longer belongs on the node. */
  public static Optional<String> objection(Pod pod, Node node, List<Pod> neighbours) {
    if (Boolean.TRUE.equals(node.getSpec().getUnschedulable()) && !toleratesCordon(pod)) {
      return Optional.of("the node was cordoned meanwhile");
    }
    if (allocatable(node, "pods").intValue() <= neighbours.size()) {
      return Optional.of("other pods have filled the node meanwhile");
    }
    var demand = PodDemand.of(Pods.tree(pod));
    demand
        .entrySet()
        .removeIf(each -> !COUNTED.contains(each.getKey()) || each.getValue().signum() == 0);
    if (demand.isEmpty()) return Optional.empty();
    for (var neighbour : neighbours) {
      PodDemand.of(Pods.tree(neighbour))
          .forEach((resource, n) -> demand.computeIfPresent(resource, (_, sum) -> sum.add(n)));
    }
    return demand.entrySet().stream()
        .filter(each -> each.getValue().compareTo(allocatable(node, each.getKey())) > 0)
        .findFirst()
        .map(each -> "other pods have taken the node's " + each.getKey() + " meanwhile");
  }

  static BigDecimal allocatable(Node node, String resource) {
    var quantity =
        node.getStatus() == null ? null : node.getStatus().getAllocatable().get(resource);
    return quantity == null ? BigDecimal.ZERO : quantity.getNumericalAmount();
  }

  private static boolean toleratesCordon(Pod pod) {
    return pod.getSpec().getTolerations().stream()
        .anyMatch(
            each ->
                each.getKey() == null || each.getKey().isEmpty() || each.getKey().equals(CORDON));
  }
}
