package io.migslot.placement.planner;

import io.migslot.core.geometry.Layout;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import io.migslot.core.request.GpuRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the cheapest free places on one node for all of a pod's devices, or none. */
final class Packer {
  private record Option(Assignment assignment, Cost cost) {}

  private Packer() {}

  static Optional<Decision.Place> pack(GpuRequest request, NodeView start) {
    var node = start;
    var assignments = new ArrayList<Assignment>();
    var total = Cost.NONE;
    for (var resource : largestFirst(new Wishes(request, start))) {
      var wishes = new Wishes(request, node);
      var best =
          node.boards().stream()
              .filter(board -> board.obstacle() == null)
              .flatMap(board -> options(wishes, board, resource))
              .min(Comparator.comparing(Option::cost, Cost.ORDER));
      if (best.isEmpty()) return Optional.empty();
      var chosen = best.get().assignment();
      assignments.add(chosen);
      total = total.plus(best.get().cost());
      node =
          node.withBoards(board -> board.id().equals(chosen.board()) ? board.with(chosen) : board);
    }
    return Optional.of(new Decision.Place(node.name(), assignments, total));
  }

  /** Large profiles have the fewest legal offsets, so they choose first. */
  private static List<String> largestFirst(Wishes wishes) {
    var slices = new HashMap<String, Integer>();
    for (var resource : wishes.request().counts().keySet()) {
      for (var board : wishes.node().boards()) {
        for (var profile : wishes.profiles(board, resource)) {
          slices.merge(resource, profile.size() * 100 + profile.slices(), Math::max);
        }
      }
    }
    return wishes.request().devices().stream()
        .sorted(Comparator.comparingInt(resource -> -slices.getOrDefault(resource, 0)))
        .toList();
  }

  private static Stream<Option> options(Wishes wishes, Board board, String resource) {
    var layout = board.layout();
    int room = Headroom.of(board.model(), layout);
    var options = new ArrayList<Option>();
    for (var profile : wishes.profiles(board, resource)) {
      for (int start : profile.starts()) {
        var assignment = new Assignment(board.id(), profile.name(), profile.at(start), resource);
        if (board.tenants().stream()
            .anyMatch(tenant -> tenant.is(profile, start) && resource.equals(tenant.resource()))) {
          options.add(new Option(assignment, Cost.NONE));
        } else if (layout.fits(profile, start)) {
          int lost = room - Headroom.of(board.model(), layout.with(profile, start));
          options.add(new Option(assignment, cost(board, layout, profile, start, lost)));
        }
      }
    }
    return options.stream();
  }

  private static Cost cost(Board board, Layout layout, Profile profile, int start, int lost) {
    var idle = board.tenants().stream().filter(t -> t.state() == Tenant.State.IDLE).toList();
    if (idle.stream().anyMatch(tenant -> tenant.is(profile, start))) {
      return Cost.of(Work.REUSED, lost, 0);
    }
    int destroys = (int) idle.stream().filter(tenant -> displaces(profile, start, tenant)).count();
    boolean needsMig = !profile.name().equals(ProfileName.WHOLE);
    var work =
        switch (board.stage()) {
          case SPARE -> Work.ATTACHED;
          case ARRIVING -> Work.ARRIVING;
          case ATTACHED -> {
            // With a tenant planned already, the mode is changing for that one's sake.
            if (needsMig != board.migOn() && layout.cuts().isEmpty()) yield Work.MODE_CHANGE;
            if (!needsMig) yield Work.REUSED;
            yield destroys > 0 ? Work.RECUT : Work.CUT;
          }
        };
    return Cost.of(work, lost, destroys);
  }

  private static boolean displaces(Profile profile, int start, Tenant idle) {
    return idle.span().overlaps(profile.at(start))
        || Layout.exclusive(profile.name(), idle.profile());
  }
}
