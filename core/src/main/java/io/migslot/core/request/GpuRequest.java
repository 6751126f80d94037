package io.migslot.core.request;

import io.migslot.core.Names;
import io.migslot.core.geometry.ProfileName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a pod asks of GPUs.
 *
 * @param counts how many of each {@code nvidia.com/*} resource the pod needs at its peak
 * @param migPins the exact instances it must get, or none
 * @param gpuPin the physical GPU that all its devices must be on
 */
public record GpuRequest(
    Map<String, Integer> counts, Selector selector, List<String> migPins, @Nullable String gpuPin) {
  public GpuRequest {
    counts = Collections.unmodifiableSortedMap(new TreeMap<>(counts));
    migPins = List.copyOf(migPins);
  }

  /** Whether migslot provides this resource on a managed node. */
  public static boolean serves(String resource) {
    return resource.equals(Names.GPU_RESOURCE) || ProfileName.fromResource(resource).isPresent();
  }

  /** One resource name for each device that migslot is to provide, sorted. */
  public List<String> devices() {
    return counts.entrySet().stream()
        .filter(count -> serves(count.getKey()))
        .flatMap(count -> Collections.nCopies(count.getValue(), count.getKey()).stream())
        .toList();
  }

  public boolean pinned() {
    return !migPins.isEmpty() || gpuPin != null;
  }

  public boolean asksForMig() {
    return !migPins.isEmpty()
        || counts.keySet().stream().anyMatch(name -> ProfileName.fromResource(name).isPresent())
        || selector.products().stream().anyMatch(name -> name.contains(DeviceLabels.MIG_INFIX));
  }
}
