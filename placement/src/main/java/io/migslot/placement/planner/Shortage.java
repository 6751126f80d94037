package io.migslot.placement.planner;

import io.migslot.core.Reason;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import io.migslot.core.request.GpuRequest;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says why a request does not fit a node. */
final class Shortage {
  private Shortage() {}

  static Decision.Wait explain(GpuRequest request, NodeView node) {
    var gpuPin = request.gpuPin();
    if (gpuPin != null && node.boards().stream().noneMatch(b -> gpuPin.equalsIgnoreCase(b.id()))) {
      return Pins.unknown(gpuPin);
    }
    var obstacle =
        Packer.pack(request, node.withBoards(Board::unobstructed)).stream()
            .flatMap(place -> place.assignments().stream())
            .flatMap(
                each -> node.boards().stream().filter(board -> board.id().equals(each.board())))
            .flatMap(board -> Stream.ofNullable(board.obstacle()))
            .findFirst();
    if (obstacle.isPresent()) return obstacle.get();
    if (node.noGrowth() != null && gpuPin == null) return node.noGrowth();

    var wishes = new Wishes(request, node);
    var wanted = new TreeSet<String>();
    boolean scattered = false;
    for (var resource : new TreeSet<>(request.devices())) {
      boolean offered = false;
      for (var board : node.boards()) {
        for (var profile : wishes.profiles(board, resource)) {
          offered = true;
          wanted.add(profile.name().equals(ProfileName.WHOLE) ? "a whole GPU" : profile.name());
          scattered |= scattered(board, profile);
        }
      }
      if (!offered) return noMatch(node);
    }
    var what = String.join(" or ", wanted);
    var fabric = node.onFabric() && gpuPin == null ? ", and the fabric has no spare for it" : "";
    return scattered
        ? new Decision.Wait(
            Reason.FRAGMENTED, "slices are free, but at no legal offset for " + what + fabric)
        : new Decision.Wait(Reason.FULL, "no GPU has room for " + what + fabric);
  }

  private static boolean scattered(Board board, Profile profile) {
    var model = board.model();
    var layout = board.layout();
    int units = model.whole().size();
    int slices = model.whole().slices();
    for (var cut : layout.cuts()) {
      units -= cut.span().size();
      slices -= model.profile(cut.profile()).map(Profile::slices).orElse(0);
    }
    return units >= profile.size()
        && slices >= profile.slices()
        && profile.starts().stream()
            .map(profile::at)
            .allMatch(span -> layout.cuts().stream().anyMatch(cut -> cut.span().overlaps(span)));
  }

  private static Decision.Wait noMatch(NodeView node) {
    var products =
        node.boards().stream()
            .map(Board::model)
            .map(
                model ->
                    model.profiles().stream()
                        .map(profile -> ProfileName.toLabel(profile.name()))
                        .collect(Collectors.joining(" ", model.product() + " (", ")")))
            .distinct()
            .collect(Collectors.joining(", "));
    return new Decision.Wait(
        Reason.NO_MATCH,
        "no GPU is of the requested kind; the node has "
            + (products.isEmpty() ? "none" : products));
  }
}
