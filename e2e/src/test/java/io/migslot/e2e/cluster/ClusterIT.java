package io.migslot.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedCluster.class)
class ClusterIT {
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  private final Cluster cluster;

  ClusterIT(Cluster cluster) {
    this.cluster = cluster;
  }

  @AfterEach
  void deletePods() {
    cluster.kubectl("delete", "pods", "--selector=check=cluster").orThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu-a", "gpu-b"})
  void runsACpuPodWithLogsAndExec(String node) {
    var pod = run(node);
    var name = pod.getMetadata().getName();

    await()
        .atMost(DEADLINE)
        .untilAsserted(() -> assertThat(cluster.kubectl("logs", name).out()).isEqualTo("all\n"));
    var exec = cluster.kubectlWithInput("hi", "exec", "-i", name, "--", "sh", "-c", "cat; exit 7");
    assertThat(exec).extracting(Command::out, Command::status).containsExactly("hi", 7);
    assertThat(cluster.kubeletRoot(node).resolve("pods/" + pod.getMetadata().getUid())).exists();
    assertThat(exec(name, "stat", "-c", "%i", "/gpu").strip())
        .isEqualTo(inode(cluster.driver(node).deviceDir()));
    assertThat(exec(name, "which", "gpu-work")).isEqualTo("/bin/gpu-work\n");
  }

  @Test
  void containersOutliveAKilledKubelet() {
    var name = run("gpu-b").getMetadata().getName();
    var startTime = exec(name, "cut", "-d ", "-f22", "/proc/1/stat");

    cluster.kill(Component.KUBELET, "gpu-b");
    try {
      assertThat(cluster.kubectl("exec", name, "--", "true").status()).isNotZero();
    } finally {
      cluster.start(Component.KUBELET, "gpu-b");
    }

    await()
        .atMost(DEADLINE)
        .ignoreExceptions()
        .until(() -> exec(name, "cut", "-d ", "-f22", "/proc/1/stat"), startTime::equals);
  }

  @Test
  void aPausedKubeletAnswersOnlyOnceResumed() {
    var health = "--raw=/api/v1/nodes/gpu-b/proxy/healthz";

    cluster.pause(Component.KUBELET, "gpu-b");
    try {
      assertThat(cluster.kubectl("get", health, "--request-timeout=1s").status()).isNotZero();
    } finally {
      cluster.resume(Component.KUBELET, "gpu-b");
    }

    assertThat(cluster.kubectl("get", health).orThrow()).isEqualTo("ok");
  }

  @Test
  void refitRefusesOtherNodes() {
    var fleet = new Fleet(List.of(new Fleet.Node("gpu-a", List.of(), false)), List.of());

    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.refit(fleet))
        .withMessageContaining("[gpu-a, gpu-b]");
  }

  private Pod run(String node) {
    var yaml =
        """
        apiVersion: v1
        kind: Pod
        metadata: {generateName: cpu-, labels: {check: cluster}}
        spec:
          nodeSelector: {kubernetes.io/hostname: %s}
          terminationGracePeriodSeconds: 1
          volumes: [{name: gpu, hostPath: {path: /run/gpu-sim, type: Directory}}]
          containers:
            - name: main
              image: %s
              command: [sh, -c, "echo $NVIDIA_VISIBLE_DEVICES; exec sleep 3600"]
              resources: {limits: {cpu: 100m, memory: 64Mi}}
              volumeMounts: [{name: gpu, mountPath: /gpu, readOnly: true}]
        """
            .formatted(node, Cluster.WORKLOAD_IMAGE);
    var name = cluster.kubectlWithInput(yaml, "create", "-f-", "-o=jsonpath={.metadata.name}");
    var pod = cluster.client().pods().withName(name.orThrow());
    await().atMost(DEADLINE).until(pod::isReady);
    return pod.get();
  }

  private String exec(String pod, String... command) {
    var line = new ArrayList<>(List.of("exec", pod, "--"));
    line.addAll(Arrays.asList(command));
    return cluster.kubectl(line.toArray(String[]::new)).orThrow();
  }

  private static String inode(Path path) {
    return Command.run("stat", "-c", "%i", path.toString()).orThrow().strip();
  }
}
