package io.migslot.e2e.cluster;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Reads a {@link Fleet} from YAML, as in {@code e2e/fleets/}. */
public final class FleetFile {
  private static final YAMLMapper YAML =
      YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private FleetFile() {}

  /** A fault in the file is a {@link ClusterException} that names the file and the place. */
  public static Fleet read(Path file) {
    try {
      var root =
          mapping(
              YAML.readTree(Workspace.read(file)),
              "the file",
              List.of("nodes", "pool", "backend", "policy"));
      var nodes = list(root.path("nodes"), "nodes").stream().map(FleetFile::node).toList();
      return new Fleet(
          nodes,
          models(root.path("pool"), "pool"),
          backend(root.path("backend")),
          policy(root.path("policy")));
    } catch (JacksonException e) {
      throw new ClusterException(file + " is not valid YAML: " + e.getOriginalMessage());
    } catch (IllegalArgumentException e) {
      throw new ClusterException(file + ": " + e.getMessage());
    }
  }

  private static Fleet.Node node(JsonNode entry) {
    mapping(entry, "each node", List.of("name", "gpus", "fabric"));
    if (!entry.path("name").isString()) {
      throw new IllegalArgumentException("each node needs a name, as text: " + entry);
    }
    var name = entry.path("name").asString();
    var fabric = entry.path("fabric");
    if (!fabric.isMissingNode() && !fabric.isBoolean()) {
      throw new IllegalArgumentException(name + "'s fabric must be true or false, not " + fabric);
    }
    return new Fleet.Node(
        name, models(entry.path("gpus"), name + "'s gpus"), fabric.asBoolean(false));
  }

  private static Fleet.Backend backend(JsonNode value) {
    if (value.isMissingNode()) return Fleet.Backend.LIQID;
    return Stream.of(Fleet.Backend.values())
        .filter(each -> each.name().equalsIgnoreCase(value.stringValue("")))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "backend must be liqid, redfish or none, not " + value));
  }

  private static Map<String, String> policy(JsonNode value) {
    if (value.isMissingNode()) return Map.of();
    var keys = List.of("cool-down", "spare-gpus", "max-gpus-per-node", "allowed-models");
    var policy = new HashMap<String, String>();
    mapping(value, "policy", keys)
        .forEachEntry(
            (key, setting) ->
                policy.put(
                    key,
                    setting.isValueNode()
                        ? setting.asString()
                        : String.join(",", models(setting, key))));
    return policy;
  }

  private static List<String> models(JsonNode value, String what) {
    return list(value, what).stream()
        .map(model -> model.isString() ? model.asString() : model.toString())
        .toList();
  }

  private static List<JsonNode> list(JsonNode value, String what) {
    if (!value.isArray() && !value.isMissingNode() && !value.isNull()) {
      throw new IllegalArgumentException(what + " must be a list, not " + value);
    }
    return value.valueStream().toList();
  }

  private static JsonNode mapping(JsonNode value, String what, List<String> keys) {
    if (!value.isObject()) {
      throw new IllegalArgumentException(what + " must be a mapping with the keys " + keys);
    }
    for (var key : value.propertyNames()) {
      if (!keys.contains(key)) {
        throw new IllegalArgumentException("unknown key '" + key + "'; " + what + " takes " + keys);
      }
    }
    return value;
  }
}
