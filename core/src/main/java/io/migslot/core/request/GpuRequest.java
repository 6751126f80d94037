package io.migslot.core.request;

import io.migslot.core.Names;
import io.migslot.core.geometry.ProfileName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a pod asks of GPUs.
 *
 * @param counts how many of each {@code nvidia.com/*} resource the pod needs at its peak
 */
public record GpuRequest(
    Map<String, Integer> counts, Selector selector, List<Preference> preferences, Pins pins) {
  public static final GpuRequest NOTHING =
      new GpuRequest(Map.of(), Selector.ANY, List.of(), Pins.NONE);

  public GpuRequest {
    counts = Collections.unmodifiableSortedMap(new TreeMap<>(counts));
    preferences = List.copyOf(preferences);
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

  /** Whether its {@code nvidia.com/gpu} may be an instance rather than a whole GPU. */
  public boolean namesInstances() {
    return !pins.instances().isEmpty()
        || selector.products().stream().anyMatch(product -> product.variant() != null);
  }

  /** The summed weight of the preferences that none of these sets of labels meets. */
  public int unmet(String node, List<Map<String, String>> labelSets) {
    return preferences.stream()
        .filter(each -> labelSets.stream().noneMatch(labels -> each.term().matches(node, labels)))
        .mapToInt(Preference::weight)
        .sum();
  }
}
