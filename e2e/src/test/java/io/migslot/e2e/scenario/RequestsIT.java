package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.Reason;
import io.migslot.e2e.cluster.Cluster;
import io.migslot.e2e.cluster.Fleet;
import io.migslot.e2e.driver.SimGpu;
import io.migslot.e2e.workload.PodHandle;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which people ask, written as they write them. */
class RequestsIT extends Scenario {
  private static final String A100 = Fleet.A100 + "/";
  private static final String H100 = Fleet.H100 + "/";

  /** One of each, and MIG off on both. */
  @BeforeEach
  void withAnA100AndAnH100() {
    given(Fleet.DEFAULT);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                    | metadata | spec | limits | gets
          a profile of one model    | | | nvidia.com/mig-1g.20gb: 1 | H100/1g.20gb
          a plain product           | | nodeSelector: {PRODUCT: NVIDIA-H100-80GB-HBM3} | nvidia.com/gpu: 1 | H100/whole
          resource and product      | | nodeSelector: {PRODUCT: NVIDIA-H100-80GB-HBM3} | nvidia.com/mig-1g.10gb: 1 | H100/1g.10gb
          not a product             | | REQUIRED(ON(PRODUCT, NotIn, NVIDIA-H100-80GB-HBM3)) | nvidia.com/mig-1g.10gb: 1 | A100/1g.10gb
          either term               | | REQUIRED(ON(PRODUCT, In, NVIDIA-A30), ON(kubernetes.io/hostname, In, gpu-b)) | nvidia.com/gpu: 1 | H100/whole
          a preference that is met  | | PREFERRED(ON(PRODUCT, In, NVIDIA-H100-80GB-HBM3)) | nvidia.com/mig-1g.10gb: 1 | H100/1g.10gb
          a preference that is not  | | PREFERRED(ON(PRODUCT, In, NVIDIA-A30)) | nvidia.com/mig-1g.5gb: 1 | A100/1g.5gb
          a pod label               | labels: {PRODUCT: NVIDIA-A100-PCIE-40GB-MIG-2g.10gb} | | nvidia.com/gpu: 1 | A100/2g.10gb
          another spelling          | | nodeSelector: {PRODUCT: A100-PCIe-40GB-MIG-3G.20GB} | nvidia.com/gpu: '1' | A100/3g.20gb
          a resource in capitals    | | | nvidia.com/mig-3G.20GB: 1000m | A100/3g.20gb
          a count of zero beside it | | | nvidia.com/gpu: 0, nvidia.com/mig-1g.5gb.me: 1 | A100/1g.5gb+me
          a node by name            | | nodeName: gpu-b | nvidia.com/mig-1g.10gb: 1 | H100/1g.10gb
          two whole GPUs            | | | nvidia.com/gpu: 2 | A100/whole A100/whole
          """)
  void getsWhatItAsksFor(String name, String metadata, String spec, String limits, String gets) {
    var manifest = pod("asks", metadata, spec, "limits: {" + limits + "}");
    apply(manifest).orThrow();

    var devices = running(PodHandle.of(cluster, "asks")).sees();

    assertThat(String.join(" ", kinds(devices)))
        .isEqualTo(gets.replace("A100/", A100).replace("H100/", H100));
    var again = apply(manifest);
    assertThat(again.status()).as("a second apply: %s", again.err()).isZero();
  }

  @Test
  void whatCanNeverBeValidIsRefusedAtCreationWithTheFix() {
    var uuid = "MIG-" + new UUID(1, 1);
    var one = "limits: {nvidia.com/gpu: 1}";
    var sliced = "nodeSelector: {PRODUCT: NVIDIA-A100-PCIE-40GB-MIG-3g.20gb}";
    var refusals =
        Map.of(
            pod("p", null, sliced, "limits: {nvidia.com/mig-1g.5gb: 1}"),
                "asks for 3g.20gb but resources.limits asks for 1g.5gb",
            pod("p", "labels: {PRODUCT: NVIDIA-A30}", sliced, one),
                "spec.nodeSelector asks for another product",
            pod("p", null, "nodeSelector: {PRODUCT: NVIDIA-A30-MIG-3g}", one), "is no MIG profile",
            pod("p", null, null, "limits: {nvidia.com/mig-large: 1}"),
                "write it like nvidia.com/mig-3g.20gb",
            pod("p", "annotations: {migslot.io/mig-uuid: " + uuid + "}", null, ""),
                "add nvidia.com/gpu: 1",
            pod("p", null, null, "")
                    .replace(
                        "name: main",
                        "name: main, env: [{name: CUDA_VISIBLE_DEVICES, value: " + uuid + "}]"),
                "add nvidia.com/gpu: 1",
            pod(
                    "p",
                    "annotations: {migslot.io/mig-uuid: " + uuid + "}",
                    null,
                    "limits: {nvidia.com/gpu: 0.5}"),
                "must be an integer",
            pod("p", null, sliced, "requests: {nvidia.com/gpu: 1}"), "Limit must be set");

    refusals.forEach((manifest, message) -> assertThat(apply(manifest).err()).contains(message));

    assertThat(client.pods().inNamespace("default").list().getItems()).isEmpty();
  }

  @Test
  void aCountOfZeroIsNoRequest() {
    var manifest = pod("none", null, null, "limits: {nvidia.com/gpu: 0}");
    apply(manifest).orThrow();
    apply(manifest).orThrow();

    assertThat(PodHandle.of(cluster, "none").awaitRunning().get().getSpec().getSchedulerName())
        .isEqualTo("default-scheduler");
  }

  @Test
  void severalInstancesAreAllOrNothingAndEarnAWarning() {
    given(ONE_A100);
    var half = run(named("half").requesting("3g.20gb", BUSY));
    var writes = driver.log();

    assertThat(apply(pod("both", null, null, "limits: {nvidia.com/mig-3g.20gb: 2}")).err())
        .contains("Warning", "only one");

    var both = PodHandle.of(cluster, "both");
    assertThat(refused(both, Reason.FULL)).contains("all 2");
    assertThat(holders()).containsExactly("half");
    assertThat(driver.log()).isEqualTo(writes);
    half.finish(true);
    assertThat(kinds(running(both).sees())).containsExactly(A100 + "3g.20gb", A100 + "3g.20gb");
  }

  @Test
  void aCudaIndexIsKeptAndAContainerWithNoRequestSeesNothing() {
    var pod =
        run(
            named("two")
                .requesting("1g.5gb", BUSY)
                .variable("CUDA_VISIBLE_DEVICES", "0")
                .container("proxy", "cpu", 0, IDLE)
                .variable("NVIDIA_VISIBLE_DEVICES", "all"));

    assertThat(pod.sees("proxy")).isEqualTo("void");
    assertThat(
            cluster
                .kubectl(
                    "exec",
                    "two",
                    "--container=main",
                    "--",
                    "sh",
                    "-c",
                    "echo $CUDA_VISIBLE_DEVICES")
                .orThrow())
        .isEqualTo("0\n");
  }

  @Test
  void anExportedCopyOfARunningPodGetsItsOwnInstance() {
    var original = run(named("original").selecting("3g.20gb", BUSY));
    var exported = cluster.kubectl("get", "pod", "original", "--output=yaml").orThrow();

    apply(exported.replace("name: original", "name: copy")).orThrow();

    var copy = running(PodHandle.of(cluster, "copy"));
    assertThat(copy.sees()).isNotEqualTo(original.sees());
    assertThat(kinds(copy.sees())).containsExactly(A100 + "3g.20gb");
  }

  @Test
  void mediaProfilesKeepToTheirOwnLimits() {
    given(fleet(List.of("RTX-PRO-6000-Server"), List.of(), List.of()));
    run(named("all-engines").requesting("1g.24gb.me.all", BUSY));

    run(named("no-engine").requesting("1g.24gb-me", BUSY));
    refused(create(named("second").requesting("1g.24gb.me.all", BUSY)), Reason.FABRIC_EMPTY);
    refused(create(named("graphics").requesting("1g.24gb.gfx", BUSY)), Reason.FABRIC_EMPTY);

    assertThat(firstGpu().instances())
        .extracting(SimGpu.Instance::profile)
        .containsExactlyInAnyOrder("1g.24gb+me.all", "1g.24gb-me");
  }

  @Test
  void aModelFromTheUsersCatalogueIsAttached() {
    given(fleet(List.of(Fleet.A100), List.of(), List.of(Fleet.A100, "T4")));

    var pod = run(named("t4").product("Tesla-T4").container("main", GPU, 1, BUSY));

    assertThat(kinds(pod.sees())).containsExactly("T4/whole");
    assertThat(cluster.liqid().attaches()).isOne();
  }

  private static String pod(String name, String metadata, String spec, String resources) {
    return """
        apiVersion: v1
        kind: Pod
        metadata: {name: %s, %s}
        spec: {%s terminationGracePeriodSeconds: 1, containers: [{name: main, image: '%s', resources: {%s},
          command: [sh, -c, 'env | grep ^NVIDIA_VISIBLE_DEVICES=; trap exit TERM; sleep 86400 & wait']}]}
        """
        .formatted(
            name,
            requireNonNullElse(metadata, ""),
            spec == null ? "" : spec + ",",
            Cluster.WORKLOAD_IMAGE,
            resources)
        .replaceAll(
            "ON\\(([^,]+), (\\w+), ([^)]+)\\)",
            "{matchExpressions: [{key: $1, operator: $2, values: [$3]}]}")
        .replaceAll(
            "REQUIRED\\((.*?)\\)",
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [$1]}}}")
        .replaceAll(
            "PREFERRED\\((.*?)\\)",
            "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: $1}]}}")
        .replace("PRODUCT", "nvidia.com/gpu.product");
  }
}
