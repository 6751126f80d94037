package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Node;
import io.migslot.core.Reason;
import io.migslot.core.control.Pods;
import io.migslot.core.crd.AttachmentStatus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.geometry.GpuModel;
import io.migslot.core.request.GpuRequest;
import io.migslot.core.request.PodDemand;
import io.migslot.placement.fabric.Stock;
import io.migslot.placement.planner.Board;
import io.migslot.placement.planner.Decision;
import io.migslot.placement.planner.NodeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The cluster at one moment, as the planner needs it for one pod. */
final class Snapshot {
  /** If this many of a node's GPUs fail to come up, more would only drain the pool. */
  private static final int MOST_TROUBLED = 2;

  private final ClusterState cluster;
  private final Stock.View stock;
  private final Boards.Viewpoint viewpoint;
  private final List<Assumption> assumed;
  private final List<GpuAttachment> attachments;
  private final Map<String, List<Gpu>> gpus;

  /**
   * @param assumed those of other pods
   */
  Snapshot(
      ClusterState cluster,
      Stock.View stock,
      Boards.Viewpoint viewpoint,
      List<Assumption> assumed) {
    this.cluster = cluster;
    this.stock = stock;
    this.viewpoint = viewpoint;
    this.assumed = assumed;
    // In this order: an attachment is linked only to a Gpu that the cache has.
    attachments =
        cluster.attachments().list().stream()
            .sorted(Comparator.comparing(GpuAttachment::name))
            .toList();
    gpus =
        cluster.gpus().list().stream()
            .sorted(Comparator.comparing(Gpu::name))
            .collect(Collectors.groupingBy(gpu -> gpu.getSpec().node()));
  }

  NodeView view(Node node, GpuRequest request) {
    var name = node.getMetadata().getName();
    var labels = node.getMetadata().getLabels();
    var advertised = advertised(node, request);
    if (!NodeView.managed(labels))
      return new NodeView(name, labels, List.of(), advertised, false, null);

    var mine = attachments.stream().filter(each -> each.getSpec().node().equals(name)).toList();
    var attached =
        gpus.getOrDefault(name, List.of()).stream().filter(gpu -> !awaitsLink(gpu, mine)).toList();
    var aliveSince = cluster.executorAliveSince(name);
    var down =
        aliveSince.isPresent()
            ? null
            : new Decision.Wait(
                Reason.EXECUTOR_DOWN, "the executor of " + name + " does not answer");
    var boards = new ArrayList<Board>();
    for (var gpu : attached) {
      gpu.reported()
          .ifPresent(
              status ->
                  boards.add(
                      withPlans(
                          gpu,
                          Boards.of(
                              gpu, status, viewpoint, aliveSince.orElse(Instant.MIN), down))));
    }
    for (var attachment : mine) {
      if (!attachment.progress().phase().underWay()) continue;
      stock
          .models()
          .byProduct(attachment.getSpec().product())
          .ifPresent(
              model ->
                  boards.add(unattached(attachment.name(), model, Board.Stage.ARRIVING, down)));
    }
    var machine = stock.machineOf(node);
    var noGrowth = down != null ? down : unreported(attached);
    if (noGrowth == null && machine.isPresent()) noGrowth = fabricObstacle(attached, mine);
    if (noGrowth == null && machine.isPresent()) boards.addAll(spares(name, machine.get()));
    return new NodeView(name, labels, boards, advertised, machine.isPresent(), noGrowth);
  }

  /** Until it is linked, a new GPU is counted as its attachment, with the slots planned on that. */
  private static boolean awaitsLink(Gpu gpu, List<GpuAttachment> attachments) {
    return gpu.getSpec().slots().isEmpty()
        && attachments.stream()
            .map(GpuAttachment::progress)
            .anyMatch(
                status -> status.phase().started() && !status.earlierGpus().contains(gpu.name()));
  }

  private static Decision.@Nullable Wait unreported(List<Gpu> gpus) {
    return gpus.stream()
        .filter(gpu -> gpu.reported().isEmpty())
        .findFirst()
        .map(gpu -> new Decision.Wait(Reason.EXECUTOR_DOWN, gpu.uuid() + " is not reported yet"))
        .orElse(null);
  }

  private Decision.@Nullable Wait fabricObstacle(List<Gpu> gpus, List<GpuAttachment> attachments) {
    long troubled =
        gpus.stream()
                .flatMap(gpu -> gpu.reported().stream())
                .filter(
                    status ->
                        status.fault() != null || status.migMode() == GpuStatus.MigMode.PENDING)
                .count()
            + attachments.stream()
                .filter(each -> each.progress().phase() == AttachmentStatus.Phase.FAILED)
                .count();
    if (troubled >= MOST_TROUBLED) {
      return new Decision.Wait(
          Reason.UNHEALTHY,
          troubled + " GPUs or attachments of this node have failed, so it gets no more");
    }
    return stock.problem() == null
        ? null
        : new Decision.Wait(Reason.FABRIC_UNAVAILABLE, stock.problem());
  }

  private List<Board> spares(String node, String machine) {
    var taken = attachments.stream().map(GpuAttachment::name).collect(Collectors.toSet());
    assumed.stream()
        .filter(other -> !other.place().node().equals(node))
        .flatMap(other -> other.place().assignments().stream())
        .forEach(assignment -> taken.add(assignment.board()));
    return stock.spares(machine).stream()
        .filter(spare -> !taken.contains(spare.attachmentName()))
        .map(spare -> unattached(spare.attachmentName(), spare.model(), Board.Stage.SPARE, null))
        .toList();
  }

  private Board unattached(
      String id, GpuModel model, Board.Stage stage, Decision.@Nullable Wait obstacle) {
    var board = new Board(id, model, stage, false, List.of(), obstacle);
    for (var other : assumed) {
      for (var assignment : other.place().assignments()) {
        if (assignment.board().equals(id)) board = board.with(assignment);
      }
    }
    return board;
  }

  /** Adds what is planned on a GPU, or on the attachment that it was, and is not booked yet. */
  private Board withPlans(Gpu gpu, Board booked) {
    var ids = new HashSet<>(Set.of(gpu.name()));
    attachments.stream()
        .filter(each -> gpu.name().equals(each.progress().gpu()))
        .forEach(each -> ids.add(each.name()));
    var board = booked;
    for (var other : assumed) {
      for (var assignment : other.place().assignments()) {
        if (ids.contains(assignment.board())
            && gpu.getSpec().slots().stream()
                .noneMatch(
                    slot ->
                        slot.start() == assignment.span().start()
                            && slot.heldBy(other.pod().uid()))) {
          board = board.with(assignment);
        }
      }
    }
    return board;
  }

  /**
   * The scheduler ignores every nvidia.com resource, so those that are not ours are counted here.
   */
  private Map<String, Long> advertised(Node node, GpuRequest request) {
    boolean managed = NodeView.managed(node.getMetadata().getLabels());
    var left = new HashMap<String, Long>();
    for (var resource : request.counts().keySet()) {
      long total = NodeRoom.allocatable(node, resource).longValue();
      if (total > 0 && !(managed && GpuRequest.serves(resource))) left.put(resource, total);
    }
    if (left.isEmpty()) return left;
    var name = node.getMetadata().getName();
    var counted = new HashSet<>(viewpoint.evicted());
    for (var pod : cluster.podsOn(name)) {
      if (!counted.add(Pods.uid(pod))) continue;
      PodDemand.of(Pods.tree(pod))
          .forEach(
              (resource, n) -> left.computeIfPresent(resource, (_, free) -> free - n.longValue()));
    }
    for (var other : assumed) {
      if (!other.place().node().equals(name) || !counted.add(other.pod().uid())) continue;
      other
          .counts()
          .forEach((resource, n) -> left.computeIfPresent(resource, (_, free) -> free - n));
    }
    return left;
  }
}
