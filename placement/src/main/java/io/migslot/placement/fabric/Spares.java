package io.migslot.placement.fabric;

import io.fabric8.kubernetes.api.model.Node;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.placement.planner.Board;
import io.migslot.placement.planner.NodeView;
import io.migslot.placement.state.Rehearsal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps the policy's number of empty GPUs attached, on nodes that can take pods. */
final class Spares {
  private final FabricParts parts;

  Spares(FabricParts parts) {
    this.parts = parts;
  }

  /**
   * Asks for one more if too few are there or on their way.
   *
   * @param empty the GPUs that could serve a burst, those to keep first
   * @param rehearsal with the waiting pods assumed, which come before any spare
   * @return the attachments to keep
   */
  Set<String> keep(List<GpuAttachment> empty, Rehearsal rehearsal) {
    var policy = parts.stock().view().policy();
    var planned = rehearsal.planned();
    var spares =
        empty.stream()
            .filter(each -> policy.allows(each.getSpec().product()))
            .filter(
                each -> parts.cluster().nodes().get(each.node()).filter(Spares::open).isPresent())
            .limit(policy.spareGpus())
            .toList();
    var coming =
        parts.cluster().attachments().list().stream()
            .filter(each -> each.phase().arriving() && !planned.contains(each.name()));
    var all = Stream.concat(spares.stream(), coming).map(GpuAttachment::node).toList();
    if (all.size() < policy.spareGpus()) add(all, rehearsal);
    return spares.stream().map(GpuAttachment::name).collect(Collectors.toSet());
  }

  /** On the node with the fewest, since nothing tells where the next burst can run. */
  private void add(List<String> nodesOfSpares, Rehearsal rehearsal) {
    var changing =
        parts.cluster().attachments().list().stream()
            .filter(each -> each.phase().arriving() || each.phase().leaving())
            .map(GpuAttachment::node)
            .collect(Collectors.toSet());
    var nodes =
        parts.cluster().nodes().list().stream()
            .filter(Spares::open)
            .map(node -> node.getMetadata().getName())
            .filter(name -> !changing.contains(name))
            .toList();
    rehearsal.views(nodes).stream()
        .filter(node -> node.mostAttaches() > 0 && offer(node).isPresent())
        .min(Comparator.comparingInt(node -> Collections.frequency(nodesOfSpares, node.name())))
        .ifPresent(
            node -> parts.attachments().request(offer(node).orElseThrow().id(), node.name()));
  }

  private static Optional<Board> offer(NodeView node) {
    return node.boards().stream()
        .filter(board -> board.stage() == Board.Stage.SPARE && board.obstacle() == null)
        .findFirst();
  }

  /** GPU nodes often have a taint of their own, so only Kubernetes' taints close one. */
  private static boolean open(Node node) {
    return NodeView.managed(node.getMetadata().getLabels())
        && !Boolean.TRUE.equals(node.getSpec().getUnschedulable())
        && node.getSpec().getTaints().stream()
            .noneMatch(taint -> taint.getKey().startsWith("node.kubernetes.io/"));
  }
}
