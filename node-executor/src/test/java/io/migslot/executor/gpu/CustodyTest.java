package io.migslot.executor.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CustodyTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      # case                  | app                            | image           | host path | phase     | stands by
      mig-manager by label    | nvidia-mig-manager             | any             | true      | Running   | true
      mig-manager by image    | other                          | k8s-mig-manager | true      | Running   | true
      a plugin that is starting | nvidia-device-plugin-daemonset | any           | true      | Pending   | true
      one that has ended      | nvidia-mig-manager             | any             | true      | Succeeded | false
      a tenant's lookalike    | nvidia-mig-manager             | k8s-mig-manager | false     | Running   | false
      a monitor               | nvidia-dcgm                    | dcgm            | true      | Running   | false
      """)
  void anotherManagerOfTheGpusIsNamed(
      String name, String app, String image, boolean hostPath, String phase, boolean standsBy) {
    var pod =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace("ns")
            .withName("p")
            .addToLabels("app", app)
            .endMetadata()
            .withNewSpec()
            .addNewContainer()
            .withImage(image)
            .endContainer()
            .endSpec()
            .withNewStatus()
            .withPhase(phase)
            .endStatus();
    if (hostPath) pod.editSpec().addNewVolume().withNewHostPath("/sys", null).endVolume().endSpec();

    var standby = Custody.standby("n", Map.of(), List.of(pod.build()), Optional.empty());

    if (standsBy) assertThat(standby.message()).contains("pod ns/p");
    else assertThat(standby).isNull();
  }
}
