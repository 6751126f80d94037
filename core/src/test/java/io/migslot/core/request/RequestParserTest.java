package io.migslot.core.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.dataformat.yaml.YAMLMapper;

class RequestParserTest {
  private static final String UUID_TEXT = "0a1b2c3d-0000-5000-8000-00000000000f";

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                    | init containers    | app containers  | devices
          one                       |                    | <1>             | 1
          thousandths               |                    | <1000m>         | 1
          zero                      |                    | <0>             | 0
          a fraction is not ours    |                    | <500m>          | 0
          two containers            |                    | <1>, <2>        | 3
          init and app share        | <1>                | <1>             | 1
          init needs more           | <3>                | <1>             | 3
          a sidecar keeps its own   | <1 sidecar>        | <1>             | 2
          init beside a sidecar     | <1 sidecar>, <2>   | <1>             | 3
          init before a sidecar     | <2>, <1 sidecar>   | <1>             | 2
          """)
  void countsDevicesAtThePodsPeak(String name, String init, String apps, int devices) {
    var request =
        parse(
            "spec: {initContainers: [%s], containers: [%s]}"
                .formatted(init == null ? "" : init, apps));

    assertThat(request.devices()).hasSize(devices);
  }

  @Test
  void aPinIsNormalisedFromTheAnnotationOrTheVariable() {
    var shouted = "mig-" + UUID_TEXT.toUpperCase(Locale.ROOT);
    var annotated =
        parse(
            "{metadata: {annotations: {migslot.io/mig-uuid: ' %s, '}}, spec: {containers: [<1>]}}"
                .formatted(shouted));
    var handSet =
        parse(
            "spec: {containers: [<1>, {env: [{name: NVIDIA_VISIBLE_DEVICES, value: %s}]}]}"
                .formatted(shouted));

    assertThat(annotated.pins().instances()).containsExactly("MIG-" + UUID_TEXT);
    assertThat(handSet).isEqualTo(annotated);
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          migslot.io/mig-uuid: MIG-1         | containers: [<1>]     | cannot pin
          migslot.io/mig-uuid: GPU-UUID      | containers: [<1>]     | move it to migslot.io/gpu-uuid
          migslot.io/mig-uuid: 'MIG-UUID,MIG-UUID' | containers: [<2>] | list each UUID once
          migslot.io/mig-uuid: MIG-UUID      | containers: [<2>]     | pins 1 instances but resources.limits asks for 2
          migslot.io/gpu-uuid: GPU-UUID      | containers: [{}]      | add nvidia.com/gpu: 1
          migslot.io/selector: '{'           | containers: [<1>]     | remove it
          migslot.io/gpu-uuid: MIG-UUID      | containers: [<1>]     | move it to migslot.io/mig-uuid
          migslot.io/mig-uuid: MIG-UUID/1/0  | containers: [<1>]     | cannot pin
          a: b | containers: [<1>, {env: [{name: CUDA_VISIBLE_DEVICES, value: GPU-8932f937}]}] | variable CUDA_VISIBLE_DEVICES: cannot pin
          migslot.io/gpu-uuid: GPU-UUID      | containers: [<2>]     | pins one physical GPU
          migslot.io/mig-uuid: 'MIG-UUID,MIG-11111111-1111-1111-1111-111111111111' | containers: [{resources: {limits: {nvidia.com/gpu: 1}}, env: [{name: CUDA_VISIBLE_DEVICES, value: MIG-11111111-1111-1111-1111-111111111111}]}, <1>] | reorder them
          a: b | containers: [{resources: {limits: {nvidia.com/gpu: 1, nvidia.com/mig-1g.5gb: 1}}}] | give each its own container
          a: b | containers: [{resources: {limits: {nvidia.com/mig-1g.6gb: 1}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: nvidia.com/gpu.product, operator: In, values: [A30-MIG-4g.24gb]}]}]}}} | asks for 4g.24gb but
          a: b | containers: [<129>]          | at most 128
          a: b | containers: [<1e999999999>]  | is not a quantity
          a: b | containers: [{resources: {limits: {nvidia.com/mig-3g: 1}}}] | names no MIG profile
          a: b | containers: [<1>], nodeSelector: {nvidia.com/gpu.product: A30-MIG-big} | is no MIG profile
          a: b | containers: [{resources: {limits: {nvidia.com/mig-1g.6gb: 1}}}], nodeSelector: {nvidia.com/gpu.product: A30-MIG-2g.12gb} | asks for 2g.12gb but resources.limits asks for 1g.6gb
          """)
  void refusesWhatCanNeverBeServed(String annotation, String spec, String message) {
    var pod =
        "{metadata: {annotations: {%s}}, spec: {%s}}"
            .formatted(annotation.replace("UUID", UUID_TEXT), spec);

    assertThatThrownBy(() -> parse(pod))
        .isInstanceOf(InvalidRequestException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          operator: In, values: [5, 40]    | true
          operator: NotIn, values: [40]    | false
          operator: Gt, values: [39]       | true
          operator: Gt, values: [40]       | false
          operator: Lt, values: [41]       | true
          operator: Exists                 | true
          operator: DoesNotExist           | false
          """)
  void readsRequiredAffinityAsKubernetesDoes(String rule, boolean matches) {
    var selector =
        parse(
                """
                spec:
                  affinity:
                    nodeAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        nodeSelectorTerms:
                          - matchExpressions: [{key: nvidia.com/gpu.memory, %s}]
                          - matchFields: [{key: metadata.name, operator: In, values: [other]}]
                          - {}
                """
                    .formatted(rule))
            .selector();
    var labels = Map.of("nvidia.com/gpu.memory", "40");

    assertThat(selector.matches("node", labels)).isEqualTo(matches);
    assertThat(selector.matches("other", labels)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "MIG-GPU-UUID/02/0, MIG-GPU-UUID/2/0,",
    "MIG-GPU-UUID,, GPU-UUID",
    "GPU-UUID,, GPU-UUID",
    "0,,",
    "all,,"
  })
  void aHandSetVariablePinsAnInstanceItsParentOrNothing(
      String value, String instance, String parent) {
    var pins =
        parse(
                "spec: {containers: [<1>, {env: [{name: CUDA_VISIBLE_DEVICES, value: '%s'}]}]}"
                    .formatted(value.replace("UUID", UUID_TEXT)))
            .pins();

    assertThat(pins.instances())
        .isEqualTo(instance == null ? List.of() : List.of(instance.replace("UUID", UUID_TEXT)));
    assertThat(pins.gpu()).isEqualTo(parent == null ? null : parent.replace("UUID", UUID_TEXT));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"containers, 256", "terms, 256", "rules and values, 8192"})
  void acceptsARequestAtEachLimitAndRefusesOnePastIt(String what, int limit) {
    IntFunction<String> pod =
        count ->
            what.equals("containers")
                ? "spec: {containers: [%s]}".formatted("{},".repeat(count))
                : "spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%s]}}}}"
                    .formatted(
                        what.equals("terms")
                            ? "{},".repeat(count)
                            : "{matchExpressions: [{key: a, operator: In, values: [%s]}]}"
                                .formatted("b,".repeat(count - 1)));

    assertThat(parse(pod.apply(limit))).isEqualTo(GpuRequest.NOTHING);
    assertThatThrownBy(() -> parse(pod.apply(limit + 1)))
        .hasMessageContainingAll(what, "at most " + limit);
  }

  /** {@code <2>} stands for a container that asks for two of nvidia.com/gpu. */
  private static GpuRequest parse(String yaml) {
    var expanded =
        yaml.replaceAll(
                "<(\\w+) sidecar>",
                "{restartPolicy: Always, resources: {limits: {nvidia.com/gpu: '$1'}}}")
            .replaceAll("<(\\w+)>", "{resources: {limits: {nvidia.com/gpu: '$1'}}}");
    return RequestParser.parse(YAMLMapper.shared().readTree(expanded));
  }
}
