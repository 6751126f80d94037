package io.migslot.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.zjsonpatch.JsonPatch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.migslot.core.request.RequestParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class AdmissionControllerTest {
  private static final String PRODUCT = "NVIDIA-A100-PCIE-40GB-MIG-3g.20gb";
  private static final String GPU = "resources: {limits: {nvidia.com/gpu: '1'}}";
  private static final String ON_PRODUCT =
      "{key: nvidia.com/gpu.product, operator: In, values: [" + PRODUCT + "]}";
  private static final String ON_ZONE = "{key: zone, operator: In, values: [a]}";
  private static final String PIN = "MIG-0a1b2c3d-0000-5000-8000-00000000000f";

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final AdmissionController webhook = new AdmissionController(meters);

  @Test
  void movesOnlyTheDeviceLabelAndKeepsFieldsThatItDoesNotKnow() throws IOException {
    var pod =
        yaml(
            "spec: {future: [1], nodeSelector: {zone: a, nvidia.com/gpu.product: %s}, containers: [{%s}]}"
                .formatted(PRODUCT, GPU));

    assertThat(admit(pod))
        .isEqualTo(
            yaml(
                """
                metadata:
                  annotations:
                    migslot.io/selector: '{"nodeSelector":{"nvidia.com/gpu.product":"%s"},"nodeSelectorTerms":[]}'
                spec: {future: [1], schedulerName: migslot, nodeSelector: {zone: a}, containers: [{%s}]}
                """
                    .formatted(PRODUCT, GPU)));
    assertThat(meters.counter("migslot.admissions", "outcome", "served").count()).isOne();
  }

  @Test
  void leavesNoAffinityTermEmpty() throws IOException {
    var narrowed = admit(withTerms("{matchExpressions: [%s, %s]}".formatted(ON_PRODUCT, ON_ZONE)));
    var opened =
        admit(
            withTerms(
                "{matchExpressions: [%s]}, {matchExpressions: [%s]}"
                    .formatted(ON_PRODUCT, ON_ZONE)));

    assertThat(narrowed.at(RequestParser.REQUIRED_TERMS))
        .isEqualTo(yaml("[{matchExpressions: [%s]}]".formatted(ON_ZONE)));
    assertThat(opened.at("/spec/affinity/nodeAffinity")).isEqualTo(yaml("{}"));
  }

  @Test
  void aContainerThatAsksForNoDeviceSeesNone() throws IOException {
    var all = "env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]";
    var pod = yaml("spec: {containers: [{%s, %s}, {%s}, {}]}".formatted(GPU, all, all));

    var none = yaml("[{name: NVIDIA_VISIBLE_DEVICES, value: void}]");
    assertThat(admit(pod).findValues("env")).containsExactly(yaml("[]"), none, none);
    assertThat(respond(pod, null).path("warnings")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata: {labels: {migslot.io/ignore: 'true'}}, spec: {",
        "spec: {schedulerName: volcano, "
      })
  void aPodThatIsNotOursIsOnlyKeptOffManagedNodes(String opening) throws IOException {
    var pod = yaml("{%s containers: [{%s}]}}".formatted(opening, GPU));

    var admitted = admit(pod);

    assertThat(admitted.at(RequestParser.REQUIRED_TERMS))
        .isEqualTo(
            yaml(
                "[{matchExpressions: [{key: migslot.io/managed, operator: NotIn, values: ['true']}]}]"));
    admitted.withObjectProperty("spec").remove("affinity");
    assertThat(admitted).isEqualTo(pod);
  }

  @Test
  void aMigPodThatSkipsTheSchedulerIsRefusedWithTheFix() throws IOException {
    var response =
        respond(
            yaml(
                "spec: {nodeName: a, containers: [{resources: {limits: {nvidia.com/mig-1g.5gb: 1}}}]}"),
            null);

    assertThat(response.path("allowed").asBoolean()).isFalse();
    assertThat(response.at("/status/message").asString()).contains("kubernetes.io/hostname");
  }

  @Test
  void aPodOlderThanTheWebhookCanStillBeEdited() throws IOException {
    var old =
        yaml(
            "spec: {nodeName: a, nodeSelector: {nvidia.com/gpu.product: %s}, containers: [{%s}]}"
                .formatted(PRODUCT, GPU));

    assertThat(respond(old, old)).isEqualTo(yaml("{uid: u, allowed: true}"));
  }

  @Test
  void aRequestMayChangeOnlyWhileThePodIsGated() throws IOException {
    var gated =
        admit(yaml("spec: {schedulingGates: [{name: queue}], containers: [{%s}]}".formatted(GPU)));
    var open = gated.deepCopy();
    open.withObjectProperty("spec").remove("schedulingGates");
    var narrowed = open.deepCopy();
    narrowed.withObject("/spec/nodeSelector").put("nvidia.com/gpu.product", PRODUCT);

    assertThat(respond(narrowed, gated).path("allowed").asBoolean()).isTrue();
    assertThat(respond(narrowed, open).path("allowed").asBoolean()).isFalse();
  }

  @Property(tries = 300, seed = "20261225")
  void mutationKeepsTheRequestAndASecondPassChangesNothing(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    var pod =
        withTerms(
            pick(
                random,
                "",
                "{matchExpressions: [" + ON_PRODUCT + "]}",
                "{}, {matchExpressions: [" + ON_ZONE + ", " + ON_PRODUCT + "]}"));
    var spec = pod.withObjectProperty("spec");
    spec.put("schedulerName", pick(random, "default-scheduler", "migslot", "volcano"));
    spec.set(
        "nodeSelector", yaml(pick(random, "{}", "{zone: a}", "{nvidia.com/gpu.family: ampere}")));
    var variable =
        "{name: NVIDIA_VISIBLE_DEVICES, value: %s}".formatted(pick(random, "all", "none", PIN));
    var env = pick(random, "", variable, "{name: A}, " + variable + ", {name: B}, " + variable);
    spec.set(
        "initContainers",
        yaml("[{env: [%s], %s}]".formatted(env, pick(random, GPU, "name: plain"))));

    var once = admit(pod);

    assertThat(respond(once, null).has("patch")).isFalse();
    assertThat(respond(once, once).has("patch")).isFalse();
    if (!spec.path("schedulerName").asString().equals("volcano")) {
      assertThat(RequestParser.parse(once)).isEqualTo(RequestParser.parse(pod));
    }
  }

  private ObjectNode admit(JsonNode pod) throws IOException {
    var response = respond(pod, null);
    assertThat(response.path("allowed").asBoolean()).as("%s", response).isTrue();
    if (!response.has("patch")) return (ObjectNode) pod;
    return (ObjectNode)
        JsonPatch.apply(JsonMapper.shared().readTree(response.path("patch").binaryValue()), pod);
  }

  private JsonNode respond(JsonNode pod, JsonNode before) throws IOException {
    var review = JsonMapper.shared().createObjectNode();
    var request =
        review
            .putObject("request")
            .put("uid", "u")
            .put("operation", before == null ? "CREATE" : "UPDATE");
    request.set("object", pod).set("oldObject", before);
    return webhook
        .pods(new ByteArrayInputStream(JsonMapper.shared().writeValueAsBytes(review)))
        .path("response");
  }

  private static ObjectNode withTerms(String terms) {
    var pod = (ObjectNode) yaml("spec: {containers: [{%s}]}".formatted(GPU));
    pod.withArray(RequestParser.REQUIRED_TERMS).addAll((ArrayNode) yaml("[" + terms + "]"));
    return pod;
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static JsonNode yaml(String text) {
    return YAMLMapper.shared().readTree(text);
  }
}
