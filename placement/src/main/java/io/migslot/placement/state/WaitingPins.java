package io.migslot.placement.state;

import io.fabric8.kubernetes.api.model.Pod;
import io.migslot.core.Names;
import io.migslot.core.control.Pods;
import io.migslot.core.request.InvalidRequestException;
import io.migslot.core.request.RequestParser;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The instances that unbound pods pin. Thread-safe. */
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
    if (!pod.getMetadata().getAnnotations().containsKey(Names.MIG_PIN)) return List.of();
    try {
      return RequestParser.parse(Pods.tree(pod)).pins().instances();
    } catch (InvalidRequestException e) {
      return List.of();
    }
  }
}
