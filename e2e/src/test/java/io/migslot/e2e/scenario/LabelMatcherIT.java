package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.migslot.core.control.Pods;
import io.migslot.core.request.DeviceLabels;
import io.migslot.core.request.RequestParser;
import io.migslot.core.request.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Our reading of selectors against the stock scheduler's, on nodes that have no kubelet. */
class LabelMatcherIT extends Scenario {
  private static final List<String> KEYS =
      List.of(DeviceLabels.PRODUCT, "nvidia.com/gpu.memory", "zone");
  private static final List<String> VALUES =
      List.of(
          "a", "ab", "", "7", "07", "40960", "9223372036854775807", "9223372036854775808", "1.5");
  private static final List<String> NUMBERS = List.of("0", "7", "8", "9223372036854775806");
  private static final String TARGET = "matcher-node";

  private final Random random = new Random(20261225);

  @Test
  void agreesWithTheSchedulerOnRandomSelectors() {
    var nodes = IntStream.range(0, 6).mapToObj(this::createNode).toList();
    try {
      eventually("the scheduler to know the nodes")
          .until(
              () ->
                  nodes.stream()
                      .allMatch(
                          node ->
                              scheduled(client.resource(pod(node, Map.of(), List.of())).create())));
      var verdicts = new HashMap<Pod, Boolean>();
      for (int i = 0; i < 300; i++) {
        var node = pick(nodes);
        var selector =
            random.nextInt(4) == 0
                ? Map.of(pick(KEYS.subList(0, 2)), pick(VALUES))
                : Map.<String, String>of();
        var pod = client.resource(pod(node, selector, terms(node))).create();
        var ours = RequestParser.parse(Pods.tree(pod)).selector();
        verdicts.put(
            pod, ours.matches(node.getMetadata().getName(), node.getMetadata().getLabels()));
      }

      assertThat(Collections.frequency(verdicts.values(), true))
          .as("selectors that match")
          .isBetween(60, 240);
      verdicts.forEach(
          (pod, ours) ->
              assertThat(scheduled(pod)).as("%s", Pods.tree(pod).path("spec")).isEqualTo(ours));
    } finally {
      client.pods().inNamespace("default").withGracePeriod(0).delete();
      nodes.forEach(node -> client.resource(node).delete());
    }
  }

  private Node createNode(int index) {
    var name = "matcher-" + index;
    var labels = new HashMap<>(Map.of(TARGET, name));
    KEYS.stream().filter(_ -> random.nextInt(4) > 0).forEach(key -> labels.put(key, pick(VALUES)));
    return client
        .resource(
            new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .endMetadata()
                .withNewStatus()
                .addToAllocatable("pods", new Quantity("1000"))
                .addToCapacity("pods", new Quantity("1000"))
                .endStatus()
                .build())
        .create();
  }

  /** Terms that have no device label are the scheduler's alone, so the first always has one. */
  private List<Selector.Term> terms(Node node) {
    var terms = new ArrayList<Selector.Term>();
    terms.add(new Selector.Term(List.of(rule(pick(KEYS.subList(0, 2)))), List.of()));
    for (int more = random.nextInt(3); more > 0; more--) {
      var name =
          new Selector.Rule(
              "metadata.name", pick(List.of("In", "NotIn")), List.of(node.getMetadata().getName()));
      terms.add(
          new Selector.Term(
              Stream.generate(() -> rule(pick(KEYS))).limit(random.nextInt(3)).toList(),
              random.nextInt(3) == 0 ? List.of(name) : List.of()));
    }
    return terms;
  }

  private Selector.Rule rule(String key) {
    var operator = pick(List.of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"));
    return new Selector.Rule(
        key,
        operator,
        switch (operator) {
          case "In", "NotIn" -> List.of(pick(VALUES), pick(VALUES), pick(VALUES));
          case "Gt", "Lt" -> List.of(pick(NUMBERS));
          default -> List.of();
        });
  }

  /** It asks for no GPU, so the default scheduler gets it with its selector whole. */
  private Pod pod(Node node, Map<String, String> selector, List<Selector.Term> terms) {
    var workload =
        nameless()
            .container("main", "cpu", 0, IDLE)
            .edit(
                pod ->
                    pod.editSpec()
                        .addToNodeSelector(selector)
                        .addToNodeSelector(TARGET, node.getMetadata().getName())
                        .addNewToleration()
                        .withOperator("Exists")
                        .endToleration()
                        .endSpec());
    var tree = (ObjectNode) Pods.tree(workload.build());
    terms.forEach(
        term ->
            tree.withArray(RequestParser.REQUIRED_TERMS)
                .add(JsonMapper.shared().<JsonNode>valueToTree(term)));
    return client.getKubernetesSerialization().unmarshal(tree.toString(), Pod.class);
  }

  private boolean scheduled(Pod pod) {
    return eventually("the scheduler's verdict")
        .until(
            () -> client.resource(pod).require().getStatus().getConditions(),
            conditions -> !conditions.isEmpty())
        .getFirst()
        .getStatus()
        .equals("True");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
