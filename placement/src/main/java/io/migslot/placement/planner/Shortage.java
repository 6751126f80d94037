package io.migslot.placement.planner;

import io.migslot.core.Reason;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import io.migslot.core.request.GpuRequest;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says why a request does not fit a node. */
final class Shortage {
  private Shortage() {}

  static Decision.Wait explain(GpuRequest request, NodeView node) {
    var gpuPin = request.pins().gpu();
    if (gpuPin != null && node.boards().stream().noneMatch(b -> gpuPin.equalsIgnoreCase(b.id()))) {
      return PinFinder.unknown(gpuPin);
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
    boolean couldGrow = node.onFabric() && gpuPin == null;
    if (couldGrow && node.boards().isEmpty()) {
      return new Decision.Wait(
          Reason.FABRIC_EMPTY, "the node has no GPU, and the fabric has no spare");
    }

    var wishes = new Wishes(request, node);
    var wanted = new TreeSet<String>();
    boolean scattered = false;
    for (var resource : new TreeSet<>(request.devices())) {
      boolean offered = false;
      for (var board : node.boards()) {
        for (var wish : wishes.on(board, resource)) {
          var name = wish.profile().name();
          offered = true;
          wanted.add(name.equals(ProfileName.WHOLE) ? "a whole GPU" : name);
          scattered |= scattered(board, wish.profile());
        }
      }
      if (!offered) return gpuPin == null ? noMatch(node.boards()) : mismatch(gpuPin);
    }
    int count = request.devices().size();
    var what = (count > 1 ? "all " + count + " of " : "") + String.join(" or ", wanted);
    var fabric = couldGrow ? ", and the fabric has no spare for it" : "";
    if (Packer.pack(request, node.withBoards(board -> board.without(Tenant::free))).isPresent()) {
      return new Decision.Wait(
          Reason.RESERVED,
          "the room for " + what + " is under an instance that is kept or pinned" + fabric);
    }
    if (scattered)
      return new Decision.Wait(
          Reason.FRAGMENTED, "slices are free, but at no legal offset for " + what + fabric);
    return new Decision.Wait(
        couldGrow ? Reason.FABRIC_EMPTY : Reason.FULL, "no GPU has room for " + what + fabric);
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

  private static Decision.Wait mismatch(String gpuPin) {
    return new Decision.Wait(
        Reason.PIN_MISMATCH, gpuPin + " does not have the requested product or profile");
  }

  private static Decision.Wait noMatch(List<Board> boards) {
    var products =
        boards.stream()
            .map(Board::model)
            .map(
                model ->
                    model.profiles().stream()
                        .map(profile -> ProfileName.toLabel(profile.name()))
                        .collect(Collectors.joining(" ", model.product() + " (", ")"))
                        .replace(" ()", ""))
            .distinct()
            .collect(Collectors.joining(", "));
    return new Decision.Wait(
        Reason.NO_MATCH,
        "no GPU is of the requested kind; the node has "
            + (products.isEmpty() ? "none" : products));
  }
}
