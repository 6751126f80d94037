package io.migslot.core.geometry;

import java.util.List;

/**
 * One way to cut a GPU model.
 *
 * @param name as the driver spells it, such as {@code 3g.20gb} or {@code 1g.5gb+me}
 * @param slices compute slices
 * @param maxCount most instances on one GPU, which can be fewer than there are starts
 * @param size memory units that one instance takes
 * @param starts the legal offsets, ascending
 */
public record Profile(
    String name, int slices, long memoryMiB, int maxCount, int size, List<Integer> starts) {
  public Profile {
    starts = starts.stream().sorted().toList();
  }

  public Span at(int start) {
    return new Span(start, size);
  }
}
