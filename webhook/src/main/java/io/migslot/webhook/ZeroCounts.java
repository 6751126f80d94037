package io.migslot.webhook;

import io.migslot.core.request.GpuRequest;
import io.migslot.core.request.RequestParser;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Removes requests for zero devices, which charts commonly render. The kubelet rejects such a pod
 * while the resource has no healthy device, and a managed node offers only those that pods hold.
 */
final class ZeroCounts {
  private ZeroCounts() {}

  /** Resources cannot change, so a stored pod that has a zero keeps it. */
  static void remove(JsonNode pod, @Nullable JsonNode before) {
    if (before != null && RequestParser.containers(before).anyMatch(each -> !zeros(each).isEmpty()))
      return;
    for (var container : RequestParser.containers(pod).toList()) {
      var zeros = zeros(container);
      for (var field : List.of("limits", "requests")) {
        if (container.path("resources").path(field) instanceof ObjectNode amounts)
          amounts.remove(zeros);
      }
    }
  }

  /** The API server writes every zero as "0". A request that differs is its to refuse. */
  private static List<String> zeros(JsonNode container) {
    var resources = container.path("resources");
    return resources
        .path("limits")
        .propertyStream()
        .filter(
            limit -> GpuRequest.serves(limit.getKey()) && limit.getValue().asString("").equals("0"))
        .map(Map.Entry::getKey)
        .filter(
            name ->
                !resources.path("requests").has(name)
                    || resources.path("requests").path(name).asString("").equals("0"))
        .toList();
  }
}
