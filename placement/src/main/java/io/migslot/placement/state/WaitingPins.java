package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Pod;
import io.migslot.core.Names;
import io.migslot.core.control.Pods;
import io.migslot.core.crd.Gpu;
import io.migslot.core.request.InvalidRequestException;
import io.migslot.core.request.RequestParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The instances, and the Gpus by name, that unbound pods pin. Thread-safe. */
final class WaitingPins {
  private final Map<String, List<String>> byPod = new ConcurrentHashMap<>();

  /** Takes the pod that now has this name, if there is one. */
  void update(String namespace, String name, Optional<Pod> pod) {
    var pins = pod.filter(ClusterState::pending).map(WaitingPins::pinsOf).orElse(List.of());
    byPod.compute(namespace + "/" + name, (_, _) -> pins.isEmpty() ? null : pins);
  }

  Set<String> all() {
    return byPod.values().stream().flatMap(List::stream).collect(Collectors.toSet());
  }

  private static List<String> pinsOf(Pod pod) {
    var annotations = pod.getMetadata().getAnnotations();
    if (!annotations.containsKey(Names.MIG_PIN) && !annotations.containsKey(Names.GPU_PIN))
      return List.of();
    try {
      var pins = RequestParser.parse(Pods.tree(pod)).pins();
      return Stream.concat(
              pins.instances().stream(), Stream.ofNullable(pins.gpu()).map(Gpu::nameOf))
          .toList();
    } catch (InvalidRequestException e) {
      return List.of();
    }
  }
}
