package io.migslot.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.zjsonpatch.JsonDiff;
import io.migslot.core.JsonBody;
import io.migslot.core.Names;
import io.migslot.core.request.RequestParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.JsonNodeException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What holds for every pod, and for every corruption of one. */
class WebhookPropertiesTest extends Reviews {
  private static final List<String> HOSTILE =
      List.of(
          "null",
          "7",
          "-1.5",
          "true",
          "[]",
          "{}",
          "[null]",
          "[[]]",
          "''",
          "'1e99'",
          "'..'",
          "'1.2.3Ki'",
          "'-'",
          "\"a\\n\\0b\"",
          "'MIG-'",
          "'MIG-GPU-/1/0'",
          "',,'",
          "'{\"nodeSelector\":7,\"nodeSelectorTerms\":[7]}'",
          "'-MIG-'",
          "'9999999999999999999999'",
          "x".repeat(5000));

  @Property(tries = 500, seed = "20261225")
  void thePatchAppliesKeepsTheRequestAndIsEmptyTheSecondTime(@ForAll long seed) throws IOException {
    var pod = randomPod(new Random(seed));
    if (!respond(pod, null).path("allowed").asBoolean()) return;

    var once = admit(pod);

    assertThat(respond(once, null).has("patch")).as("on %s", once).isFalse();
    assertThat(respond(once, once).has("patch")).as("on %s", once).isFalse();
    if (once.at("/spec/schedulerName").asString().equals(Names.SCHEDULER)
        && !once.at("/metadata/labels").has(Names.IGNORE)) {
      var before = RequestParser.parse(pod);
      var after = RequestParser.parse(once);
      assertThat(after.devices()).hasSameSizeAs(before.devices());
      assertThat(List.of(after.selector(), after.preferences(), after.pins().instances()))
          .isEqualTo(List.of(before.selector(), before.preferences(), before.pins().instances()));
      assertThat(after.pins().gpu()).isEqualTo(before.pins().gpu());
    }
  }

  @Property(tries = 500, seed = "20261226")
  void thePatchTouchesOnlyDocumentedPaths(@ForAll long seed) throws IOException {
    var pod = randomPod(new Random(seed));
    if (!respond(pod, null).path("allowed").asBoolean()) return;
    var admitted = admit(pod).deepCopy();

    var documented = documentedPaths();
    documented.forEach(path -> List.of(pod, admitted).forEach(tree -> erase(tree, path)));

    assertThat(documented).isNotEmpty();
    assertThat(JsonDiff.asJson(prune(pod), prune(admitted))).isEmpty();
  }

  @Test
  void mostRandomPodsAreServedSoThatThePropertiesSaySomething() throws IOException {
    for (int seed = 0; seed < 200; seed++) respond(randomPod(new Random(seed)), null);

    assertThat(meters.counter("migslot.admissions", "outcome", "served").count()).isGreaterThan(80);
  }

  @Property(tries = 4000, seed = "20261227")
  void aCorruptedPodGetsAnAnswerOrAClearErrorAndNeverACrash(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    var pod = randomPod(random);
    for (int i = 0; i <= random.nextInt(3); i++) corrupt(pod, random);

    try {
      var response = respond(pod, random.nextBoolean() ? null : pod);
      assertThat(response.at("/status/message").asString(""))
          .hasSizeLessThan(500)
          .doesNotContain("\n");
      assertThat(response.has("status")).isNotEqualTo(response.path("allowed").asBoolean());
    } catch (JsonBody.MalformedException | JsonNodeException e) {
      assertThat(webhook.malformed(e).getStatusCode().value()).isEqualTo(400);
    }
  }

  private static ObjectNode randomPod(Random random) {
    var pod =
        withTerms(
            pick(
                random,
                "",
                "{matchExpressions: [" + ON_PRODUCT + "]}",
                "{}, {matchExpressions: [" + ON_ZONE + ", " + ON_PRODUCT + "]}"));
    pod.set(
        "metadata",
        yaml(
            "{labels: {%s}, annotations: {%s}}"
                .formatted(
                    pick(
                        random,
                        "a: b",
                        "a: b",
                        "nvidia.com/gpu.product: A100-pcie-40GB-MIG-3G.20GB",
                        "migslot.io/ignore: 'true'"),
                    pick(
                        random,
                        "",
                        "a/b~c: d",
                        "migslot.io/devices: stale",
                        "migslot.io/selector: '{}'",
                        "migslot.io/mig-uuid: " + PIN))));
    var spec = pod.withObjectProperty("spec");
    spec.setAll(
        (ObjectNode)
            yaml(
                "{future: {a: [1]}, schedulerName: %s, nodeSelector: {%s}, %s}"
                    .formatted(
                        pick(
                            random, "default-scheduler", "default-scheduler", "migslot", "volcano"),
                        pick(
                            random,
                            "",
                            "zone: a",
                            "nvidia.com/gpu.family: ampere",
                            "nvidia.com/gpu.product: " + PRODUCT),
                        pick(
                            random,
                            "",
                            "nodeName: gpu-a",
                            "nodeName: gpu-a, tolerations: [{key: a}]"))));
    spec.withArray("/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution")
        .add(
            yaml(
                "{weight: 5, preference: {matchExpressions: [%s]}}"
                    .formatted(pick(random, ON_PRODUCT, ON_ZONE))));
    var variable =
        "{name: %s_VISIBLE_DEVICES, value: '%s'}"
            .formatted(
                pick(random, "NVIDIA", "CUDA"),
                pick(random, "all", "none", "0", PIN, PIN.replace("MIG", "MIG-GPU")));
    var env = pick(random, "", variable, "{name: A}, " + variable + ", {name: B}, " + variable);
    var resources =
        pick(
            random,
            GPU,
            "name: plain",
            "name: plain",
            "resources: {limits: {nvidia.com/mig-3G.20GB: 1, nvidia.com/gpu: 0}}");
    spec.set("initContainers", yaml("[{env: [%s], %s}]".formatted(env, resources)));
    return pod;
  }

  private static void corrupt(JsonNode node, Random random) {
    int index = random.nextInt(node.size());
    var child = node.valueStream().toList().get(index);
    if (!child.isEmpty() && random.nextInt(6) > 0) {
      corrupt(child, random);
      return;
    }
    var junk = yaml("[" + HOSTILE.get(random.nextInt(HOSTILE.size())) + "]").get(0);
    if (node instanceof ArrayNode array) array.set(index, junk);
    if (node instanceof ObjectNode object)
      object.set(List.copyOf(object.propertyNames()).get(index), junk);
  }

  /** The first column of the table under "What the webhook changes". */
  private static List<String> documentedPaths() throws IOException {
    var page = Files.readString(Path.of("../docs/requests.md"));
    return page.substring(page.indexOf("## What the webhook changes"))
        .lines()
        .filter(line -> line.startsWith("| `"))
        .map(line -> line.substring(3, line.indexOf('`', 3)))
        .toList();
  }

  /** Segments are separated by dots, and one in brackets is a prefix of keys. */
  private static void erase(JsonNode node, String path) {
    if (node.isArray()) node.forEach(item -> erase(item, path));
    if (!(node instanceof ObjectNode object)) return;
    var match = Pattern.compile("\\[(.*)\\*]|([^.\\[]+)\\.?(.*)").matcher(path);
    assertThat(match.matches()).isTrue();
    for (var key : List.copyOf(object.propertyNames())) {
      if (match.group(1) != null) {
        if (key.startsWith(match.group(1))) object.remove(key);
      } else if (key.matches("(?i)" + match.group(2).replace("*", ".*"))) {
        if (match.group(3).isEmpty()) object.remove(key);
        else erase(object.get(key), match.group(3));
      }
    }
  }

  /** Drops the empty objects that only led to an erased path. */
  private static JsonNode prune(JsonNode node) {
    node.forEach(WebhookPropertiesTest::prune);
    if (node instanceof ObjectNode object)
      object.removeIf(child -> child.isObject() && child.isEmpty());
    return node;
  }
}
