package io.migslot.placement.fabric;

import io.migslot.core.crd.GpuAttachment;
import io.migslot.placement.state.Rehearsal;
import io.migslot.placement.state.WaitingPod;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the empty GPUs that waiting pods could use on another node, or need out of the way. */
final class Moves {
  private Moves() {}

  /**
   * Leaves each pod that would then have a place assumed in the rehearsal, so that pods share a GPU
   * and no more are moved than needed.
   *
   * @param leaving the attachments that are on their way back already
   * @param movable those that could follow, the first choice first
   */
  static Set<String> choose(
      Rehearsal rehearsal,
      List<WaitingPod> pods,
      Set<String> leaving,
      List<GpuAttachment> movable) {
    var returned = new HashSet<>(leaving);
    var hopeless = new HashSet<List<?>>();
    for (var pod : pods) {
      var kind = List.of(pod.request(), pod.nodes());
      if (hopeless.contains(kind)) continue;
      var place = rehearsal.place(pod, returned);
      if (place.isEmpty()) {
        var planned = rehearsal.planned();
        var candidates =
            movable.stream()
                .filter(
                    each ->
                        !returned.contains(each.name())
                            && each.gpu().filter(planned::contains).isEmpty())
                .map(GpuAttachment::name)
                .toList();
        var needed = fewest(rehearsal, pod, returned, candidates);
        if (returned.addAll(needed)) place = rehearsal.place(pod, returned);
      }
      place.ifPresentOrElse(found -> rehearsal.assume(pod, found), () -> hopeless.add(kind));
    }
    returned.removeAll(leaving);
    return returned;
  }

  /** Empty if all of them would not do. */
  private static Set<String> fewest(
      Rehearsal rehearsal, WaitingPod pod, Set<String> returned, List<String> candidates) {
    var all = new HashSet<>(returned);
    if (!all.addAll(candidates) || rehearsal.place(pod, all).isEmpty()) return Set.of();
    for (var name : candidates.reversed()) {
      all.remove(name);
      if (rehearsal.place(pod, all).isEmpty()) all.add(name);
    }
    all.removeAll(returned);
    return all;
  }
}
