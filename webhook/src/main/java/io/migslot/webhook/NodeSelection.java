package io.migslot.webhook;

import io.migslot.core.Names;
import io.migslot.core.request.DeviceLabels;
import io.migslot.core.request.RequestParser;
import io.migslot.core.request.Selector;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits, in a pod's JSON tree, which nodes the scheduler will consider. Each is safe to repeat. */
final class NodeSelection {
  /** Holds the {@code spec.nodeName} that the pod was created with. */
  static final String NAMED_NODE = "migslot.io/node-name";

  private static final JsonMapper JSON = JsonMapper.shared();
  private static final String EXPRESSIONS = "matchExpressions";
  private static final String FIELDS = "matchFields";
  private static final JsonNode NOT_MANAGED = rule(Names.MANAGED, "NotIn", "true");
  private static final JsonNode ANY_NO_SCHEDULE =
      JSON.createObjectNode().put("operator", "Exists").put("effect", "NoSchedule");

  private NodeSelection() {}

  /** Leaves the scheduler a selector that accepts every node the original could. */
  static void removeDeviceLabels(ObjectNode pod) {
    if (pod.at("/spec/nodeSelector") instanceof ObjectNode labels) {
      labels.remove(labels.propertyNames().stream().filter(DeviceLabels::describesDevice).toList());
    }
    boolean anyNode = false;
    for (var term : pod.at(RequestParser.REQUIRED_TERMS)) {
      if (term.path(EXPRESSIONS) instanceof ArrayNode rules && !rules.isEmpty()) {
        rules.removeIf(rule -> DeviceLabels.describesDevice(rule.path("key").asString("")));
        anyNode |= empty(term);
      }
    }
    // An emptied term would match no node, where it has to match all. Terms are ORed.
    if (anyNode)
      pod.withObject("/spec/affinity/nodeAffinity")
          .remove("requiredDuringSchedulingIgnoredDuringExecution");
  }

  static void avoidManagedNodes(ObjectNode pod) {
    require(pod, EXPRESSIONS, NOT_MANAGED);
  }

  static boolean avoidsManagedNodes(JsonNode pod) {
    return requires(pod, EXPRESSIONS, NOT_MANAGED);
  }

  /** Means what {@code spec.nodeName} does, which also ignores cordons and NoSchedule taints. */
  static void requireNode(ObjectNode pod, String node) {
    require(pod, FIELDS, named(node));
    var tolerations = pod.withArray("/spec/tolerations");
    if (!contains(tolerations, ANY_NO_SCHEDULE)) tolerations.add(ANY_NO_SCHEDULE);
  }

  static boolean requiresNode(JsonNode pod, String node) {
    return requires(pod, FIELDS, named(node));
  }

  private static void require(ObjectNode pod, String list, JsonNode rule) {
    var terms = pod.withArray(RequestParser.REQUIRED_TERMS);
    if (terms.isEmpty()) terms.addObject().withArrayProperty(list).add(rule);
    for (var term : terms) {
      // A term with no rules matches no node already, and must stay so.
      if (term instanceof ObjectNode editable && !empty(term) && !contains(term.path(list), rule)) {
        editable.withArrayProperty(list).add(rule);
      }
    }
  }

  private static boolean requires(JsonNode pod, String list, JsonNode rule) {
    var terms =
        pod.at(RequestParser.REQUIRED_TERMS).valueStream().filter(term -> !empty(term)).toList();
    return !terms.isEmpty() && terms.stream().allMatch(term -> contains(term.path(list), rule));
  }

  private static boolean empty(JsonNode term) {
    return term.path(EXPRESSIONS).isEmpty() && term.path(FIELDS).isEmpty();
  }

  private static boolean contains(JsonNode list, JsonNode item) {
    return list.valueStream().anyMatch(item::equals);
  }

  private static JsonNode named(String node) {
    return rule("metadata.name", "In", node);
  }

  private static JsonNode rule(String key, String operator, String value) {
    return JSON.valueToTree(new Selector.Rule(key, operator, List.of(value)));
  }
}
