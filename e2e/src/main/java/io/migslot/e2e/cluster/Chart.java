package io.migslot.e2e.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Renders the chart, from a folder or an archive, with no cluster. */
record Chart(Path path) {
  static final String RELEASE = "migslot";
  static final String NAMESPACE = "migslot-system";
  static final String REPOSITORY = "localhost/migslot";
  static final String SCHEDULER_REPOSITORY = REPOSITORY + "/kube-scheduler";

  /** Runs {@code helm template} with the required values, which the arguments may override. */
  Command template(String... arguments) {
    var line =
        new ArrayList<>(
            List.of(
                Workspace.tool("helm"),
                "template",
                RELEASE,
                path.toString(),
                "--namespace=" + NAMESPACE,
                "--set=image.repository=" + REPOSITORY,
                "--set=scheduler.image.repository=" + SCHEDULER_REPOSITORY));
    line.addAll(List.of(arguments));
    return Command.run(line, "");
  }

  List<JsonNode> objects(String... arguments) {
    var yaml = template(arguments).orThrow();
    try (var documents = YAMLMapper.shared().readerFor(JsonNode.class).<JsonNode>readValues(yaml)) {
      return documents.readAll().stream().filter(JsonNode::isObject).toList();
    }
  }

  static JsonNode find(List<JsonNode> objects, String kind, String name) {
    return objects.stream()
        .filter(object -> object.at("/kind").asString().equals(kind))
        .filter(object -> object.at("/metadata/name").asString().equals(name))
        .findFirst()
        .orElseThrow(() -> new ClusterException("the chart has no " + kind + " " + name));
  }
}
