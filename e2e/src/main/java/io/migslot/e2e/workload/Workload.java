package io.migslot.e2e.workload;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.migslot.core.Names;
import io.migslot.e2e.cluster.Cluster;
import java.util.function.Consumer;

/** Builds an ordinary GPU pod. Each of its containers first prints its NVIDIA_VISIBLE_DEVICES. */
public final class Workload {
  public static final String A100 = "NVIDIA-A100-PCIE-40GB";

  /** What a container does with its device. */
  public enum Life {
    /** Keeps it open. SIGUSR1 ends the container well, and SIGUSR2 badly. */
    BUSY("gpu-work /gpu \"$NVIDIA_VISIBLE_DEVICES\" & " + Life.UNTIL_SIGNALLED),
    IDLE(Life.UNTIL_SIGNALLED),
    /** Idle, and sits out its grace period. */
    STUBBORN("trap '' TERM; trap 'exit 0' USR1; sleep 86400 & wait"),
    FINISHES("true"),
    CRASHES("false");

    private static final String UNTIL_SIGNALLED =
        "trap 'exit 0' TERM USR1; trap 'exit 1' USR2; sleep 86400 & wait";

    private final String script;

    Life(String script) {
      this.script = script;
    }
  }

  private final PodBuilder pod =
      new PodBuilder()
          .withNewMetadata()
          .withNamespace("default")
          .endMetadata()
          .withNewSpec()
          .withRestartPolicy("Never")
          .withAutomountServiceAccountToken(false)
          .withTerminationGracePeriodSeconds(2L)
          .addNewVolume()
          .withName("gpu")
          .withNewHostPath("/run/gpu-sim", "Directory")
          .endVolume()
          .endSpec();

  private Workload() {}

  public static Workload named(String name) {
    return new Workload().edit(pod -> pod.editMetadata().withName(name).endMetadata());
  }

  public static Workload nameless() {
    return new Workload().edit(pod -> pod.editMetadata().withGenerateName("job-").endMetadata());
  }

  /** Asks for an A100 instance by product selector. */
  public Workload selecting(String profile, Life life) {
    return product(A100 + "-MIG-" + profile).container("main", Names.GPU_RESOURCE, 1, life);
  }

  /** Asks for an instance by resource name. */
  public Workload requesting(String profile, Life life) {
    return container("main", Names.MIG_RESOURCE_PREFIX + profile, 1, life);
  }

  public Workload product(String product) {
    return edit(
        pod -> pod.editSpec().addToNodeSelector("nvidia.com/gpu.product", product).endSpec());
  }

  public Workload container(String name, String resource, int count, Life life) {
    return edit(
        pod -> pod.editSpec().addToContainers(build(name, resource, count, life)).endSpec());
  }

  public Workload init(String name, String resource, int count) {
    return edit(
        pod ->
            pod.editSpec()
                .addToInitContainers(build(name, resource, count, Life.FINISHES))
                .endSpec());
  }

  public Workload sidecar(String name, String resource) {
    var sidecar = build(name, resource, 1, Life.BUSY);
    sidecar.setRestartPolicy("Always");
    return edit(pod -> pod.editSpec().addToInitContainers(sidecar).endSpec());
  }

  /** Sets it in the container added last. */
  public Workload variable(String name, String value) {
    return edit(
        pod ->
            pod.editSpec()
                .editLastContainer()
                .addNewEnv()
                .withName(name)
                .withValue(value)
                .endEnv()
                .endContainer()
                .endSpec());
  }

  public Workload pinnedTo(String migUuid) {
    return edit(pod -> pod.editMetadata().addToAnnotations(Names.MIG_PIN, migUuid).endMetadata());
  }

  public Workload edit(Consumer<PodBuilder> change) {
    change.accept(pod);
    return this;
  }

  public Pod build() {
    return pod.build();
  }

  private static Container build(String name, String resource, int count, Life life) {
    return new ContainerBuilder()
        .withName(name)
        .withImage(Cluster.WORKLOAD_IMAGE)
        .withCommand(
            "sh", "-c", "echo \"NVIDIA_VISIBLE_DEVICES=$NVIDIA_VISIBLE_DEVICES\"; " + life.script)
        .withNewResources()
        .addToLimits(resource, new Quantity(Integer.toString(count)))
        .endResources()
        .addNewVolumeMount()
        .withName("gpu")
        .withMountPath("/gpu")
        .endVolumeMount()
        .build();
  }
}
