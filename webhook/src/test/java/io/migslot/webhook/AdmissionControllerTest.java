package io.migslot.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Names;
import io.migslot.core.request.RequestParser;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionControllerTest extends Reviews {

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
  void aPodOlderThanTheWebhookCanStillBeEdited() throws IOException {
    var old =
        yaml(
            "spec: {nodeName: a, nodeSelector: {nvidia.com/gpu.product: %s}, containers: [{%s}]}"
                .formatted(PRODUCT, GPU));

    assertThat(respond(old, old)).isEqualTo(yaml("{uid: u, allowed: true}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nodeSelector: {nvidia.com/gpu.product: " + PRODUCT + "}, containers: [{" + GPU + "}]",
        "containers: [{" + GPU + "}, {name: proxy}]",
        "containers: [{resources: {limits: {nvidia.com/mig-3G.20GB: '1'}}}]",
        "containers: [{resources: {limits: {nvidia.com/mig-nonsense: '1'}}}]"
      })
  void aPodOfOurSchedulerThatSlippedPastCanStillBeEdited(String spec) throws IOException {
    var slipped = yaml("spec: {schedulerName: migslot, " + spec + "}");

    assertThat(respond(slipped, slipped)).isEqualTo(yaml("{uid: u, allowed: true}"));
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

  @Test
  void aSidecarInjectedAtIndexZeroAfterTheFirstPassIsHandledByTheSecond() throws IOException {
    var pod = admit(yaml("spec: {containers: [{name: app, %s}]}".formatted(GPU)));
    var app = pod.at("/spec/containers/0").deepCopy();
    pod.withArray("/spec/containers").insertObject(0).put("name", "proxy");

    var containers = admit(pod).at("/spec/containers");

    assertThat(containers)
        .containsExactly(
            yaml("{name: proxy, env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}]}"), app);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
        containers: [{resources: {limits: {nvidia.com/mig-1g.5gb: 2}}}]                         | can use only one
        containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]                                |
        schedulerName: volcano, containers: [{resources: {limits: {nvidia.com/mig-1g.5gb: 1}}}] | because of its spec.schedulerName
        schedulerName: volcano, containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]        |
        containers: [{GPU, env: [{name: CUDA_VISIBLE_DEVICES, value: PIN}]}]                    | CUDA_VISIBLE_DEVICES became a pin
        containers: [{GPU, env: [{name: CUDA_VISIBLE_DEVICES, value: 0}]}]                      |
        """)
  void warnsOnlyWhereThePodWillNotDoWhatItsAuthorMeant(String spec, String warning)
      throws IOException {
    var warnings =
        respond(yaml("spec: {" + spec.replace("GPU", GPU).replace("PIN", PIN) + "}"), null)
            .path("warnings");

    assertThat(warnings)
        .hasSize(warning == null ? 0 : 1)
        .allMatch(each -> each.asString().contains(warning));
  }

  @Test
  void aQueueCanNarrowAGatedPodsSelectorButNotReplaceIt() throws IOException {
    var family = "{key: nvidia.com/gpu.family, operator: In, values: [ampere]}";
    var original = withTerms("{matchExpressions: [%s]}".formatted(ON_PRODUCT));
    original.withArray("/spec/schedulingGates").addObject().put("name", "queue");
    original.withObject("/spec/nodeSelector").put("nvidia.com/gpu.memory", "19968");
    var gated = admit(original);
    var narrowed = gated.deepCopy();
    narrowed
        .withArray(RequestParser.REQUIRED_TERMS)
        .add(yaml("{matchExpressions: [%s]}".formatted(family)));
    var replaced = gated.deepCopy();
    replaced.withObject("/spec/nodeSelector").put("nvidia.com/gpu.memory", "81559");

    var stored =
        yaml(admit(narrowed, gated).at("/metadata/annotations").path(Names.SELECTOR).asString());

    assertThat(stored.path("nodeSelectorTerms"))
        .isEqualTo(
            yaml("[{matchExpressions: [%s, %s], matchFields: []}]".formatted(ON_PRODUCT, family)));
    assertThat(respond(replaced, gated).at("/status/message").asString())
        .contains("already selects");
  }

  @Test
  void aSecondApplyEndsWhereTheFirstDid() throws IOException {
    var pod =
        withTerms(
            "{matchExpressions: [{key: migslot.io/managed, operator: NotIn, values: ['true']}]}");
    pod.withObject("/spec/nodeSelector").put("nvidia.com/gpu.product", PRODUCT);
    pod.withArray("/spec/containers").add(yaml("{resources: {limits: {nvidia.com/hostdev: 1}}}"));
    var stored = admit(pod);
    var applied = stored.deepCopy();
    applied.withObject("/spec/nodeSelector").put("nvidia.com/gpu.product", PRODUCT);
    applied
        .withObject("/spec/containers/1/env/0")
        .set("valueFrom", yaml("{configMapKeyRef: {key: a}}"));

    assertThat(stored.at("/spec/containers/1/env"))
        .isEqualTo(yaml("[{name: NVIDIA_VISIBLE_DEVICES, value: void}]"));
    assertThat(admit(applied, stored)).isEqualTo(stored);
  }
}
