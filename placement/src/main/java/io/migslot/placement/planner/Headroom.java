package io.migslot.placement.planner;

import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Layout;
import java.util.HashMap;

/**
 * How useful a GPU's free space is: the compute slices it could still give, summed over each shape
 * of instance. An offset that shuts out a large profile loses more than one that does not, and
 * breaking into an empty GPU loses most.
 */
final class Headroom {
  private record Shape(int slices, int size) {}

  private Headroom() {}

  static int of(GpuModel model, Layout layout) {
    var best = new HashMap<Shape, Integer>();
    for (var profile : model.profiles()) {
      best.merge(
          new Shape(profile.slices(), profile.size()),
          layout.room(profile) * profile.slices(),
          Math::max);
    }
    return best.values().stream().mapToInt(Integer::intValue).sum();
  }
}
