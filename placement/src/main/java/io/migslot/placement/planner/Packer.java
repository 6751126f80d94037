package io.migslot.placement.planner;

import io.migslot.core.geometry.Layout;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import io.migslot.core.request.GpuRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds free places on one node for all of a pod's devices, or none. Each device takes its cheapest
 * option, and another only if that leaves no room for the rest.
 */
final class Packer {
  /** Ends the search for a request that nearly fits in very many ways. */
  private static final int MOST_DETOURS = 100;

  private record Option(Assignment assignment, Cost cost) {}

  private final Wishes wishes;
  private final NodeView node;
  private final Set<Set<Assignment>> tried = new HashSet<>();

  private Packer(Wishes wishes, NodeView node) {
    this.wishes = wishes;
    this.node = node;
  }

  static Optional<Decision.Place> pack(GpuRequest request, NodeView node) {
    var wishes = new Wishes(request, node);
    var usable = node.boards().stream().filter(board -> board.obstacle() == null).toList();
    var present = usable.stream().filter(board -> board.stage() != Board.Stage.SPARE).toList();
    var devices = largestFirst(request, wishes, usable);
    return Stream.of(present, usable)
        .distinct()
        .flatMap(
            boards ->
                new Packer(wishes, node).search(boards, devices, List.of(), Cost.NONE).stream())
        .findFirst();
  }

  /** Large profiles have the fewest legal offsets, so they choose first. */
  private static List<String> largestFirst(GpuRequest request, Wishes wishes, List<Board> boards) {
    var bulk = new HashMap<String, Integer>();
    for (var resource : request.counts().keySet()) {
      for (var board : boards) {
        for (var wish : wishes.on(board, resource)) {
          bulk.merge(resource, wish.profile().size() + wish.profile().slices(), Math::max);
        }
      }
    }
    return request.devices().stream()
        .sorted(Comparator.comparingInt(resource -> -bulk.getOrDefault(resource, 0)))
        .toList();
  }

  private Optional<Decision.Place> search(
      List<Board> boards, List<String> devices, List<Assignment> chosen, Cost total) {
    if (devices.isEmpty()) return Optional.of(new Decision.Place(node.name(), chosen, total));
    if (tried.size() > chosen.size() + devices.size() + MOST_DETOURS
        || !tried.add(Set.copyOf(chosen))
        || !couldFit(boards, devices)) return Optional.empty();
    var options =
        boards.stream()
            .flatMap(board -> options(board, devices.getFirst()))
            .filter(option -> option.cost().attaches() <= node.mostAttaches() - total.attaches())
            .sorted(Comparator.comparing(Option::cost, Cost.ORDER))
            .toList();
    for (var option : options) {
      var next = option.assignment();
      var found =
          search(
              boards.stream()
                  .map(board -> board.id().equals(next.board()) ? board.with(next) : board)
                  .toList(),
              devices.subList(1, devices.size()),
              Stream.concat(chosen.stream(), Stream.of(next)).toList(),
              total.plus(option.cost()));
      if (found.isPresent()) return found;
    }
    return Optional.empty();
  }

  /** Bounds that err only towards yes: the room for each resource alone, and all their slices. */
  private boolean couldFit(List<Board> boards, List<String> devices) {
    var open =
        boards.stream().map(board -> board.without(t -> t.state() == Tenant.State.OWN)).toList();
    int slices = open.stream().mapToInt(board -> Math.max(0, board.freeSlices())).sum();
    int units = open.stream().mapToInt(board -> Math.max(0, board.freeUnits())).sum();
    for (var resource : Set.copyOf(devices)) {
      int count = Collections.frequency(devices, resource);
      var profiles = new ArrayList<Profile>();
      int room = 0;
      for (var board : open) {
        var layout = board.layout();
        for (var wish : wishes.on(board, resource)) {
          profiles.add(wish.profile());
          room += layout.room(wish.profile());
        }
      }
      if (room < count) return false;
      slices -= count * profiles.stream().mapToInt(Profile::slices).min().orElseThrow();
      units -= count * profiles.stream().mapToInt(Profile::size).min().orElseThrow();
    }
    return slices >= 0 && units >= 0;
  }

  private Stream<Option> options(Board board, String resource) {
    var layout = board.layout();
    int room = Headroom.of(board.model(), layout);
    var options = new ArrayList<Option>();
    for (var wish : wishes.on(board, resource)) {
      var profile = wish.profile();
      for (int start : profile.starts()) {
        var assignment =
            new Assignment(board.id(), profile.name(), profile.at(start), resource, null);
        if (board.tenants().stream()
            .anyMatch(tenant -> tenant.is(profile, start) && resource.equals(tenant.resource()))) {
          options.add(new Option(assignment, Cost.NONE));
        } else if (layout.fits(profile, start) && board.sparesReserved(profile, start)) {
          int lost = room - Headroom.of(board.model(), layout.with(profile, start));
          options.add(new Option(assignment, cost(board, wish, start, lost)));
        }
      }
    }
    return options.stream();
  }

  private static Cost cost(Board board, Wishes.Wish wish, int start, int lost) {
    var profile = wish.profile();
    var free = board.tenants().stream().filter(Tenant::free).toList();
    if (free.stream().anyMatch(tenant -> tenant.is(profile, start)))
      return Cost.of(Work.REUSED, wish.unmet(), lost, 0);
    int destroys = (int) free.stream().filter(tenant -> displaces(profile, start, tenant)).count();
    boolean needsMig = !profile.name().equals(ProfileName.WHOLE);
    var work =
        switch (board.stage()) {
          case SPARE -> Work.ATTACHED;
          case ARRIVING -> Work.ARRIVING;
          case ATTACHED -> {
            // With a tenant planned already, the mode is changing for that one's sake.
            if (needsMig != board.migOn() && free.size() == board.tenants().size())
              yield Work.MODE_CHANGE;
            if (!needsMig) yield Work.REUSED;
            yield destroys > 0 ? Work.RECUT : Work.CUT;
          }
        };
    return Cost.of(work, wish.unmet(), lost, destroys);
  }

  private static boolean displaces(Profile profile, int start, Tenant free) {
    return free.span().overlaps(profile.at(start))
        || Layout.exclusive(profile.name(), free.profile());
  }
}
