package io.migslot.placement.planner;

import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Layout;
import java.util.HashMap;

/**
 * How useful a GPU's free space is: for each shape of instance, how many still fit, weighted by the
 * square of its compute slices. The weight makes an offset that shuts out a large profile dearer
 * than one that shuts out several small ones, and breaking into an empty GPU dearest.
 */
final class Headroom {
  private record Shape(int slices, int size) {}

  private Headroom() {}

  static int of(GpuModel model, Layout layout) {
    var best = new HashMap<Shape, Integer>();
    for (var profile : model.profiles()) {
      best.merge(
          new Shape(profile.slices(), profile.size()),
          layout.room(profile) * profile.slices() * profile.slices(),
          Math::max);
    }
    return best.values().stream().mapToInt(Integer::intValue).sum();
  }
}
