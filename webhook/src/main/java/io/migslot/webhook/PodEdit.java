package io.migslot.webhook;

import io.migslot.core.Names;
import io.migslot.core.request.DeviceLabels;
import io.migslot.core.request.GpuRequest;
import io.migslot.core.request.PodDemand;
import io.migslot.core.request.RequestParser;
import io.migslot.core.request.Selector;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits a copy of a pod's JSON tree, so that fields we do not know stay as they are. */
final class PodEdit {
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final String NO_DEVICE = "void";
  private static final JsonNode NOT_MANAGED =
      JSON.valueToTree(new Selector.Rule(Names.MANAGED, "NotIn", List.of("true")));

  private final ObjectNode pod;

  PodEdit(ObjectNode original) {
    pod = original.deepCopy();
  }

  JsonNode pod() {
    return pod;
  }

  static boolean asksForDevice(JsonNode container) {
    return requests(container, GpuRequest::serves);
  }

  static boolean keptOff(JsonNode pod) {
    return pod.at(RequestParser.REQUIRED_TERMS).valueStream().anyMatch(PodEdit::avoidsManaged);
  }

  void useOurScheduler() {
    pod.withObjectProperty("spec").put("schedulerName", Names.SCHEDULER);
  }

  void annotate(String key, String value) {
    pod.withObject("/metadata/annotations").put(key, value);
  }

  void removeAnnotation(String key) {
    if (pod.at("/metadata/annotations") instanceof ObjectNode annotations) annotations.remove(key);
  }

  /** Leaves the scheduler a selector that accepts every node the original could. */
  void moveSelector(Selector selector) {
    if (selector.equals(Selector.ANY)) return;
    annotate(Names.SELECTOR, JSON.writeValueAsString(selector));
    if (pod.at("/spec/nodeSelector") instanceof ObjectNode labels) {
      labels.remove(selector.nodeSelector().keySet());
    }
    boolean anyNode = false;
    for (var term : pod.at(RequestParser.REQUIRED_TERMS)) {
      if (term.path("matchExpressions") instanceof ArrayNode rules && !rules.isEmpty()) {
        rules.removeIf(rule -> DeviceLabels.describesDevice(rule.path("key").asString("")));
        anyNode |= rules.isEmpty() && term.path("matchFields").isEmpty();
      }
    }
    // An emptied term would match no node, where it has to match all. Terms are ORed.
    if (anyNode) {
      pod.withObject("/spec/affinity/nodeAffinity")
          .remove("requiredDuringSchedulingIgnoredDuringExecution");
    }
  }

  /**
   * A variable in the spec overrides the device plugin's, so it goes. A container that asks for no
   * device gets {@code void}, since CUDA images default to every GPU.
   *
   * @return whether a value that the user set was dropped
   */
  boolean leaveDevicesToThePlugin() {
    boolean dropped = false;
    for (var container : RequestParser.containers(pod).toList()) {
      if (!(container instanceof ObjectNode editable)) continue;
      // Another plugin may set the variable for a resource that is not ours.
      boolean delivered = requests(container, name -> name.startsWith(Names.NVIDIA_PREFIX));
      Predicate<JsonNode> overrides =
          variable ->
              RequestParser.setsVisibleDevices(variable) && (delivered || !hidesAll(variable));
      if (container.path("env") instanceof ArrayNode env) {
        dropped |= env.valueStream().anyMatch(overrides);
        env.removeIf(overrides);
      }
      if (!delivered
          && container.path("env").valueStream().noneMatch(RequestParser::setsVisibleDevices)) {
        editable
            .withArrayProperty("env")
            .addObject()
            .put("name", Names.VISIBLE_DEVICES)
            .put("value", NO_DEVICE);
      }
    }
    return dropped;
  }

  void avoidManagedNodes() {
    var terms = pod.withArray(RequestParser.REQUIRED_TERMS);
    if (terms.isEmpty()) terms.addObject().withArrayProperty("matchExpressions").add(NOT_MANAGED);
    for (var term : terms) {
      // A term with no rules matches no node already, and must stay so.
      boolean empty = term.path("matchExpressions").isEmpty() && term.path("matchFields").isEmpty();
      if (term instanceof ObjectNode editable && !empty && !avoidsManaged(term)) {
        editable.withArrayProperty("matchExpressions").add(NOT_MANAGED);
      }
    }
  }

  private static boolean avoidsManaged(JsonNode term) {
    return term.path("matchExpressions").valueStream().anyMatch(NOT_MANAGED::equals);
  }

  private static boolean hidesAll(JsonNode variable) {
    return Set.of(NO_DEVICE, "none").contains(variable.path("value").asString(""));
  }

  private static boolean requests(JsonNode container, Predicate<String> resource) {
    return PodDemand.ofContainer(container).entrySet().stream()
        .anyMatch(entry -> resource.test(entry.getKey()) && entry.getValue().signum() > 0);
  }
}
