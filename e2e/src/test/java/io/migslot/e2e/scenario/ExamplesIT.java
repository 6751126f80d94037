package io.migslot.e2e.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.workload.PodHandle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The published examples, and pods shaped like those that common charts make. */
class ExamplesIT extends Scenario {
  private static final Path EXAMPLES = Path.of("../manifests/examples");
  private static final Map<String, List<String>> GETS =
      Map.of(
          "product", List.of(Fleet.A100 + "/3g.20gb"),
          "mig-resource", List.of(Fleet.A100 + "/1g.5gb"),
          "whole-gpu", List.of(Fleet.H100 + "/whole"),
          "either-product", List.of(Fleet.H100 + "/2g.20gb"),
          "two-containers", List.of(Fleet.A100 + "/4g.20gb", Fleet.A100 + "/1g.5gb"),
          "pinned", List.of(Fleet.A100 + "/2g.10gb"));

  /** The catalogue is not a pod; the local cluster's placement runs with it. */
  static List<String> examples() throws IOException {
    try (var files = Files.list(EXAMPLES)) {
      return files
          .map(file -> file.getFileName().toString().replace(".yaml", ""))
          .filter(name -> !name.equals("catalogue"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void eachExampleGetsWhatItsCommentSays(String name) throws IOException {
    given(Fleet.DEFAULT);
    var manifest = Files.readString(EXAMPLES.resolve(name + ".yaml"));
    var placeholder = "MIG-" + new UUID(0, 0);
    if (manifest.contains(placeholder))
      manifest = manifest.replace(placeholder, freeInstance("2g.10gb"));

    apply(manifest).orThrow();

    var pod = PodHandle.of(cluster, name).awaitPhase("Succeeded");
    assertThat(pod.get().getSpec().getContainers())
        .flatExtracting(container -> kinds(pod.sees(container.getName())))
        .isEqualTo(GETS.get(name));
  }

  @Test
  void podsShapedByCommonChartsRunUnedited() {
    given(Fleet.DEFAULT);

    cluster.kubectl("apply", "--filename=src/test/resources/chart-shapes.yaml").orThrow();

    var expected =
        Map.of(
            "kserve/kserve-container", Fleet.A100 + "/2g.10gb",
            "kubeflow/notebook", Fleet.A100 + "/1g.5gb",
            "jupyterhub/notebook", Fleet.A100 + "/1g.5gb",
            "ray/ray-worker", Fleet.A100 + "/1g.5gb",
            "vllm/vllm", Fleet.H100 + "/whole");
    expected.forEach(
        (where, kind) -> {
          var pod = PodHandle.of(cluster, where.substring(0, where.indexOf('/'))).awaitRunning();
          var gpuContainer = where.substring(where.indexOf('/') + 1);
          assertThat(pod.sees(gpuContainer)).isEqualTo(pod.reportedDevices());
          assertThat(kinds(pod.reportedDevices())).containsExactly(kind);
          assertThat(pod.get().getSpec().getContainers())
              .filteredOn(container -> !container.getName().equals(gpuContainer))
              .allMatch(container -> pod.sees(container.getName()).equals("void"));
        });
  }
}
