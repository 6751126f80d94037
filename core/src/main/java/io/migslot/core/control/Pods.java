package io.migslot.core.control;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Questions about a pod's life that placement and the executor must answer alike. */
public final class Pods {
  private Pods() {}

  /** Its containers have stopped, and will not start again. */
  public static boolean terminal(Pod pod) {
    var phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
    return "Succeeded".equals(phase) || "Failed".equals(phase);
  }

  public static String uid(Pod pod) {
    return pod.getMetadata().getUid();
  }

  public static Optional<String> node(Pod pod) {
    return Optional.ofNullable(pod.getSpec().getNodeName()).filter(name -> !name.isEmpty());
  }

  public static JsonNode tree(Pod pod) {
    return JsonMapper.shared().valueToTree(pod);
  }
}
